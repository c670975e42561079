//! What the broker's host, its connections and their calls all share.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use mcptend_model::Level;
use mcptend_store::Store;

use crate::backend::{self, Backend};
use crate::error::{Error, Result};
use crate::gate::{Gate, GrantStore};
use crate::log::Log;

pub struct Context {
    pub gate: Gate,
    pub log: Log,
    /// How many calls are using an app, or just have.
    pub active_calls: AtomicUsize,
    /// Tells the host that there is something new to show.
    pub on_change: Arc<dyn Fn() + Send + Sync>,
    /// An error if this desktop cannot be used. Grants can be listed and revoked even then.
    backend: Result<Box<dyn Backend>>,
}

impl Context {
    pub fn new(store: Store, on_change: Arc<dyn Fn() + Send + Sync>) -> Self {
        let on_prompt = Arc::clone(&on_change);
        Self {
            gate: Gate::new(GrantStore::open(store.clone()), move || on_prompt()),
            log: Log::open(store),
            active_calls: AtomicUsize::new(0),
            on_change,
            backend: backend::current(),
        }
    }

    pub fn backend(&self) -> Result<&dyn Backend> {
        self.backend.as_deref().map_err(Clone::clone)
    }

    /// Ends the grants of the app with this name or id, or of all apps, and returns the apps' names.
    /// It fails if the grants' file cannot be read or saved.
    pub fn revoke(&self, app: Option<&str>) -> Result<Vec<String>> {
        let mut state = self.gate.state();
        let names = state.grants.revoke(app);
        let problem = state.grants.problem();
        drop(state);

        self.grants_changed();
        match problem {
            Some(problem) => Err(Error::Failed(problem)),
            None => Ok(names),
        }
    }

    /// Has the back end let go of the apps that no agent may use any more, and tells the host.
    /// The caller must not hold the gate's lock.
    pub fn grants_changed(&self) {
        if let Ok(backend) = self.backend() {
            backend.release(&|pid| self.is_granted_to_any_agent(backend, pid));
        }
        (self.on_change)();
    }

    fn is_granted_to_any_agent(&self, backend: &dyn Backend, pid: u32) -> bool {
        let state = self.gate.state();
        if state.grants.is_paused() {
            return false;
        }
        backend
            .identity(pid)
            .is_some_and(|app| state.grants.level(None, &app) > Level::None)
    }
}
