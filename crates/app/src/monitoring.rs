//! Hosts the monitor.

use mcptend_checkup::{Request, USUAL_CAP};
use mcptend_model::Interval;
use mcptend_monitor::{Error, Monitor, Options};
use mcptend_status::LOCK_FILE;
use tokio::sync::oneshot;

use crate::event::Event;
use crate::resident::Resident;

impl Resident {
    pub fn restart_monitor(&mut self) {
        // Until the user has agreed, it only lists what it would start.
        let interval = (!self.view.memory.welcomed).then_some(Interval::Manual);
        let (own, events, earlier) = (self.own.clone(), self.events.clone(), self.monitor.take());
        self.monitor = Some(tokio::task::spawn_local(async move {
            if let Some(earlier) = earlier {
                earlier.abort();
                let _ = earlier.await;
            }
            if let Err(error) = host_monitor(
                own,
                Options {
                    interval,
                    cap: USUAL_CAP,
                    once: false,
                },
            )
            .await
            {
                let _ = events.send(Event::MonitorFailed(error));
            }
        }));
    }
}

/// While `mcptend watch` runs, this waits to take over from it.
async fn host_monitor(own: Request, options: Options) -> Result<(), Error> {
    loop {
        match Monitor::claim(own.clone(), options).await {
            Err(Error::AlreadyRunning(_)) => {
                let (lock, (sender, freed)) =
                    (own.store.empty_file(LOCK_FILE)?, oneshot::channel());
                std::thread::spawn(move || sender.send(lock.lock_shared().map(|()| drop(lock))));
                let _ = freed.await;
            }
            monitor => drop(monitor?.run(|_| ()).await),
        }
    }
}
