//! The one place that decides whether an agent may use an app, and that asks the person when nobody has said.

mod grant_store;
mod permit;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

pub use grant_store::{GrantStore, Term};
use mcptend_ipc::tools::PROMPT_LIMIT;
use mcptend_redact::Clean;
use mcptend_store::Level;
pub use permit::Permit;

use crate::error::{Result, failed, refused};
use crate::model::{Identity, Kind};
use crate::view::{Answer, Prompt};

/// After a prompt that got no answer, the same app is not asked about for this long.
const QUIET: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Agent {
    pub connection: u64,
    /// What the agent calls itself.
    pub name: Clean,
    pub pid: Option<u32>,
}

/// One call's wish to use an app.
pub struct AccessRequest<'a> {
    pub agent: &'a Agent,
    pub app: &'a Identity,
    pub level: Level,
    pub wish: &'static str,
    /// Whether the agent runs inside the app, where it could answer its own questions.
    pub is_host: bool,
    pub is_cancelled: &'a AtomicBool,
}

pub struct Gate {
    state: Mutex<State>,
    on_prompt: Box<dyn Fn() + Send + Sync>,
}

pub struct State {
    pub book: GrantStore,
    question: Option<Question>,
    prompts: u64,
    unanswered: HashMap<String, Instant>,
}

struct Question {
    prompt: Prompt,
    agent: Agent,
    app: Identity,
    level: Level,
}

impl Gate {
    pub fn new(book: GrantStore, on_prompt: impl Fn() + Send + Sync + 'static) -> Self {
        let state = State {
            book,
            question: None,
            prompts: 0,
            unanswered: HashMap::new(),
        };
        Self {
            state: Mutex::new(state),
            on_prompt: Box::new(on_prompt),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        crate::lock(&self.state)
    }

    /// Waits for the person where it must. Prompts come one at a time.
    pub fn admit(&self, request: &AccessRequest) -> Result<()> {
        let deadline = Instant::now() + PROMPT_LIMIT;
        let mut number = None;
        let verdict = loop {
            let mut state = self.state();
            state.book.mend();
            match state.verdict(request) {
                Some(verdict) => break verdict,
                None if request.is_cancelled.load(Relaxed) => {
                    break Err(failed!("The call was cancelled."));
                }
                None if Instant::now() >= deadline => break Err(unanswered(request.app)),
                None if state.question.is_some() => drop(state),
                // The prompt was answered, and what it gave is already gone.
                None if number.is_some() => break Err(revoked(request.app)),
                None => {
                    number = Some(state.ask(request));
                    drop(state);
                    (self.on_prompt)();
                }
            }
            std::thread::sleep(POLL);
        };
        if let Some(number) = number {
            self.state().answer(number, Answer::None);
            (self.on_prompt)();
        }
        verdict
    }
}

impl State {
    pub fn prompt(&self) -> Option<&Prompt> {
        self.question.as_ref().map(|question| &question.prompt)
    }

    pub fn require_unpaused(&self) -> Result<()> {
        if self.book.is_paused() {
            Err(refused!("The user has paused desktop control in mcptend."))
        } else {
            Ok(())
        }
    }

    /// An answer to a prompt that is no longer open counts for nothing.
    pub fn answer(&mut self, number: u64, answer: Answer) {
        let Some(Question {
            prompt,
            agent,
            app,
            level: asked,
        }) = self
            .question
            .take_if(|question| question.prompt.number == number)
        else {
            return;
        };
        match answer {
            Answer::Allow { level, always } => {
                let level = level.min(prompt.offers_up_to);
                self.book.allow(
                    &app,
                    level,
                    (level < asked).then_some(asked),
                    always,
                    Term::Connection(agent),
                );
            }
            // Someone who turns down an app that has no grant means all of it.
            Answer::Deny if self.book.level(Some(&agent), &app) == Level::None => {
                self.book.deny(&app, Level::View)
            }
            Answer::Deny => self.book.deny(&app, asked),
            Answer::None => drop(self.unanswered.insert(app.id, Instant::now())),
        }
    }

    /// `None` if the person has to be asked.
    fn verdict(&self, request: &AccessRequest) -> Option<Result<()>> {
        let AccessRequest {
            agent, app, level, ..
        } = *request;
        if let Err(error) = self
            .book
            .require_intact()
            .and_then(|()| self.require_unpaused())
        {
            return Some(Err(error));
        }
        Some(Err(match app.kind {
            Kind::Own => refused!("mcptend's own windows are never a target."),
            Kind::System => {
                refused!(
                    "{} is part of the desktop or asks for passwords, and is never a target.",
                    app.name
                )
            }
            _ if request.is_host && level == Level::Full => {
                refused!(
                    "The agent runs inside {}, so it can view that app but never control it.",
                    app.name
                )
            }
            _ if self.book.level(Some(agent), app) >= level => return Some(Ok(())),
            _ if self.book.is_denied(agent, app, level) => refused!(
                "The user has denied {} of {}. Only they can change that, in mcptend's Apps tab.",
                level.label(),
                app.name
            ),
            _ if self
                .unanswered
                .get(&app.id)
                .is_some_and(|since| since.elapsed() < QUIET) =>
            {
                unanswered(app)
            }
            _ => return None,
        }))
    }

    fn ask(&mut self, request: &AccessRequest) -> u64 {
        let AccessRequest {
            agent, app, level, ..
        } = *request;
        let warnings = [
            self.book
                .has_changed(agent, app)
                .then_some("This program has changed since you allowed it."),
            app.kind.warning().filter(|_| !request.is_host),
            request
                .is_host
                .then_some("The agent runs inside this app, so it cannot be given full control."),
            app.is_script
                .then_some("It is known by its script's path, which another program could claim."),
        ];
        self.prompts += 1;
        let prompt = Prompt {
            number: self.prompts,
            agent: agent.name.to_string(),
            app: app.name.to_string(),
            app_id: Clean::plain(&app.id).shortened(300).to_string(),
            wish: request.wish.into(),
            warnings: warnings.into_iter().flatten().map(String::from).collect(),
            keeps_up_to: [Level::Full, Level::View]
                .into_iter()
                .find(|&level| app.may_keep(level))
                .unwrap_or_default(),
            offers_up_to: if request.is_host {
                Level::View
            } else {
                Level::Full
            },
        };
        self.question = Some(Question {
            prompt,
            agent: agent.clone(),
            app: app.clone(),
            level,
        });
        self.prompts
    }
}

fn unanswered(app: &Identity) -> crate::error::Error {
    refused!(
        "The prompt for {} got no answer. The user can grant it in mcptend's Apps tab.",
        app.name
    )
}

fn revoked(app: &Identity) -> crate::error::Error {
    refused!("The grant for {} has been revoked.", app.name)
}
