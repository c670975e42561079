//! UI Automation's control types by number, and the labels of classic menus.

use crate::model::{Purpose, Role};

#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub is_top: bool,
    pub is_password: bool,
    pub is_writable: bool,
    pub is_horizontal: bool,
    pub toggles: bool,
    pub scrolls: bool,
    /// It opens to show more, and is closed.
    pub is_collapsed: bool,
}

pub const WINDOW: Role = Role {
    name: "window",
    purpose: Purpose::Window,
};
pub const MENU_BAR: Role = Role {
    name: "menu bar",
    purpose: Purpose::MenuBar,
};
pub const MENU: Role = Role {
    name: "menu",
    purpose: Purpose::Menu,
};
pub const MENU_ITEM: Role = Role {
    name: "menu item",
    purpose: Purpose::MenuItem,
};

pub fn role(control_type: i32, traits: Traits) -> Role {
    use Purpose::*;
    let (name, purpose) = match control_type {
        _ if traits.is_password => ("password field", Password),
        50009 => return MENU,
        _ if traits.is_top => return WINDOW,
        50000 if traits.toggles => ("toggle button", Control),
        50000 | 50031 => ("button", Control),
        50002 => ("check box", Control),
        50003 if traits.is_writable => ("combo box", Field),
        50003 => ("combo box", Control),
        50004 => ("text field", Field),
        50005 => ("link", Control),
        50006 => ("image", Text),
        50007 | 50024 | 50029 => ("item", Choice),
        50008 | 50023 => ("list", Group),
        50010 => return MENU_BAR,
        // What a closed menu holds is not there yet.
        50011 if traits.is_collapsed => return MENU,
        50011 => return MENU_ITEM,
        50012 => ("progress bar", Range),
        50013 => ("radio button", Control),
        50014 if traits.is_horizontal => ("horizontal scroll bar", ScrollBar),
        50014 => ("vertical scroll bar", ScrollBar),
        50015 => ("slider", Range),
        50016 => ("spin button", Range),
        50017 => ("status bar", Text),
        50019 => ("tab", Choice),
        50020 => ("text", Text),
        50021 | 50040 => ("tool bar", Group),
        50028 | 50036 => ("table", Group),
        50030 if traits.is_writable => ("text field", Field),
        50030 => ("document", Document),
        50032 => ("dialog", Group),
        50035 => ("column header", Control),
        _ if traits.scrolls => ("scroll pane", Group),
        _ => ("group", Group),
    };
    Role { name, purpose }
}

/// From `Save &As...\tCtrl+Shift+S`, where `&` marks the access key and `&&` is itself.
pub fn menu_label(text: &str) -> String {
    let label = text.split(['\t', '\u{8}']).next().unwrap_or_default();
    label
        .split("&&")
        .map(|part| part.replace('&', ""))
        .collect::<Vec<_>>()
        .join("&")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_one_whatever_its_type() {
        let traits = Traits {
            is_password: true,
            is_writable: true,
            ..Traits::default()
        };
        assert!(
            (50000..50041)
                .all(|control_type| role(control_type, traits).purpose == Purpose::Password)
        );
    }

    #[test]
    fn a_document_that_can_be_written_is_a_field() {
        let purposes = [true, false].map(|is_writable| {
            role(
                50030,
                Traits {
                    is_writable,
                    ..Traits::default()
                },
            )
            .purpose
        });
        assert_eq!(purposes, [Purpose::Field, Purpose::Document]);
    }

    #[test]
    fn a_menus_label_loses_its_keys() {
        assert_eq!(
            ["&Paste\tCtrl+V", "Find && &Replace..."].map(menu_label),
            ["Paste", "Find & Replace..."]
        );
    }
}
