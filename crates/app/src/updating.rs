//! Checks for updates and installs them. It sets no timer: a check that is due starts when the app wakes anyway.

use std::time::{Duration, SystemTime};

use mcptend_model::UpdateChecks;
use mcptend_redact::Clean;
use mcptend_ui::{UpdateStage, Updates};
use mcptend_update::{Build, Channel, Error, Release};

use crate::event::Event;
use crate::resident::Resident;

const AFTER_AN_ANSWER: Duration = Duration::from_hours(24);
/// At login the network may come up after us.
const AFTER_A_FAILURE: Duration = Duration::from_hours(1);

#[derive(Default)]
pub(crate) struct Updater {
    release: Option<Release>,
    /// By the clock, which runs on while the machine sleeps.
    asked_at: Option<SystemTime>,
    /// Of the app's file, as it was at the start.
    modified_at: Option<SystemTime>,
}

pub(crate) enum Outcome {
    Checked(Option<Box<Release>>),
    Installed,
}

impl Resident {
    pub fn prepare_updates(&mut self) {
        let why_not = Channel::built_in()
            .err()
            .map(|error| Clean::plain(&error.to_string()));
        self.view.updates = Updates {
            version: Clean::plain(&Build::current().version.to_string()),
            stage: why_not.map_or(UpdateStage::Unchecked, UpdateStage::Impossible),
            advice: self
                .installation
                .manager()
                .map(|manager| Clean::plain(&manager.to_string())),
        };
        self.updater.modified_at = self.modified_at();
    }

    /// Whether `mcptend update` or a package manager has put another app in this one's place.
    pub fn is_replaced(&self) -> bool {
        self.modified_at()
            .is_some_and(|now| Some(now) != self.updater.modified_at)
    }

    pub fn check_for_update_if_due(&mut self) {
        let waited = self.updater.asked_at.and_then(|at| at.elapsed().ok());
        if is_due(self.view.settings.updates, &self.view.updates.stage, waited) {
            self.check_for_update();
        }
    }

    pub fn check_for_update(&mut self) {
        self.updater.asked_at = Some(SystemTime::now());
        self.begin(UpdateStage::Checking, async {
            Ok(Outcome::Checked(
                Channel::built_in()?
                    .check(&Build::current())
                    .await?
                    .map(Box::new),
            ))
        });
    }

    pub fn install_update(&mut self) {
        let Some(release) = self.updater.release.clone() else {
            return;
        };
        let (installation, store) = (self.installation.clone(), self.own.store.clone());
        self.begin(UpdateStage::Installing(version(&release)), async move {
            release
                .install(&installation, &store)
                .await
                .map(|()| Outcome::Installed)
        });
    }

    pub fn follow_update(&mut self, outcome: Result<Outcome, Error>) {
        match outcome {
            Ok(Outcome::Checked(release)) => {
                self.updater.release = release.map(|release| *release);
                let newer = self.updater.release.as_ref().map(version);
                self.view.updates.stage = newer.map_or(UpdateStage::Newest, UpdateStage::Available);
            }
            Ok(Outcome::Installed) => drop(self.events.send(Event::Restart)),
            Err(error) => {
                self.view.updates.stage = UpdateStage::Failed(Clean::plain(&error.to_string()))
            }
        }
    }

    fn begin(
        &mut self,
        stage: UpdateStage,
        work: impl Future<Output = Result<Outcome, Error>> + 'static,
    ) {
        if !self.view.updates.stage.is_busy() {
            self.view.updates.stage = stage;
            let events = self.events.clone();
            tokio::task::spawn_local(async move { events.send(Event::Update(work.await)).is_ok() });
        }
    }

    fn modified_at(&self) -> Option<SystemTime> {
        self.installation
            .app()
            .metadata()
            .and_then(|file| file.modified())
            .ok()
    }
}

fn version(release: &Release) -> Clean {
    Clean::plain(&release.version().to_string())
}

/// `waited` is the time since the last check, if there was one.
fn is_due(checks: UpdateChecks, stage: &UpdateStage, waited: Option<Duration>) -> bool {
    let pause = match stage {
        UpdateStage::Impossible(_) | UpdateStage::Checking | UpdateStage::Installing(_) => {
            return false;
        }
        UpdateStage::Failed(_) => AFTER_A_FAILURE,
        UpdateStage::Unchecked | UpdateStage::Newest | UpdateStage::Available(_) => AFTER_AN_ANSWER,
    };
    checks == UpdateChecks::Daily && waited.is_none_or(|waited| waited >= pause)
}

#[test]
fn a_check_starts_by_itself_only_once_the_user_has_agreed_and_then_daily() {
    use UpdateChecks::{Ask, Daily, Off};
    use UpdateStage::*;
    for (checks, stage, hours, expected) in [
        (Ask, Unchecked, None, false),
        (Off, Unchecked, None, false),
        (Daily, Unchecked, None, true),
        (Daily, Impossible(Clean::default()), None, false),
        (Daily, Newest, Some(23), false),
        (Daily, Newest, Some(24), true),
        (Daily, Failed(Clean::default()), Some(0), false),
        (Daily, Failed(Clean::default()), Some(1), true),
        (Daily, Installing(Clean::default()), Some(99), false),
    ] {
        assert_eq!(
            is_due(checks, &stage, hours.map(Duration::from_hours)),
            expected,
            "{checks:?} {stage:?} {hours:?}"
        );
    }
}
