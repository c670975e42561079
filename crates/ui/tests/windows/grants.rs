//! The Apps tab and the grant prompt.

use std::cell::RefCell;

use egui::Key;
use mcptend_model::desktop::{Answer, AppRow, Decision, Prompt};
use mcptend_model::{CallOutcome, Level, LoggedCall};
use mcptend_ui::{Action, Panel, PromptWindow, View, prompt_size};

use crate::User;
use crate::sample::changed;

pub fn with_apps() -> View {
    let app = |name: &str, level, term: &str| AppRow {
        id: format!("/usr/bin/{}", name.to_lowercase()),
        name: name.into(),
        is_running: true,
        level,
        term: term.into(),
        is_denied: false,
        warning: None,
    };
    let warning = Some(
        "With full control of an editor, an agent can read and change any of your files.".into(),
    );
    changed(|view| {
        view.overview.apps = vec![
            app("Calculator", Level::None, ""),
            app("Chromium", Level::View, "until Codex disconnects"),
            AppRow {
                is_running: false,
                ..app("Inkscape", Level::Full, "always")
            },
            AppRow {
                warning,
                ..app("Mousepad", Level::Full, "always")
            },
            AppRow {
                is_denied: true,
                ..app("Terminal", Level::None, "always")
            },
        ];
        let call = |minutes: i64, agent: &str, tool: &str, app: &str, outcome| LoggedCall {
            time: view.now().timestamp().as_second() - 60 * minutes,
            agent: agent.into(),
            tool: tool.into(),
            app: Some(app.into()),
            outcome,
        };
        view.overview.activity = vec![
            call(0, "Claude Code", "type", "Mousepad", CallOutcome::Done),
            call(3, "Codex", "read_ui", "Chromium", CallOutcome::Failed),
            call(9, "Codex", "click", "Terminal", CallOutcome::Refused),
        ];
    })
}

pub fn asking(change: impl FnOnce(&mut Prompt)) -> View {
    let mut prompt = Prompt {
        number: 7,
        agent: "Claude Code".into(),
        app: "Mousepad".into(),
        app_id: "/usr/bin/mousepad".into(),
        wish: "type into".into(),
        is_start: false,
        warnings: Vec::new(),
        keeps_up_to: Level::Full,
        offers_up_to: Level::Full,
    };
    change(&mut prompt);
    changed(|view| view.broker.prompt = Some(prompt))
}

impl User {
    /// With room for a warning.
    pub fn of_prompt(view: View) -> Self {
        let window = RefCell::new(PromptWindow::default());
        Self::start(
            [prompt_size(&view)[0], 350.0],
            1.0,
            Panel::default(),
            move |ui, _| window.borrow_mut().show(ui, &view),
        )
    }

    /// Each frame takes a quarter of a second.
    fn waits(&mut self) -> &mut Self {
        self.0.run_steps(6);
        self
    }
}

fn answered(answer: Answer) -> [Action; 1] {
    [Action::Decide(Decision::Answer { prompt: 7, answer })]
}

#[test]
fn the_prompt_is_deaf_until_the_user_has_stopped_clicking_and_typing() {
    let mut user = User::of_prompt(asking(|_| ()));
    for key in [Key::Enter, Key::Tab, Key::Space, Key::Escape].repeat(3) {
        user.0.key_press(key);
        user.0.step();
        user.find("Allow full control").click();
        user.0.step();
    }
    user.asked(&[]).waits().click("Allow full control");
    user.asked(&answered(Answer::Allow {
        level: Level::Full,
        always: false,
    }));
}

#[test]
fn the_apps_tab_warns_before_it_gives_full_control_of_a_terminal() {
    let mut view = with_apps();
    let app = &mut view.overview.apps[0];
    app.level = Level::None;
    app.warning = Some("An agent can run any command as you.".into());
    let full = format!("{}: Full", app.name);
    let granted = Action::Decide(Decision::Set {
        app_id: app.id.clone(),
        level: Level::Full,
    });
    let mut user = User::of(view);
    user.click("Apps")
        .click(&full)
        .sees("any command")
        .asked(&[]);
    user.press(&[Key::Enter]).asked(&[]);
    user.click(&full)
        .click("Allow full control")
        .asked(&[granted]);
}

#[test]
fn return_and_escape_deny() {
    for key in [Key::Enter, Key::Escape] {
        User::of_prompt(asking(|_| ()))
            .waits()
            .press(&[key])
            .asked(&answered(Answer::Deny));
    }
}

#[test]
fn what_cannot_be_given_cannot_be_chosen() {
    let mut user = User::of_prompt(asking(|prompt| prompt.keeps_up_to = Level::View));
    user.waits()
        .click("How long: Always")
        .click("Allow full control")
        .asked(&[]);
    user.click("Allow viewing").asked(&answered(Answer::Allow {
        level: Level::View,
        always: true,
    }));
    User::of_prompt(asking(|prompt| prompt.offers_up_to = Level::View))
        .waits()
        .click("Allow full control")
        .asked(&[]);
}

#[test]
fn a_start_is_asked_for_in_its_own_words() {
    User::of_prompt(asking(|prompt| prompt.is_start = true))
        .waits()
        .sees("Let Claude Code start Mousepad?")
        .click("Allow starting")
        .asked(&answered(Answer::Allow {
            level: Level::Full,
            always: false,
        }));
}

#[test]
fn one_click_grants_revokes_or_pauses() {
    let set = |app: &str, level| {
        [Action::Decide(Decision::Set {
            app_id: format!("/usr/bin/{app}"),
            level,
        })]
    };
    let mut user = User::of(with_apps());
    user.click("Apps")
        .sees("Agents can use 3 apps")
        .sees("any of your files")
        .sees("Codex: click in Terminal, refused");
    user.click("Calculator: View")
        .asked(&set("calculator", Level::View));
    user.click("Mousepad: Off")
        .asked(&set("mousepad", Level::None));
    user.click("Revoke").asked(&set("inkscape", Level::None));
    user.click("Ask again").asked(&set("terminal", Level::None));
    user.click("Pause all")
        .asked(&[Action::Decide(Decision::Pause(true))]);
}
