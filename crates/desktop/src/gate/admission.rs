//! Holds a call until there is a verdict on it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use mcptend_ipc::tools::PROMPT_LIMIT;
use mcptend_model::desktop::Answer;

use super::grant_store::GrantStore;
use super::request::AccessRequest;
use super::state::{State, Verdict, unanswered};
use crate::error::{Error, Result, failed, refused};
use crate::locks::lock;
use crate::model::Identity;

/// How often a call that waits looks at the gate's state again.
pub(super) const POLL: Duration = Duration::from_millis(20);

/// The state that all calls share, behind one lock.
pub struct Gate {
    state: Mutex<State>,
    /// Called when a prompt opens or closes, and never with the lock held.
    on_prompt: Box<dyn Fn() + Send + Sync>,
}

impl Gate {
    pub fn new(grants: GrantStore, on_prompt: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            state: Mutex::new(State::new(grants)),
            on_prompt: Box::new(on_prompt),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Succeeds if the request is allowed. It blocks while the user is being asked.
    pub fn admit(&self, request: &AccessRequest) -> Result<()> {
        let mut own_prompt = None;
        let result = self.wait_for_verdict(request, &mut own_prompt);
        if let Some(number) = own_prompt {
            // Closes the prompt if it is still open, as it is after a timeout or a cancellation.
            self.state().answer(number, Answer::None);
            (self.on_prompt)();
        }
        result
    }

    /// If this opens a prompt, it puts the prompt's number in `own_prompt`.
    fn wait_for_verdict(
        &self,
        request: &AccessRequest,
        own_prompt: &mut Option<u64>,
    ) -> Result<()> {
        let deadline = Instant::now() + PROMPT_LIMIT;
        loop {
            let mut state = self.state();
            state.grants.reload_if_damaged();
            if state.verdict(request)? == Verdict::Allow {
                return Ok(());
            }
            if request.is_cancelled.load(Relaxed) {
                return Err(cancelled());
            }
            if Instant::now() >= deadline {
                return Err(unanswered(request.app));
            }

            if state.prompt().is_some() {
                // Prompts come one at a time. Wait for this one, whichever call has opened it.
                drop(state);
            } else if own_prompt.is_some() {
                // The prompt was answered, and what it gave is already gone.
                return Err(revoked(request.app));
            } else {
                *own_prompt = Some(state.ask(request));
                drop(state);
                (self.on_prompt)();
            }
            std::thread::sleep(POLL);
        }
    }
}

pub(super) fn cancelled() -> Error {
    failed!("The call was cancelled.")
}

pub(super) fn revoked(app: &Identity) -> Error {
    refused!("The grant for {} has been revoked.", app.name)
}
