//! The lists of servers and agents.

use mcptend_model::{Mark, Period, Status, Widget};
use mcptend_ui::{Action, CopyRequest};

use crate::sample::{changed, sample, server, with_files};
use crate::{User, clean};

#[test]
fn it_opens_on_the_agents_and_charges_each_only_with_its_own_entries() {
    let mut user = User::of(sample());
    user.sees("3 servers need you. 4 fine · checked 2 min ago")
        .sees("Codex: 1 broken · 1 fine")
        .sees("Zed: 1 fine")
        .misses("in Codex");
    user.click("Codex:")
        .sees("notes in Codex, broken, 1.2k calls")
        .click("Gemini CLI:")
        .sees("fetch in Gemini CLI, fine, –");
    user.told(changed(|view| view.settings.usage_period = Period::Week))
        .sees("git in Codex, fine, 3 calls");
    user.told(changed(|view| view.settings.usage = false))
        .misses("calls")
        .click("notes in Codex")
        .sees("Apply fix…");
}

#[test]
fn an_agent_shows_five_servers_and_all_that_need_you() {
    let mut user = User::of(sample());
    user.click("Claude Code:")
        .sees("tracker in")
        .misses("calendar in")
        .click("+2 more")
        .sees("calendar in")
        .click("Show less")
        .misses("calendar in");
    let all_broken = changed(|view| {
        view.status
            .servers
            .iter_mut()
            .flat_map(|server| &mut server.entries)
            .for_each(|entry| entry.outcome.state = mcptend_model::State::Broken)
    });
    user.told(all_broken)
        .sees("calendar in")
        .sees("tracker in")
        .misses("more");
}

#[test]
fn servers_come_in_sections_and_hidden_ones_are_left_out() {
    let mut user = User::among_servers();
    let order = [
        "Needs you",
        "notes,",
        "tracker,",
        "filesystem,",
        "Pinned",
        "git,",
        "Everything else",
        "browser,",
        "calendar,",
    ];
    let places = order.map(|start| {
        user.texts()
            .iter()
            .position(|text| text.starts_with(start))
            .unwrap()
    });
    assert!(places.is_sorted(), "{:#?}", user.texts());
    user.told(changed(|view| view.status.servers[0].hidden = true))
        .misses("notes,")
        .sees("2 servers need you");
}

#[test]
fn the_footer_narrows_to_problems_and_refreshes() {
    let mut user = User::among_servers();
    user.click("Problems only")
        .asked(&[Action::ProblemsOnly(true)])
        .sees("tracker,")
        .misses("git,");
    user.click("Agents")
        .sees("Zed:")
        .click("Refresh")
        .asked(&[Action::Check(None)]);
    User::of(changed(|view| view.memory.problems_only = true))
        .click("Servers")
        .misses("git,");
}

#[test]
fn search_finds_servers_agents_and_tools() {
    for (query, found, left_out) in [
        ("MEM", "memory,", "git,"),
        ("gemini", "fetch,", "memory,"),
        ("list_tags", "notes,", "git,"),
        ("zzz", "Nothing matches", "git,"),
    ] {
        let mut user = User::among_servers();
        user.click("Search").find("Search for").type_text(query);
        user.settle().sees(found).misses(left_out);
    }
    let mut user = User::of(sample());
    user.click("Search").find("Search for").type_text("git");
    user.settle()
        .sees("git in Codex")
        .misses("notes in")
        .misses("Zed:");
}

