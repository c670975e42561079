//! Adding a server, and switching, copying and removing one.

use egui::{Event, Key};
use mcptend_ui::{
    Action, AgentName, EntryPlace, Management, Placement, Placements, RepairStage, Typed, View,
};

use crate::cards::repairing;
use crate::sample::{changed, sample};
use crate::{User, clean};

pub const SNIPPET: &str = r#""mcpServers": {
  "tracker": {
    "command": "npx",
    "args": ["-y", "tracker-mcp"],
    "env": { "TRACKER_TOKEN": "<YOUR_TOKEN>" }
  }
}"#;

fn agents(names: &[(&str, &str)]) -> Vec<AgentName> {
    let named = |&(id, name): &(&str, &str)| AgentName {
        id: clean(id),
        name: clean(name),
    };
    names.iter().map(named).collect()
}

fn place(agent: &str, path: &str) -> EntryPlace {
    EntryPlace {
        agent: clean(agent),
        path: clean(path),
    }
}

pub fn with_installed_agents() -> View {
    changed(|view| {
        view.placements = Some(Placements {
            vacant: agents(&[
                ("claude-code", "Claude Code"),
                ("codex", "Codex"),
                ("cursor", "Cursor"),
            ]),
            ..Placements::default()
        });
    })
}

pub fn with_notes_placed() -> View {
    let entry = |place, label, is_on| Placement {
        place,
        label: clean(label),
        is_on,
        is_own: true,
        can_be_copied: true,
    };
    changed(|view| {
        view.placements = Some(Placements {
            server: Some(clean("notes")),
            entries: vec![
                entry(place("claude-code", "~/.claude.json"), "Claude Code", true),
                entry(place("codex", "~/.codex/config.toml"), "Codex", false),
            ],
            vacant: agents(&[("gemini", "Gemini CLI"), ("opencode", "OpenCode")]),
        });
    })
}

pub fn asking_for_a_token() -> View {
    let mut view = repairing(RepairStage::Entering {
        question: clean("TRACKER_TOKEN (in the place of <YOUR_TOKEN>)"),
        is_secret: true,
    });
    let repair = view.repair.as_mut().unwrap();
    repair.title = clean("Add a server");
    repair.diffs.clear();
    repair.remarks.clear();
    view.placements = with_installed_agents().placements;
    view
}

impl User {
    pub fn input(&mut self, event: Event) -> &mut Self {
        self.0.event(event);
        self.settle()
    }
}

#[test]
fn a_snippet_that_is_pasted_into_the_list_is_added_to_the_chosen_agents() {
    let mut user = User::of(sample());
    user.input(Event::Paste(SNIPPET.into()))
        .asked(&[Action::Survey(None)]);
    user.told(with_installed_agents())
        .click("Codex")
        .click("Try it…");
    user.asked(&[Action::Add {
        snippet: Typed(SNIPPET.into()),
        name: clean(""),
        agents: vec![clean("claude-code"), clean("cursor")],
    }]);

    // After a failure the snippet is still there, to be corrected.
    user.told(repairing(RepairStage::Done { can_undo: false }))
        .told(with_installed_agents())
        .sees("Add a server");
    user.told(repairing(RepairStage::Done { can_undo: true }))
        .told(sample())
        .misses("Add a server");
}

#[test]
fn nothing_is_tried_without_a_snippet() {
    User::of(with_installed_agents())
        .click("Add")
        .click("Try it…")
        .asked(&[Action::Survey(None)]);
}

#[test]
fn a_secret_is_typed_unseen() {
    let mut user = User::of(asking_for_a_token());
    user.settle()
        .input(Event::Text("made-up".into()))
        .misses("made-up");
    user.press(&[Key::Enter])
        .asked(&[Action::Enter(Typed("made-up".into()))]);
}

#[test]
fn a_server_is_switched_copied_and_removed_from_its_card() {
    let manage = |management| [Action::Manage(clean("notes"), management)];
    let codex = || place("codex", "~/.codex/config.toml");
    let mut user = User::among_servers();
    user.click("notes,")
        .click("Manage")
        .asked(&[Action::Survey(Some(clean("notes")))]);
    user.told(with_notes_placed());
    user.click("Codex")
        .asked(&manage(Management::Switch(codex(), true)));
    user.click("Remove from Codex")
        .asked(&manage(Management::Remove(Some(codex()))));
    user.click("Remove from every agent")
        .asked(&manage(Management::Remove(None)));
    user.click("Copy from: Codex")
        .click("Copy to OpenCode")
        .asked(&manage(Management::Copy {
            from: clean("codex"),
            to: clean("opencode"),
        }));
}
