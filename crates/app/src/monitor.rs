//! Runs the monitor as a task of the resident. Its results arrive through the status file.

use mcptend_checkup::{Request, USUAL_CAP};
use mcptend_model::Interval;
use mcptend_monitor::{Error, Monitor, Options};
use mcptend_status::LOCK_FILE;
use mcptend_store::Store;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::event::{Event, Events};

#[derive(Default)]
pub(crate) struct MonitorTask(Option<JoinHandle<()>>);

impl MonitorTask {
    pub fn is_running(&self) -> bool {
        self.0.as_ref().is_some_and(|task| !task.is_finished())
    }

    /// An `interval` overrides the one in the settings.
    pub fn restart(&mut self, own: Request, interval: Option<Interval>, events: Events) {
        let options = Options {
            interval,
            cap: USUAL_CAP,
            once: false,
        };
        let earlier = self.0.take();
        self.0 = Some(tokio::task::spawn_local(async move {
            // The earlier task holds the monitor's lock until it has ended.
            if let Some(earlier) = earlier {
                earlier.abort();
                let _ = earlier.await;
            }
            if let Err(error) = keep_running(own, options).await {
                events.send(Event::MonitorFailed(error));
            }
        }));
    }
}

/// While `mcptend watch` runs, this waits to take over from it.
async fn keep_running(own: Request, options: Options) -> Result<(), Error> {
    loop {
        match Monitor::claim(own.clone(), options).await {
            Ok(monitor) => drop(monitor.run(|_| ()).await),
            Err(Error::AlreadyRunning(_)) => wait_for_the_lock(&own.store).await?,
            Err(error) => return Err(error),
        }
    }
}

/// Waiting for a lock blocks, so it takes a thread.
async fn wait_for_the_lock(store: &Store) -> Result<(), Error> {
    let lock = store.empty_file(LOCK_FILE)?;
    let (sender, freed) = oneshot::channel();
    std::thread::spawn(move || {
        let _ = lock.lock_shared();
        drop(lock);
        let _ = sender.send(());
    });
    let _ = freed.await;
    Ok(())
}
