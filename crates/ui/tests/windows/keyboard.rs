//! Using the panel with the keyboard alone.

use egui::Key::*;
use egui::{Event, Modifiers};
use egui_kittest::kittest::NodeT;
use mcptend_model::{FileFault, Mark, Severity};
use mcptend_ui::{Action, CopyRequest, RepairStage};

use crate::cards::repairing;
use crate::sample::{changed, finding, sample, server};
use crate::{User, clean};

impl User {
    fn focused(&self) -> String {
        let node = self
            .0
            .root()
            .children_recursive()
            .find(|node| node.is_focused());
        node.and_then(|node| node.accesskit_node().label())
            .unwrap_or_default()
    }
}

#[test]
fn arrows_move_return_opens_and_escape_closes_from_the_inside_out() {
    let mut user = User::of(sample());
    user.press(&[ArrowDown, Enter])
        .sees("notes in Codex")
        .press(&[
            ArrowRight, ArrowDown, ArrowDown, ArrowDown, ArrowDown, ArrowUp,
        ]);
    assert!(
        user.focused().starts_with("filesystem"),
        "{}",
        user.focused()
    );
    user.press(&[Enter])
        .sees("Mark as intended")
        .press(&[Escape])
        .sees("Needs you")
        .asked(&[]);
    assert!(
        user.focused().starts_with("filesystem"),
        "{}",
        user.focused()
    );
    user.press(&[Escape]).asked(&[Action::Close]);
}

#[test]
fn on_a_card_the_arrows_turn_to_its_neighbours_and_the_page_keys_scroll() {
    let mut user = User::among_servers();
    user.press(&[ArrowDown, Enter, ArrowUp])
        .sees("notes. Broken")
        .press(&[ArrowDown])
        .sees("tracker. Needs sign-in");
    user.press(&[ArrowDown, ArrowDown])
        .sees("git. Fine")
        .press(&[Escape]);
    assert!(user.focused().starts_with("git"), "{}", user.focused());
    let mut top_after =
        |keys: &[egui::Key]| user.press(keys).settle().find("Apply fix…").rect().top();
    let tops = [&[PageUp, Enter][..], &[PageDown], &[PageUp]].map(&mut top_after);
    assert!(tops[1] < tops[0] - 100.0 && tops[2] == tops[0], "{tops:?}");
}

#[test]
fn the_arrows_turn_from_a_files_card_to_a_servers_and_back() {
    let fault = |code| FileFault {
        path: clean("~/.cursor/mcp.json"),
        agent: clean("cursor"),
        label: clean("Cursor"),
        finding: finding(Severity::Error, code, "a comma is missing", "add it"),
    };
    let faults = vec![fault("invalid-json"), fault("duplicate-key")];
    let mut user = User::of(changed(|view| view.status.files = faults.clone()));
    user.press(&[ArrowRight, ArrowDown, Enter])
        .sees("read by Cursor")
        .press(&[ArrowDown])
        .sees("notes. Broken")
        .press(&[ArrowUp])
        .sees("read by Cursor");
}

#[test]
fn return_does_not_agree_to_the_next_question_as_well() {
    let asking = |question| repairing(RepairStage::Asking(clean(question)));
    for between in [RepairStage::Working, RepairStage::Asking(clean("First?"))] {
        let mut user = User::of(asking("First?"));
        user.settle()
            .chord(Modifiers::SHIFT, Tab)
            .press(&[Enter])
            .asked(&[Action::Answer(true)])
            .told(repairing(between))
            .told(asking("Second?"))
            .press(&[Enter])
            .asked(&[Action::Answer(false)]);
    }
}

#[test]
fn arrows_that_arrive_in_one_frame_all_count() {
    let mut user = User::among_servers();
    user.press(&[ArrowDown]);
    let down = Event::Key {
        key: ArrowDown,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    user.0.input_mut().events.extend([down.clone(), down]);
    let focused = user.settle().focused();
    assert!(focused.starts_with("filesystem"), "{focused}");
}

#[test]
fn find_types_and_return_opens_the_first_match() {
    let mut user = User::among_servers();
    user.chord(Modifiers::COMMAND, F)
        .0
        .event(Event::Text("mem".into()));
    user.settle()
        .misses("git,")
        .press(&[Enter])
        .sees("9 tools")
        .press(&[Escape])
        .misses("git,")
        .press(&[Escape])
        .sees("git,")
        .asked(&[]);
}

#[test]
fn checking_and_copying_take_the_selected_row() {
    let mut user = User::among_servers();
    user.chord(Modifiers::COMMAND, R)
        .asked(&[Action::Check(None)])
        .press(&[ArrowDown]);
    user.chord(Modifiers::COMMAND, R)
        .asked(&[Action::Check(Some(clean("notes")))])
        .0
        .event(Event::Copy);
    user.settle()
        .copied(CopyRequest::ServerErrors(clean("notes")))
        .press(&[ArrowDown; 3])
        .0
        .event(Event::Copy);
    user.settle()
        .copied(CopyRequest::ServerDetails(clean("git")))
        .chord(Modifiers::COMMAND, Comma)
        .sees("Appearance");
}

#[test]
fn the_menu_opens_without_a_mouse() {
    let mut user = User::among_servers();
    user.press(&[ArrowDown])
        .chord(Modifiers::SHIFT, F10)
        .press(&[ArrowDown, Enter]);
    user.asked(&[Action::Mark(clean("notes"), Mark::Pinned, true)]);
}

#[test]
fn tab_reaches_every_button_of_a_card() {
    let mut user = User::among_servers();
    let mut reached = Vec::new();
    user.press(&[ArrowDown, Enter]);
    (0..16).for_each(|_| reached.push(user.press(&[Tab]).focused()));
    for name in [
        "Back",
        "Apply fix…",
        "Copy errors",
        "Ask an agent",
        "+2 more",
        "Check again",
        "Compare",
        "Pause",
        "Pin",
        "Hide",
    ] {
        assert!(
            reached.iter().any(|focused| focused == name),
            "{name} is not among {reached:?}"
        );
    }
}

#[test]
fn the_selection_is_kept_in_sight() {
    let mut user = User::of(changed(|view| {
        view.status.servers = (0..99)
            .map(|number| server(&format!("s{number:02}"), &[0], 1))
            .collect()
    }));
    user.press(&[ArrowRight, ArrowDown]).press(&[PageDown; 6]);
    assert!((100.0..520.0).contains(&user.find("s60").rect().center().y));
}

#[test]
fn the_command_key_closes_and_quits() {
    let command = Modifiers::MAC_CMD | Modifiers::COMMAND;
    User::among_servers()
        .chord(command, W)
        .chord(command, Q)
        .asked(&[Action::Close, Action::Quit]);
}
