//! Translates the roles of Accessibility, and knows the menu items that belong to the system.

use crate::model::{Purpose, Role};

/// The system fills these menus with other apps' commands, or aims these items at other apps.
const FOREIGN_TITLES: &str = "Services|Dienste|Servicios|Servizi|Serviços|Serveis|Voorzieningen|\
    Tjänster|Tjenester|Palvelut|Usługi|Služby|Servisler|Службы|Служби|サービス|服务|服務|서비스|\
    Share|Open With|AutoFill|Hide Others|Show All";
const FOREIGN_ACTIONS: [&str; 2] = ["hideOtherApplications:", "unhideAllApplications:"];

/// The role that the tools show for an element's `AXRole` and `AXSubrole`.
pub fn role(role: &str, subrole: &str, is_horizontal: bool) -> Role {
    use Purpose::{
        Choice, Control, Document, Field, Group, Menu, MenuBar, MenuItem, Password, Range,
        ScrollBar, Text, Window,
    };

    let (name, purpose) = match (role, subrole) {
        ("AXSecureTextField", _) | (_, "AXSecureTextField") => ("password field", Password),
        ("AXWindow", "AXDialog" | "AXSystemDialog") => ("dialog", Window),
        ("AXWindow", _) => ("window", Window),
        ("AXSheet" | "AXPopover", _) => ("dialog", Group),
        ("AXWebArea", _) => ("document", Document),
        ("AXButton" | "AXMenuButton" | "AXColorWell", _) => ("button", Control),
        ("AXCheckBox", "AXToggle" | "AXSwitch") | ("AXDisclosureTriangle", _) => {
            ("toggle button", Control)
        }
        ("AXCheckBox", _) => ("check box", Control),
        ("AXRadioButton", "AXTabButton") => ("tab", Choice),
        ("AXRadioButton", _) => ("radio button", Control),
        ("AXPopUpButton", _) => ("combo box", Control),
        ("AXComboBox", _) => ("combo box", Field),
        ("AXLink", _) => ("link", Control),
        ("AXTextField" | "AXTextArea", _) => ("text field", Field),
        ("AXRow", _) => ("item", Choice),
        ("AXSlider", _) => ("slider", Range),
        ("AXIncrementor", _) => ("spin button", Range),
        ("AXProgressIndicator" | "AXLevelIndicator", _) => ("progress bar", Range),
        ("AXScrollBar", _) if is_horizontal => ("horizontal scroll bar", ScrollBar),
        ("AXScrollBar", _) => ("vertical scroll bar", ScrollBar),
        ("AXScrollArea", _) => ("scroll pane", Group),
        ("AXMenuBar", _) => ("menu bar", MenuBar),
        ("AXMenu", _) => ("menu", Menu),
        ("AXMenuBarItem" | "AXMenuItem", _) => ("menu item", MenuItem),
        ("AXStaticText", _) => ("text", Text),
        ("AXHeading", _) => ("heading", Text),
        ("AXImage", _) => ("image", Text),
        ("AXCell", _) => ("cell", Text),
        ("AXList", _) => ("list", Group),
        ("AXTable" | "AXOutline", _) => ("table", Group),
        ("AXToolbar", _) => ("tool bar", Group),
        _ => ("group", Group),
    };
    Role { name, purpose }
}

/// What an element's `AXValue` stands for.
#[derive(Debug, PartialEq, Eq)]
pub enum Meaning {
    Name,
    Checked,
    Selected,
    Value,
    /// It is not asked for.
    Nothing,
}

pub fn meaning(role: Role) -> Meaning {
    match role.name {
        "text" => Meaning::Name,
        "check box" | "toggle button" | "radio button" => Meaning::Checked,
        "tab" => Meaning::Selected,
        "combo box" => Meaning::Value,
        _ if matches!(role.purpose, Purpose::Field | Purpose::Range) => Meaning::Value,
        _ => Meaning::Nothing,
    }
}

/// Whether a menu item leads to other apps. `identifier` is the item's action in AppKit, and the
/// same in every language.
pub fn is_foreign_item(title: &str, identifier: &str) -> bool {
    let title = title.trim_end_matches('…');
    let has_foreign_title = FOREIGN_TITLES.split('|').any(|foreign| foreign == title);
    has_foreign_title || FOREIGN_ACTIONS.contains(&identifier)
}

/// Those children of an element with this `AXRole` that belong in the tree.
pub fn own_children<E>(role: &str, children: Vec<E>) -> Vec<E> {
    match role {
        // The first menu of every bar is the Apple menu.
        "AXMenuBar" => children.into_iter().skip(1).collect(),
        // A table has each cell in a row, and again in a column.
        "AXColumn" => Vec::new(),
        "AXScrollBar" => Vec::new(),
        _ => children,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_value_of_a_secure_field_is_never_asked_for() {
        for (main, subrole) in [
            ("AXTextField", "AXSecureTextField"),
            ("AXSecureTextField", ""),
        ] {
            let role = role(main, subrole, false);
            assert_eq!(role.purpose, Purpose::Password);
            assert_eq!(meaning(role), Meaning::Nothing);
        }
        let meaning_for = |name| meaning(role(name, "", false));
        assert_eq!(meaning_for("AXTextArea"), Meaning::Value);
        assert_eq!(meaning_for("AXStaticText"), Meaning::Name);
        assert_eq!(meaning_for("AXCheckBox"), Meaning::Checked);
    }

    #[test]
    fn the_apple_menu_and_the_services_are_left_out() {
        assert_eq!(
            own_children("AXMenuBar", vec!["Apple", "TextEdit", "File"]),
            ["TextEdit", "File"]
        );
        assert!(is_foreign_item("Dienste", ""));
        assert!(is_foreign_item("Share…", ""));
        assert!(is_foreign_item(
            "Andere ausblenden",
            "hideOtherApplications:"
        ));
        assert!(!is_foreign_item("Show All Tabs", ""));
        assert!(!is_foreign_item("", ""));
    }
}
