//! What the panel shows and asks about updates.

use egui::Key;
use mcptend_model::{Settings, UpdateChecks};
use mcptend_ui::{Action, UpdateStage, View};

use crate::sample::changed;
use crate::{User, clean};

const PIPX: &str = "this copy came from pipx; to update it, run `pipx upgrade mcptend`";

pub fn updating(stage: UpdateStage, checks: UpdateChecks) -> View {
    changed(|view| (view.updates.stage, view.settings.updates) = (stage, checks))
}

pub fn available() -> View {
    updating(UpdateStage::Available(clean("1.2.0")), UpdateChecks::Daily)
}

pub fn managed(mut view: View) -> View {
    view.updates.advice = Some(clean(PIPX));
    view
}

fn saved(updates: UpdateChecks) -> [Action; 1] {
    [Action::Save(Settings {
        updates,
        ..Settings::default()
    })]
}

#[test]
fn the_user_is_asked_before_any_automatic_check_and_return_says_no() {
    let user = || User::of(updating(UpdateStage::Unchecked, UpdateChecks::Ask));
    user()
        .settle()
        .asked(&[])
        .click("Once a day")
        .asked(&saved(UpdateChecks::Daily));
    user()
        .settle()
        .press(&[Key::Enter])
        .asked(&saved(UpdateChecks::Off));
    user()
        .settle()
        .press(&[Key::Escape])
        .asked(&[])
        .misses("Check for updates?");
    User::of(updating(UpdateStage::Unchecked, UpdateChecks::Off)).misses("Check for updates?");
}

#[test]
fn a_check_is_asked_for_and_its_news_leads_to_the_installation() {
    let mut user = User::of(updating(UpdateStage::Unchecked, UpdateChecks::Off));
    user.click("Settings")
        .click("About")
        .click("Check now")
        .asked(&[Action::CheckForUpdate]);
    user.click("Check once a day")
        .asked(&saved(UpdateChecks::Daily));
    user.told(updating(UpdateStage::Checking, UpdateChecks::Daily))
        .click("Check now")
        .asked(&[]);
    user.click("Check once a day")
        .asked(&saved(UpdateChecks::Off));
    User::of(available())
        .settle()
        .click("mcptend 1.2.0 is out")
        .click("Install")
        .asked(&[Action::InstallUpdate]);
    User::of(available())
        .settle()
        .click("Later")
        .misses("1.2.0");
}

#[test]
fn a_copy_that_cannot_update_itself_says_what_to_do() {
    let no_feed = updating(
        UpdateStage::Impossible(clean("this build has no update feed")),
        UpdateChecks::Ask,
    );
    let mut user = User::of(no_feed.clone());
    user.misses("Check for updates?")
        .click("Settings")
        .click("About")
        .sees("no update feed")
        .misses("Check now");
    user.told(managed(no_feed)).sees("pipx upgrade");
    user.told(managed(available()))
        .sees("1.2.0 is out")
        .sees("pipx upgrade")
        .misses("Install and restart");
}
