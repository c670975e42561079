use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use mcptend_store::Level;

use super::{AccessRequest, Gate, POLL, revoked};
use crate::backend::{Backend, Selection};
use crate::error::{Result, failed, refused};
use crate::model::{App, Identity, Window};

/// One call's leave to use one process. It can lapse at any moment, so it is checked before each step.
pub struct Permit<'a> {
    pub backend: &'a dyn Backend,
    pub pid: u32,
    gate: &'a Gate,
    request: AccessRequest<'a>,
    deadline: Instant,
}

impl<'a> Permit<'a> {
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

    /// It never asks the person.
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
            gate,
            request,
            deadline: Instant::now() + time,
        };
        permit.check().map(|()| permit)
    }

    pub fn app(&self) -> &Identity {
        self.request.app
    }

    /// For looking.
    pub fn check(&self) -> Result<()> {
        self.check_grant()?;
        match self.backend.identity(self.pid) {
            Some(now) if now == *self.app() => Ok(()),
            Some(_) => Err(refused!(
                "{} has become another program, which has no grant.",
                self.app().name
            )),
            None => Err(failed!("{} has quit.", self.app().name)),
        }
    }

    /// For acting. While a prompt is open nothing acts, so no input of ours can reach it or cover it.
    pub fn check_control(&self) -> Result<()> {
        self.check()?;
        if self.request.level < Level::Full {
            return Err(refused!("Viewing {} does not allow that.", self.app().name));
        }
        if self.gate.state().prompt().is_some() {
            return Err(refused!(
                "The user is being asked about a grant. Nothing acts until they answer; try again."
            ));
        }
        Ok(())
    }

    /// All but that the app still runs.
    pub fn check_grant(&self) -> Result<()> {
        self.check_consent()?;
        if self.request.is_cancelled.load(Relaxed) {
            Err(failed!("The call was cancelled."))
        } else if Instant::now() > self.deadline {
            Err(failed!("The call ran out of time."))
        } else {
            Ok(())
        }
    }

    /// Only that the person still allows it.
    pub fn check_consent(&self) -> Result<()> {
        let state = self.gate.state();
        state.require_unpaused()?;
        let is_granted =
            state.book.level(Some(self.request.agent), self.app()) >= self.request.level;
        if is_granted {
            Ok(())
        } else {
            Err(revoked(self.app()))
        }
    }

    /// A paste would carry another app's text into this one, where the agent can read it.
    pub fn check_paste(&self, selection: Selection) -> Result<()> {
        let Some(owner) = self.backend.selection_owner(selection)? else {
            return Ok(());
        };
        let may_view = |owner: Identity| {
            self.gate
                .state()
                .book
                .level(Some(self.request.agent), &owner)
                >= Level::View
        };
        if self.backend.identity(owner).is_some_and(may_view) {
            return Ok(());
        }
        Err(refused!(
            "That would paste what was copied in an app that has no grant. Use desktop_type."
        ))
    }

    pub fn sleep(&self, time: Duration) -> Result<()> {
        let end = Instant::now() + time;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            std::thread::sleep(left.min(POLL));
            self.check()?;
        }
        Ok(())
    }

    /// Whether the condition came to hold in time.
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

    /// Waits for a lock that another call may hold for long.
    pub fn take_turn<'m>(&self, mutex: &'m Mutex<()>) -> Result<MutexGuard<'m, ()>> {
        loop {
            match mutex.try_lock() {
                Ok(turn) => return Ok(turn),
                Err(TryLockError::Poisoned(turn)) => return Ok(turn.into_inner()),
                Err(TryLockError::WouldBlock) => self.sleep(POLL / 2)?,
            }
        }
    }

    /// As they are now, the front one first.
    pub fn windows(&self) -> Result<Vec<Window>> {
        let is_this = |app: &App| app.pid == self.pid && app.identity == *self.app();
        Ok(self
            .backend
            .apps(false)?
            .into_iter()
            .find(is_this)
            .map(|app| app.windows)
            .unwrap_or_default())
    }
}
