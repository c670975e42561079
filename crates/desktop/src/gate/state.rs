//! The gate's rules: which requests are allowed, what the user is asked, and what an answer does.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use mcptend_model::Level;
use mcptend_model::desktop::{Answer, Prompt};
use mcptend_redact::Clean;

use super::grant_store::{GrantStore, Term};
use super::request::{AccessRequest, Agent};
use crate::error::{Error, Result, refused};
use crate::model::{Identity, Kind};

/// After a prompt that got no answer, the same app is not asked about for this long.
const QUIET_PERIOD: Duration = Duration::from_secs(60);

pub struct State {
    pub grants: GrantStore,
    open_prompt: Option<OpenPrompt>,
    /// Prompts are numbered from 1, so that an answer can say which one it is for.
    last_prompt_number: u64,
    /// When a prompt last got no answer, by the app's id.
    unanswered: HashMap<String, Instant>,
}

/// The prompt that the user sees, with the request that it is about.
struct OpenPrompt {
    prompt: Prompt,
    agent: Agent,
    app: Identity,
    requested: Level,
}

/// What becomes of a request that is not refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Allow,
    /// The user has to be asked.
    Ask,
}

impl State {
    pub(super) fn new(grants: GrantStore) -> Self {
        Self {
            grants,
            open_prompt: None,
            last_prompt_number: 0,
            unanswered: HashMap::new(),
        }
    }

    /// The prompt that is open, if one is.
    pub fn prompt(&self) -> Option<&Prompt> {
        self.open_prompt.as_ref().map(|open| &open.prompt)
    }

    pub fn require_unpaused(&self) -> Result<()> {
        if self.grants.is_paused() {
            return Err(refused!("The user has paused desktop control in mcptend."));
        }
        Ok(())
    }

    /// Judges a request. A refusal is an error.
    ///
    /// The order matters: no grant overrides the checks that come before it.
    pub(super) fn verdict(&self, request: &AccessRequest) -> Result<Verdict> {
        let AccessRequest {
            agent, app, level, ..
        } = *request;

        self.grants.require_intact()?;
        self.require_unpaused()?;
        require_grantable(request)?;
        if self.grants.level(Some(agent), app) >= level {
            return Ok(Verdict::Allow);
        }
        if self.grants.is_denied(agent, app, level) {
            return Err(refused!(
                "The user has denied {} of {}. Only they can change that, in mcptend's Apps tab.",
                level.label(),
                app.name
            ));
        }
        if self.is_in_quiet_period(app) {
            return Err(unanswered(app));
        }
        Ok(Verdict::Ask)
    }

    /// Opens a prompt for the request, and returns its number.
    pub(super) fn ask(&mut self, request: &AccessRequest) -> u64 {
        let AccessRequest { agent, app, .. } = *request;
        self.last_prompt_number += 1;
        let number = self.last_prompt_number;

        let keeps_up_to = [Level::Full, Level::View]
            .into_iter()
            .find(|&level| app.may_keep(level))
            // A start has no lower level.
            .filter(|&level| level == Level::Full || !app.is_start())
            .unwrap_or_default();
        let offers_up_to = if request.is_host {
            Level::View
        } else {
            Level::Full
        };
        let prompt = Prompt {
            number,
            agent: agent.name.to_string(),
            app: app.name.to_string(),
            app_id: Clean::plain(&app.id).shortened(300).to_string(),
            wish: request.verb.into(),
            is_start: app.is_start(),
            warnings: self.warnings(request),
            keeps_up_to,
            offers_up_to,
        };
        self.open_prompt = Some(OpenPrompt {
            prompt,
            agent: agent.clone(),
            app: app.clone(),
            requested: request.level,
        });
        number
    }

    /// Closes the prompt and records its answer. An answer to a prompt that is no longer open is
    /// ignored.
    pub fn answer(&mut self, number: u64, answer: Answer) {
        let Some(open) = self
            .open_prompt
            .take_if(|open| open.prompt.number == number)
        else {
            return;
        };
        match answer {
            Answer::Allow { level, always } => {
                let level = level.min(open.prompt.offers_up_to);
                // To allow less than was requested is to deny the rest.
                let denied = (level < open.requested).then_some(open.requested);
                let fallback = Term::Connection(open.agent);
                self.grants
                    .allow(&open.app, level, denied, always, fallback);
            }
            Answer::Deny => {
                // A user who turns down an app that has no grant means viewing too.
                let has_grant = self.grants.level(Some(&open.agent), &open.app) > Level::None;
                let denied = if has_grant {
                    open.requested
                } else {
                    Level::View
                };
                self.grants.deny(&open.app, denied);
            }
            Answer::None => {
                self.unanswered.insert(open.app.id, Instant::now());
            }
        }
    }

    fn is_in_quiet_period(&self, app: &Identity) -> bool {
        self.unanswered
            .get(&app.id)
            .is_some_and(|since| since.elapsed() < QUIET_PERIOD)
    }

    /// What the user should know before they answer.
    fn warnings(&self, request: &AccessRequest) -> Vec<String> {
        let app = request.app;
        if app.is_start() {
            let may_run_files = matches!(app.kind, Kind::Shell | Kind::Browser);
            let warning = "This app may run what is in a file that it opens.";
            return Vec::from_iter(may_run_files.then(|| warning.into()));
        }

        let mut warnings = Vec::new();
        if self.grants.has_changed(request.agent, app) {
            warnings.push("This program has changed since you allowed it.");
        }
        if request.is_host {
            warnings.push("The agent runs inside this app, so it cannot be given full control.");
        } else if let Some(warning) = app.kind.warning() {
            warnings.push(warning);
        }
        if app.is_script {
            warnings.push("It is known by its script's path, which another program could claim.");
        }
        warnings.into_iter().map(String::from).collect()
    }
}

/// Refuses what not even the user can grant.
fn require_grantable(request: &AccessRequest) -> Result<()> {
    let app = request.app;
    if app.kind == Kind::Own {
        return Err(refused!("mcptend's own windows are never a target."));
    }
    if app.kind == Kind::System {
        return Err(refused!(
            "{} is part of the desktop or asks for passwords, and is never a target.",
            app.name
        ));
    }
    if request.is_host && request.level == Level::Full {
        return Err(refused!(
            "The agent runs inside {}, so it can view that app but never control it.",
            app.name
        ));
    }
    Ok(())
}

pub(super) fn unanswered(app: &Identity) -> Error {
    refused!(
        "The prompt for {} got no answer. The user can grant it in mcptend's Apps tab.",
        app.name
    )
}
