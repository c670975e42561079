//! Accessibility's roles, and the menu items that belong to the system.

use crate::model::{Purpose, Role};

/// The system fills these menus with other apps' commands, or aims these items at other apps.
const FOREIGN_TITLES: &str = "Services|Dienste|Servicios|Servizi|Serviços|Serveis|Voorzieningen|Tjänster|Tjenester|\
    Palvelut|Usługi|Služby|Servisler|Службы|Служби|サービス|服务|服務|서비스|Share|Open With|AutoFill|Hide Others|Show All";
const FOREIGN_ACTIONS: [&str; 2] = ["hideOtherApplications:", "unhideAllApplications:"];

pub fn role(role: &str, subrole: &str, is_horizontal: bool) -> Role {
    use Purpose::*;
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

/// What `AXValue` stands for.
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
    match (role.name, role.purpose) {
        ("text", _) => Meaning::Name,
        ("check box" | "toggle button" | "radio button", _) => Meaning::Checked,
        ("tab", _) => Meaning::Selected,
        ("combo box", _) | (_, Purpose::Field | Purpose::Range) => Meaning::Value,
        _ => Meaning::Nothing,
    }
}

/// `identifier` is the item's action in AppKit, and the same in every language.
pub fn is_foreign_item(title: &str, identifier: &str) -> bool {
    FOREIGN_TITLES
        .split('|')
        .any(|it| it == title.trim_end_matches('…'))
        || FOREIGN_ACTIONS.contains(&identifier)
}

/// The first menu of every bar is the Apple menu. A table has each cell in a row, and again in a column.
pub fn own_children<E>(role: &str, children: Vec<E>) -> Vec<E> {
    match role {
        "AXMenuBar" => children.into_iter().skip(1).collect(),
        "AXColumn" | "AXScrollBar" => Vec::new(),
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
            assert_eq!(
                (role.purpose, meaning(role)),
                (Purpose::Password, Meaning::Nothing)
            );
        }
        let meanings =
            ["AXTextArea", "AXStaticText", "AXCheckBox"].map(|it| meaning(role(it, "", false)));
        assert_eq!(meanings, [Meaning::Value, Meaning::Name, Meaning::Checked]);
    }

    #[test]
    fn the_apple_menu_and_the_services_are_left_out() {
        assert_eq!(
            own_children("AXMenuBar", vec!["Apple", "TextEdit", "File"]),
            ["TextEdit", "File"]
        );
        assert!(is_foreign_item("Dienste", "") && is_foreign_item("Share…", ""));
        assert!(is_foreign_item(
            "Andere ausblenden",
            "hideOtherApplications:"
        ));
        assert!(!is_foreign_item("Show All Tabs", "") && !is_foreign_item("", ""));
    }
}
