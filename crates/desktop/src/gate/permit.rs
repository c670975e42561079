//! The proof that the gate has admitted a call, which back ends require and keep checking.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use mcptend_model::Level;

use super::admission::{Gate, POLL, cancelled, revoked};
use super::request::AccessRequest;
use crate::backend::{Backend, Selection};
use crate::error::{Error, Result, failed, refused};
use crate::model::{Identity, Window};

/// One call's permission to use one process.
///
/// It can lapse at any moment, so it is checked before each step. Each check includes those above
/// it in this table:
///
/// | Check | Also requires that |
/// |---|---|
/// | [`check_consent`](Self::check_consent) | control is not paused, and the grant stands |
/// | [`check_grant`](Self::check_grant) | the call is not cancelled or out of time |
/// | [`check`](Self::check) | the process is still the same program |
/// | [`check_control`](Self::check_control) | the call has full control, and no prompt is open |
///
/// A permit and its [`Backend`] name each other on purpose: the back end does nothing without a
/// permit, and the permit asks the back end anew at each check who the process is.
pub struct Permit<'a> {
    pub backend: &'a dyn Backend,
    pub pid: u32,
    /// When the call was admitted.
    pub began: Instant,
    gate: &'a Gate,
    request: AccessRequest<'a>,
    time: Duration,
}

impl<'a> Permit<'a> {
    /// Asks the user if it must. `time` is how long the call may take after that.
    pub fn obtain(
        gate: &'a Gate,
        backend: &'a dyn Backend,
        pid: u32,
        request: AccessRequest<'a>,
        time: Duration,
    ) -> Result<Self> {
        gate.admit(&request)?;
        Self::already_given(gate, backend, pid, request, time)
    }

    /// Succeeds only on a grant that exists already, and never asks the user.
    pub fn already_given(
        gate: &'a Gate,
        backend: &'a dyn Backend,
        pid: u32,
        request: AccessRequest<'a>,
        time: Duration,
    ) -> Result<Self> {
        let permit = Self {
            backend,
            pid,
            began: Instant::now(),
            gate,
            request,
            time,
        };
        permit.check()?;
        Ok(permit)
    }

    pub fn app(&self) -> &Identity {
        self.request.app
    }

    /// Whether the call may act on the app, and not only look at it.
    pub fn is_for_control(&self) -> bool {
        self.request.level >= Level::Full
    }

    /// The check before looking at the app.
    pub fn check(&self) -> Result<()> {
        self.check_grant()?;
        match self.backend.identity(self.pid) {
            Some(current) if current == *self.app() => Ok(()),
            Some(_) => Err(refused!(
                "{} has become another program, which has no grant.",
                self.app().name
            )),
            None => Err(failed!("{} has quit.", self.app().name)),
        }
    }

    /// The check before acting on the app. Nothing acts while a prompt is open, so that no input of
    /// ours can reach the prompt or cover it.
    pub fn check_control(&self) -> Result<()> {
        self.check()?;
        if !self.is_for_control() {
            return Err(refused!("Viewing {} does not allow that.", self.app().name));
        }
        if self.gate.state().prompt().is_some() {
            return Err(prompt_is_open());
        }
        Ok(())
    }

    /// Like [`check`](Self::check), but does not ask whether the app still runs.
    pub fn check_grant(&self) -> Result<()> {
        self.check_consent()?;
        if self.request.is_cancelled.load(Relaxed) {
            return Err(cancelled());
        }
        if self.began.elapsed() > self.time {
            return Err(failed!("The call ran out of time."));
        }
        Ok(())
    }

    /// Checks only that the user still allows the call.
    pub fn check_consent(&self) -> Result<()> {
        let state = self.gate.state();
        state.require_unpaused()?;
        let granted = state.grants.level(Some(self.request.agent), self.app());
        if granted < self.request.level {
            return Err(revoked(self.app()));
        }
        Ok(())
    }

    /// Refuses unless the agent may view the app that owns the selection. A paste would carry that
    /// app's text into this one, where the agent can read it.
    pub fn check_paste(&self, selection: Selection) -> Result<()> {
        let Some(owner_pid) = self.backend.selection_owner(selection)? else {
            return Ok(());
        };
        let owner = self.backend.identity(owner_pid);
        if owner.is_some_and(|owner| self.may_view(&owner)) {
            return Ok(());
        }
        Err(refused!(
            "That would paste what was copied in an app that has no grant. Use desktop_type."
        ))
    }

    fn may_view(&self, app: &Identity) -> bool {
        let state = self.gate.state();
        state.grants.level(Some(self.request.agent), app) >= Level::View
    }

    /// Sleeps, and fails as soon as the permit lapses.
    pub fn sleep(&self, time: Duration) -> Result<()> {
        let end = Instant::now() + time;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            std::thread::sleep(left.min(POLL));
            self.check()?;
        }
        Ok(())
    }

    /// Polls the condition, and returns whether it came to hold in time.
    pub fn wait(
        &self,
        time: Duration,
        mut condition: impl FnMut() -> Result<bool>,
    ) -> Result<bool> {
        let end = Instant::now() + time;
        while !condition()? {
            if Instant::now() > end {
                return Ok(false);
            }
            self.sleep(POLL / 2)?;
        }
        Ok(true)
    }

    /// Waits for a lock that another call may hold for long, and fails if the permit lapses first.
    pub fn take_turn<'m>(&self, mutex: &'m Mutex<()>) -> Result<MutexGuard<'m, ()>> {
        loop {
            match mutex.try_lock() {
                Ok(turn) => return Ok(turn),
                Err(TryLockError::Poisoned(turn)) => return Ok(turn.into_inner()),
                Err(TryLockError::WouldBlock) => self.sleep(POLL / 2)?,
            }
        }
    }

    /// The app's windows as they are now, the front one first.
    pub fn windows(&self) -> Result<Vec<Window>> {
        let apps = self.backend.apps(false)?;
        let own = apps
            .into_iter()
            .find(|app| app.pid == self.pid && app.identity == *self.app());
        Ok(own.map(|app| app.windows).unwrap_or_default())
    }
}

pub(super) fn prompt_is_open() -> Error {
    refused!("The user is being asked about a grant. Nothing acts until they answer; try again.")
}
