//! Checks for updates and installs them. It sets no timer: a check that is due starts when the app wakes anyway.

use std::time::{Duration, SystemTime};

use mcptend_model::{Clean, UpdateChecks};
use mcptend_store::Store;
use mcptend_ui::{UpdateStage, Updates};
use mcptend_update::{Build, Channel, Error, Installation, Release};

use crate::event::{Event, Events, UpdateOutcome};

const AFTER_AN_ANSWER: Duration = Duration::from_hours(24);
/// At login the network may come up after us.
const AFTER_A_FAILURE: Duration = Duration::from_hours(1);

pub(crate) struct Updater {
    installation: Installation,
    events: Events,
    stage: UpdateStage,
    /// The newer release that the last check found.
    release: Option<Release>,
    /// When the last check began, by the clock, which runs on while the machine sleeps.
    asked_at: Option<SystemTime>,
    /// When the app's file was modified, as it was at the start.
    modified_at: Option<SystemTime>,
}

impl Updater {
    pub fn new(installation: Installation, events: Events) -> Self {
        let stage = match Channel::built_in() {
            Ok(_) => UpdateStage::Unchecked,
            Err(error) => UpdateStage::Impossible(Clean::plain(&error.to_string())),
        };
        Self {
            modified_at: modified_at(&installation),
            installation,
            events,
            stage,
            release: None,
            asked_at: None,
        }
    }

    /// What the windows show of it.
    pub fn view(&self) -> Updates {
        let manager = self.installation.manager();
        Updates {
            version: Clean::plain(&Build::current().version.to_string()),
            stage: self.stage.clone(),
            // A manager prints as the advice to update through it.
            advice: manager.map(|manager| Clean::plain(&manager.to_string())),
        }
    }

    pub fn stage(&self) -> &UpdateStage {
        &self.stage
    }

    /// Whether `mcptend update` or a package manager has put another app in this one's place.
    pub fn is_app_replaced(&self) -> bool {
        let now = modified_at(&self.installation);
        now.is_some() && now != self.modified_at
    }

    pub fn check_if_due(&mut self, checks: UpdateChecks) {
        let waited = self.asked_at.and_then(|at| at.elapsed().ok());
        if is_due(checks, &self.stage, waited) {
            self.check();
        }
    }

    pub fn check(&mut self) {
        self.asked_at = Some(SystemTime::now());
        self.begin(UpdateStage::Checking, async {
            let newer = Channel::built_in()?.check(&Build::current()).await?;
            Ok(UpdateOutcome::Checked(newer.map(Box::new)))
        });
    }

    pub fn install(&mut self, store: Store) {
        let Some(release) = self.release.clone() else {
            return;
        };
        let installation = self.installation.clone();
        self.begin(UpdateStage::Installing(version(&release)), async move {
            release.install(&installation, &store).await?;
            Ok(UpdateOutcome::Installed)
        });
    }

    pub fn finish(&mut self, outcome: Result<UpdateOutcome, Error>) {
        match outcome {
            Ok(UpdateOutcome::Checked(Some(release))) => {
                self.stage = UpdateStage::Available(version(&release));
                self.release = Some(*release);
            }
            Ok(UpdateOutcome::Checked(None)) => {
                self.stage = UpdateStage::Newest;
                self.release = None;
            }
            Ok(UpdateOutcome::Installed) => self.events.send(Event::Restart),
            Err(error) => self.stage = UpdateStage::Failed(Clean::plain(&error.to_string())),
        }
    }

    /// Starts `work`, unless other work is under way. Its outcome comes back as an event, for [`Self::finish`].
    fn begin(
        &mut self,
        stage: UpdateStage,
        work: impl Future<Output = Result<UpdateOutcome, Error>> + 'static,
    ) {
        if self.stage.is_busy() {
            return;
        }
        self.stage = stage;
        let events = self.events.clone();
        tokio::task::spawn_local(async move { events.send(Event::Update(work.await)) });
    }
}

fn modified_at(installation: &Installation) -> Option<SystemTime> {
    installation.app().metadata().ok()?.modified().ok()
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
    use UpdateStage::{Failed, Impossible, Installing, Newest, Unchecked};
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