#[test]
fn the_menu_of_a_row_has_every_action() {
    let choose = |user: &mut User, row: &str, item: &str| {
        user.find(row).click_secondary();
        user.settle().click(item).misses("Copy Details");
    };
    let mut user = User::among_servers();
    for (row, item, mark, is_set) in [
        ("notes", "Pause", Mark::Paused, true),
        ("calendar", "Resume", Mark::Paused, false),
        ("notes", "Pin", Mark::Pinned, true),
        ("git", "Unpin", Mark::Pinned, false),
        ("git", "Hide", Mark::Hidden, true),
        ("filesystem", "Mark as Intended", Mark::Intended, true),
    ] {
        choose(&mut user, row, item);
        user.asked(&[Action::Mark(clean(row), mark, is_set)]);
    }
    for (item, request) in [
        ("Copy Details", CopyRequest::ServerDetails(clean("notes"))),
        ("Copy Errors", CopyRequest::ServerErrors(clean("notes"))),
        ("Ask an Agent", CopyRequest::ServerQuestion(clean("notes"))),
    ] {
        choose(&mut user, "notes", item);
        user.copied(request);
    }
    choose(
        user.told(changed(|view| view.status.servers[3].intended = true)),
        "git",
        "Unmark as Intended",
    );
    user.asked(&[Action::Mark(clean("git"), Mark::Intended, false)]);
}

#[test]
fn a_file_that_waits_for_trust_shows_what_would_run() {
    let mut user = User::of(with_files());
    user.click("Servers")
        .click("~/shop/.mcp.json")
        .sees("npx -y stranger-mcp@2.1.0")
        .sees("with SHOP_URL")
        .asked(&[]);
    user.click("Allow")
        .asked(&[Action::Allow(vec![clean("f00d")])])
        .told(sample())
        .sees("Everything else");
}

#[test]
fn a_broken_config_has_a_page_of_its_own() {
    let mut user = User::of(with_files());
    user.sees("4 things need you")
        .click("Servers")
        .click("~/.gemini/settings.json")
        .sees("A comma is missing");
    user.click("Apply fix…")
        .asked(&[Action::FixFile(clean("~/.gemini/settings.json"))])
        .click("Copy errors")
        .copied(CopyRequest::FileError {
            path: clean("~/.gemini/settings.json"),
            index: 0,
        });
}

#[test]
fn empty_waiting_and_failed_states_say_what_is_going_on() {
    let with = |status: Status| User::of(changed(|view| view.status = status));
    with(Status::default()).sees("Looking for your servers");
    with(Status {
        pid: 1,
        ..Status::default()
    })
    .sees("No MCP servers found");
    with(Status {
        notices: vec![clean("marks.json is damaged")],
        ..Status::default()
    })
    .sees("marks.json is damaged");
    User::of(changed(|view| {
        view.status.servers[3].entries[0].checking = true
    }))
    .sees("checking…");
    User::of(changed(|view| view.notice = Some(clean("Saved as x"))))
        .sees("Saved as x")
        .click("Dismiss")
        .asked(&[Action::DismissNotice]);
}

#[test]
fn nothing_moves_for_a_user_who_wants_less_motion() {
    for reduces_motion in [true, false] {
        let mut user = User::of(sample());
        user.click("Codex:").told(changed(|view| {
            (
                view.status.servers[0].entries[0].checking,
                view.desk.reduces_motion,
            ) = (true, reduces_motion)
        }));
        let [first, later] = [(); 2].map(|()| user.settle().0.render().unwrap());
        assert_eq!(first == later, reduces_motion);
    }
}

#[test]
fn five_hundred_servers_take_no_more_shapes_than_fifty() {
    let work = |servers: usize| {
        let mut user = User::of(changed(|view| {
            view.status.servers = (0..servers)
                .map(|number| server(&format!("s{number:03}"), &[0, 1], 9))
                .collect()
        }));
        user.click("Servers").find("s005").scroll_down();
        (user.settle().texts().len(), user.0.output().shapes.len())
    };
    assert_eq!(work(500), work(50));
}

#[test]
fn a_widget_says_what_it_shows_opens_the_panel_and_can_be_removed() {
    for (widget, said) in Widget::ALL.into_iter().zip([
        "Status: 3 need you",
        "Problems: notes broken, tracker needs sign-in",
        "Agents: Codex 1 broken",
    ]) {
        let mut user = User::of_widget(widget, sample());
        user.click(said)
            .asked(&[Action::OpenPanel])
            .find(said)
            .click_secondary();
        user.settle()
            .click("Remove Widget")
            .asked(&[Action::ShowWidget(widget, false)]);
    }
}
