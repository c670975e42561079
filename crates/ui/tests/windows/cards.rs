//! A server's card, and what its buttons ask for.

use egui::Key;
use mcptend_model::{DiffLine, FileFault, Mark, Outcome, Severity, State};
use mcptend_ui::{
    Action, ComparedField, Comparison, CopyRequest, FileDiff, Repair, RepairStage, View,
};

use crate::sample::{changed, finding, sample, with_fix_for_review};
use crate::{User, clean};

pub fn repairing(stage: RepairStage) -> View {
    let line = |number, sign, text: &str| DiffLine {
        number,
        sign,
        text: clean(text),
    };
    let lines = vec![
        line(15, ' ', r#"command = "notes-mcp""#),
        line(16, '+', r#"env_vars = ["NOTES_REGION"]"#),
    ];
    let path = clean("~/.codex/config.toml");
    let diffs = vec![FileDiff { path, lines }];
    changed(|view| {
        view.repair = Some(Repair {
            title: clean("Fix notes in Codex"),
            diffs,
            remarks: vec![],
            stage,
        })
    })
}

pub fn comparing() -> View {
    let field = |label: &str, values: [&str; 3]| ComparedField {
        label: clean(label),
        values: values.map(clean).into(),
    };
    let fields = vec![
        field("command", ["npx"; 3]),
        field(
            "args",
            ["-y files ~/old/work", "-y files ~/work", "-y files ~/work"],
        ),
        field("url", [""; 3]),
    ];
    let agents = ["Cursor", "Claude Code", "Zed"].map(clean).into();
    changed(|view| {
        view.comparison = Some(Comparison {
            server: clean("filesystem"),
            agents,
            fields,
        })
    })
}

fn card(name: &str) -> User {
    let mut user = User::among_servers();
    user.click(&format!("{name},"));
    user
}

#[test]
fn a_card_has_the_cause_the_fix_the_error_the_costs_and_the_history() {
    let mut user = card("notes");
    user.sees("Broken in Codex · fine in Claude Code, Cursor")
        .sees("Codex withholds NOTES_REGION")
        .sees("Fix · tried");
    user.sees("+ env_vars")
        .sees("KeyError")
        .sees("7 tools · about 2,100 tokens")
        .sees("create_note, 260 tokens");
    user.sees("Broken in Codex from Tuesday 14:00, when its command changed");
    user.misses("notes_6")
        .click("+2 more")
        .sees("notes_6")
        .click("Back")
        .sees("Needs you");
}

#[test]
fn its_buttons_act_on_its_server() {
    let mut user = card("notes");
    let notes = || clean("notes");
    user.click("Check again")
        .asked(&[Action::Check(Some(notes()))]);
    for (label, mark) in [
        ("Pin", Mark::Pinned),
        ("Hide", Mark::Hidden),
        ("Pause", Mark::Paused),
    ] {
        user.click(label)
            .asked(&[Action::Mark(notes(), mark, true)]);
    }
    user.click("Copy errors")
        .copied(CopyRequest::ServerErrors(notes()))
        .sees("Copied")
        .click("Ask an agent")
        .copied(CopyRequest::ServerQuestion(notes()));
    card("tracker")
        .click("I am signed in")
        .asked(&[Action::Mark(clean("tracker"), Mark::SignedIn, true)]);
    card("calendar")
        .misses("Check again")
        .click("Resume")
        .asked(&[Action::Mark(clean("calendar"), Mark::Paused, false)]);
    let reworded = finding(Severity::Warning, "tools-changed", "git_3 was reworded", "");
    let view = changed(|view| {
        view.status.servers[3].entries[0]
            .outcome
            .findings
            .push(reworded)
    });
    card("git")
        .told(view)
        .sees("git_3 was reworded")
        .click("Accept tools")
        .asked(&[Action::AcceptTools(clean("git"))]);
}

#[test]
fn applying_shows_the_diff_asks_and_offers_to_undo() {
    let mut user = card("notes");
    user.click("Apply fix…").asked(&[Action::FixServer {
        name: clean("notes"),
        agent: clean("codex"),
    }]);
    user.told(repairing(RepairStage::Working))
        .sees("Trying it out");
    user.told(repairing(RepairStage::Asking(clean("Make this change?"))))
        .sees(r#"command = "notes-mcp""#);
    user.press(&[Key::Enter])
        .asked(&[Action::Answer(false)])
        .click("Yes")
        .asked(&[Action::Answer(true)]);
    user.told(repairing(RepairStage::Done { can_undo: true }))
        .click("Undo…")
        .asked(&[Action::Undo]);
    user.press(&[Key::Escape])
        .asked(&[Action::DismissRepair])
        .told(sample())
        .sees("Apply fix…");
}

#[test]
fn a_fix_for_review_says_why_and_invites_no_click() {
    card("notes")
        .told(with_fix_for_review())
        .sees("For review: it removes the argument --read-only.")
        .misses("Apply fix…")
        .click("Review fix…")
        .asked(&[Action::FixServer {
            name: clean("notes"),
            agent: clean("codex"),
        }]);
}

#[test]
fn a_difference_is_compared_and_marked_and_the_mark_is_undone() {
    let mut user = card("filesystem");
    let name = || clean("filesystem");
    user.click("Copy details")
        .copied(CopyRequest::ServerDetails(name()));
    user.click("Mark as intended")
        .asked(&[Action::Mark(name(), Mark::Intended, true)]);
    user.click("Compare")
        .asked(&[Action::Compare(name())])
        .told(comparing());
    user.sees("Args · differs")
        .sees("Claude Code, Zed")
        .sees("Command · the same")
        .misses("Url")
        .press(&[Key::Escape]);
    let marked = changed(|view| {
        (
            view.status.servers[2].intended,
            view.status.servers[2].entries[0].outcome.findings,
        ) = (true, vec![])
    });
    user.told(marked)
        .click("Undo")
        .asked(&[Action::Mark(name(), Mark::Intended, false)]);
}

#[test]
fn agents_in_which_it_fails_alike_are_all_named_in_one_box() {
    let view = changed(|view| {
        for (entry, cause) in view.status.servers[0]
            .entries
            .iter_mut()
            .zip(["it hangs", "it quits", "it hangs"])
        {
            entry.outcome = Outcome {
                state: State::Broken,
                message: clean(cause),
                ..Outcome::default()
            };
        }
    });
    card("notes")
        .told(view)
        .sees("In Codex, Cursor")
        .sees("In Claude Code");
}

#[test]
fn opening_a_config_asks_first_and_return_cancels() {
    let mut user = card("notes");
    user.click("Codex, broken")
        .sees("Open this config?")
        .press(&[Key::Enter])
        .misses("Open this config?")
        .asked(&[]);
    user.click("Codex, broken")
        .click("Copy path")
        .copied(CopyRequest::Text("~/.codex/config.toml".into()));
    user.click("Codex, broken")
        .click("Folder")
        .asked(&[Action::OpenFile(clean("~/.codex"))]);
    user.click("Codex, broken")
        .click("Open")
        .asked(&[Action::OpenFile(clean("~/.codex/config.toml"))]);
}

#[test]
fn a_card_whose_server_is_gone_closes() {
    card("notes")
        .told(changed(|view| drop(view.status.servers.remove(0))))
        .sees("Needs you");
}

#[test]
fn changed_tools_show_their_words_and_a_button_in_the_place_of_a_command() {
    let mut user = User::of(crate::sample::with_changed_tools());
    user.click("Servers")
        .sees("Its tools have changed")
        .click("notes,");
    user.sees("mail it to the archive")
        .sees("click “Accept tools”");
}

#[test]
fn fix_all_is_offered_only_while_there_is_a_fix() {
    User::among_servers()
        .click("Fix all…")
        .asked(&[Action::FixAll]);
    let without = User::of(crate::sample::with_incidents()).texts();
    assert!(!without.contains(&"Fix all…".to_owned()));
}

#[test]
fn a_card_has_every_finding_that_the_terminal_has() {
    let mut user = User::of(changed(|view| {
        let findings = &mut view.status.servers[0].entries[0].outcome.findings;
        findings.extend([
            finding(
                Severity::Warning,
                "tool-name-refused",
                "a tool is left out",
                "rename it",
            ),
            finding(
                Severity::Info,
                "awaits-approval",
                "it waits for you",
                "run `codex` there",
            ),
        ]);
    }));
    user.click("Servers")
        .click("notes")
        .sees("A tool is left out")
        .sees("It waits for you")
        .sees("Run “codex” there")
        .misses("`");
}

#[test]
fn a_server_whose_file_may_not_load_leads_to_that_file() {
    let mut user = User::of(changed(|view| {
        let entry = &mut view.status.servers[3].entries[0];
        entry.outcome.may_not_load = true;
        view.status.files = vec![FileFault {
            path: entry.path.clone(),
            agent: entry.agent.clone(),
            label: entry.label.clone(),
            finding: finding(
                Severity::Warning,
                "invalid-json",
                "a comma is too many",
                "drop it",
            ),
        }];
    }));
    user.click("Servers")
        .click("git")
        .sees("May not load in Claude Code")
        .click("See the file’s fault…")
        .sees("A comma is too many");
}
