//! Translates the control types of UI Automation, and the labels of classic menus.

use crate::model::{Purpose, Role};

/// The control types of `UIAutomationClient.h`. They are spelled out so that this module builds,
/// and is tested, on every platform.
mod id {
    pub const BUTTON: i32 = 50000;
    pub const CHECK_BOX: i32 = 50002;
    pub const COMBO_BOX: i32 = 50003;
    pub const EDIT: i32 = 50004;
    pub const HYPERLINK: i32 = 50005;
    pub const IMAGE: i32 = 50006;
    pub const LIST_ITEM: i32 = 50007;
    pub const LIST: i32 = 50008;
    pub const MENU: i32 = 50009;
    pub const MENU_BAR: i32 = 50010;
    pub const MENU_ITEM: i32 = 50011;
    pub const PROGRESS_BAR: i32 = 50012;
    pub const RADIO_BUTTON: i32 = 50013;
    pub const SCROLL_BAR: i32 = 50014;
    pub const SLIDER: i32 = 50015;
    pub const SPINNER: i32 = 50016;
    pub const STATUS_BAR: i32 = 50017;
    pub const TAB_ITEM: i32 = 50019;
    pub const TEXT: i32 = 50020;
    pub const TOOL_BAR: i32 = 50021;
    pub const TREE: i32 = 50023;
    pub const TREE_ITEM: i32 = 50024;
    pub const DATA_GRID: i32 = 50028;
    pub const DATA_ITEM: i32 = 50029;
    pub const DOCUMENT: i32 = 50030;
    pub const SPLIT_BUTTON: i32 = 50031;
    pub const WINDOW: i32 = 50032;
    pub const HEADER_ITEM: i32 = 50035;
    pub const TABLE: i32 = 50036;
    pub const APP_BAR: i32 = 50040;
}

/// What decides an element's role, besides its control type.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// It is the root element of a top-level window.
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

/// The role that the tools show for an element.
pub fn role(control_type: i32, traits: Traits) -> Role {
    use Purpose::{Choice, Control, Document, Field, Group, Password, Range, ScrollBar, Text};

    let (name, purpose) = match control_type {
        _ if traits.is_password => ("password field", Password),
        id::MENU => return MENU,
        _ if traits.is_top => return WINDOW,
        id::BUTTON if traits.toggles => ("toggle button", Control),
        id::BUTTON | id::SPLIT_BUTTON => ("button", Control),
        id::CHECK_BOX => ("check box", Control),
        id::COMBO_BOX if traits.is_writable => ("combo box", Field),
        id::COMBO_BOX => ("combo box", Control),
        id::EDIT => ("text field", Field),
        id::HYPERLINK => ("link", Control),
        id::IMAGE => ("image", Text),
        id::LIST_ITEM | id::TREE_ITEM | id::DATA_ITEM => ("item", Choice),
        id::LIST | id::TREE => ("list", Group),
        id::MENU_BAR => return MENU_BAR,
        // What a closed menu holds is not there yet.
        id::MENU_ITEM if traits.is_collapsed => return MENU,
        id::MENU_ITEM => return MENU_ITEM,
        id::PROGRESS_BAR => ("progress bar", Range),
        id::RADIO_BUTTON => ("radio button", Control),
        id::SCROLL_BAR if traits.is_horizontal => ("horizontal scroll bar", ScrollBar),
        id::SCROLL_BAR => ("vertical scroll bar", ScrollBar),
        id::SLIDER => ("slider", Range),
        id::SPINNER => ("spin button", Range),
        id::STATUS_BAR => ("status bar", Text),
        id::TAB_ITEM => ("tab", Choice),
        id::TEXT => ("text", Text),
        id::TOOL_BAR | id::APP_BAR => ("tool bar", Group),
        id::DATA_GRID | id::TABLE => ("table", Group),
        id::DOCUMENT if traits.is_writable => ("text field", Field),
        id::DOCUMENT => ("document", Document),
        id::WINDOW => ("dialog", Group),
        id::HEADER_ITEM => ("column header", Control),
        _ if traits.scrolls => ("scroll pane", Group),
        _ => ("group", Group),
    };
    Role { name, purpose }
}

/// The label in a text such as `Save &As...\tCtrl+Shift+S`, where `&` marks the access key and `&&`
/// stands for `&`.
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
        let read_only = Traits::default();
        let writable = Traits {
            is_writable: true,
            ..read_only
        };
        assert_eq!(role(id::DOCUMENT, writable).purpose, Purpose::Field);
        assert_eq!(role(id::DOCUMENT, read_only).purpose, Purpose::Document);
    }

    #[test]
    fn a_menus_label_loses_its_keys() {
        assert_eq!(
            ["&Paste\tCtrl+V", "Find && &Replace..."].map(menu_label),
            ["Paste", "Find & Replace..."]
        );
    }
}
