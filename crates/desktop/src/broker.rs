//! The broker as its host sees it.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mcptend_redact::Clean;
use mcptend_store::{Level, Store};

use crate::backend::{self, Backend};
use crate::error::Result;
use crate::gate::{Gate, GrantStore, Term};
use crate::log::Log;
use crate::model::App;
use crate::view::{AppRow, Decision, Overview, Status};

const ACTIVITY_SHOWN: usize = 30;

/// It serves agents from threads of its own, until the program ends.
#[derive(Clone)]
pub struct Broker(pub(crate) Arc<Parts>);

pub(crate) struct Parts {
    pub gate: Gate,
    pub log: Log,
    /// How many calls are using an app, or just have.
    pub acting: AtomicUsize,
    pub on_change: Arc<dyn Fn() + Send + Sync>,
    backend: Result<Box<dyn Backend>>,
}

impl Broker {
    /// Listens in mcptend's state folder. `on_change` is called from any thread when there is something new to show.
    pub fn start(folder: &Path, on_change: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let listener = {
            let _context = runtime.enter();
            mcptend_ipc::Listener::bind(folder)?
        };
        let (store, on_change) = (Store::at(folder.into()), Arc::new(on_change));
        let on_prompt = Arc::clone(&on_change);
        let parts = Arc::new(Parts {
            gate: Gate::new(GrantStore::open(store.clone()), move || on_prompt()),
            log: Log::open(store),
            acting: AtomicUsize::new(0),
            on_change,
            backend: backend::current(),
        });
        let served = crate::serve::listen(listener, Arc::clone(&parts));
        std::thread::Builder::new()
            .name("broker".into())
            .spawn(move || runtime.block_on(served))?;
        Ok(Self(parts))
    }

    pub fn status(&self) -> Status {
        let (state, is_acting) = (self.0.gate.state(), self.0.acting.load(Relaxed) > 0);
        Status {
            is_paused: state.book.is_paused(),
            is_acting,
            prompt: state.prompt().cloned(),
        }
    }

    /// It asks the display which apps run, but never waits for an app.
    pub fn overview(&self) -> Overview {
        let running = self.0.grantable_apps();
        let state = self.0.gate.state();
        let listing = state.book.listing(None);
        let row = |id: &str, name: &str, app: Option<&App>| {
            let grants = || listing.grants.iter().filter(|grant| grant.id == id);
            let highest = grants().rev().max_by_key(|grant| grant.level);
            let stored = highest.map(|grant| grant.level).unwrap_or_default();
            AppRow {
                id: id.into(),
                name: Clean::plain(name).to_string(),
                is_running: app.is_some(),
                level: app.map_or(stored, |app| state.book.level(None, &app.identity)),
                term: highest.map(|grant| grant.term.clone()).unwrap_or_default(),
                is_denied: grants().any(|grant| grant.denied == Some(Level::View)),
                warning: app
                    .and_then(|app| app.identity.kind.warning())
                    .map(String::from),
            }
        };
        let of_running = running
            .iter()
            .flatten()
            .map(|app| row(&app.identity.id, &app.identity.name, Some(app)));
        let mut apps: Vec<_> = of_running
            .chain(listing.grants.iter().map(|it| row(&it.id, &it.name, None)))
            .collect();
        apps.sort_by_cached_key(|app| (app.name.to_lowercase(), app.id.clone()));
        apps.dedup_by(|later, earlier| later.id == earlier.id);
        Overview {
            problem: state
                .book
                .problem()
                .or_else(|| running.as_ref().err().map(ToString::to_string)),
            apps,
            activity: self
                .0
                .log
                .calls()
                .into_iter()
                .rev()
                .take(ACTIVITY_SHOWN)
                .collect(),
        }
    }

    pub fn decide(&self, decision: Decision) {
        match decision {
            Decision::Answer { prompt, answer } => self.0.gate.state().answer(prompt, answer),
            Decision::Pause(paused) => self.0.gate.state().book.pause(paused),
            Decision::Set {
                app_id,
                level: Level::None,
            } => self.0.gate.state().book.forget(&app_id),
            // Only a running app has an identity to grant to.
            Decision::Set { app_id, level } => {
                if let Some(app) = self
                    .0
                    .grantable_apps()
                    .into_iter()
                    .flatten()
                    .find(|app| app.identity.id == app_id)
                {
                    let book = &mut self.0.gate.state().book;
                    book.forget(&app_id);
                    book.allow(&app.identity, level, None, true, Term::Run);
                }
            }
        }
        self.0.grants_changed();
    }
}

impl Parts {
    pub fn backend(&self) -> Result<&dyn Backend> {
        self.backend.as_deref().map_err(Clone::clone)
    }

    pub fn revoke(&self, app: Option<&str>) -> Result<Vec<String>> {
        let mut state = self.gate.state();
        let (names, problem) = (state.book.revoke(app), state.book.problem());
        drop(state);
        self.grants_changed();
        problem.map_or(Ok(names), |problem| {
            Err(crate::error::Error::Failed(problem))
        })
    }

    pub fn grants_changed(&self) {
        if let Ok(backend) = self.backend() {
            backend.release(&|pid| {
                let book = &self.gate.state().book;
                !book.is_paused()
                    && backend
                        .identity(pid)
                        .is_some_and(|app| book.level(None, &app) > Level::None)
            });
        }
        (self.on_change)();
    }

    fn grantable_apps(&self) -> Result<Vec<App>> {
        Ok(self
            .backend()?
            .apps(false)?
            .into_iter()
            .filter(|app| app.identity.kind.is_grantable())
            .collect())
    }
}
