//! Keeps the view up to date, and the icon and the windows with it. It sleeps until something happens.

use std::time::{Duration, Instant};

use mcptend_checkup::Request;
use mcptend_desktop::Broker;
use mcptend_desktop::view::{Answer, Decision};
use mcptend_model::Status;
use mcptend_monitor::Watcher;
use mcptend_monitor::settings;
use mcptend_redact::Clean;
use mcptend_status::Snapshot;
use mcptend_store::Stored;
use mcptend_ui::{Memory, Subject, View, Widget};
use mcptend_update::{Installation, Start};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::desk::{Current, Desktop};
use crate::event::{Event, Events};
use crate::granting::start_broker;
use crate::icon::Badge;
use crate::repairing::Repairing;
use crate::single::{KNOCK, claim};
use crate::updating::Updater;
use crate::windows::{Kind, Opening, Windows};

/// A click on the icon takes the focus from the panel, which closes it. That click must not open it again.
const SAME_CLICK: Duration = Duration::from_millis(250);
/// How often the Apps tab looks for apps that have started or quit.
const APPS_INTERVAL: Duration = Duration::from_secs(2);

pub(crate) struct Resident {
    pub own: Request,
    pub installation: Installation,
    pub view: View,
    /// What the panel last turned to.
    pub subject: Subject,
    pub updater: Updater,
    pub events: Events,
    pub windows: Windows,
    pub repairing: Option<Repairing>,
    pub clipboard: Option<arboard::Clipboard>,
    pub broker: Result<Broker, Clean>,
    desktop: Current,
    pub monitor: Option<JoinHandle<()>>,
    watcher: Watcher,
    last_knock: String,
    shown: Option<(Badge, String)>,
    pub left_at: Option<Instant>,
    /// Without a tray, only a window shows that the app has started.
    owes_a_window: bool,
}

pub(crate) async fn run(own: Request, start: Start) -> anyhow::Result<()> {
    let store = &own.store;
    if !claim(store, start)? {
        println!("mcptend-app is already running.");
        return Ok(());
    }
    let installation = Installation::current()?;
    let (events, mut inbox) = mpsc::unbounded_channel();
    // It holds nothing that takes more than a few clicks to restore.
    let memory = match store.load::<Memory>() {
        Err(error @ mcptend_store::Error::Damaged(..)) => events
            .send(Event::Notice(error.to_string()))
            .map(|()| Memory::default())?,
        memory => memory?,
    };
    let mut resident = Resident {
        view: View {
            memory,
            ..View::default()
        },
        desktop: Current::join(events.clone()).await,
        broker: start_broker(store, events.clone()),
        last_knock: std::fs::read_to_string(store.path(KNOCK)).unwrap_or_default(),
        events,
        windows: Windows::of(installation.app()),
        installation,
        subject: Subject::default(),
        updater: Updater::default(),
        repairing: None,
        clipboard: None,
        monitor: None,
        watcher: Watcher::default(),
        shown: None,
        left_at: None,
        owes_a_window: start == Start::InFront,
        own,
    };
    resident.start(start);
    let mut interruption = std::pin::pin!(mcptend_probe::interruption());
    let restarts = loop {
        resident.check_for_update_if_due();
        resident.show().await;
        tokio::select! {
            _ = &mut interruption => break false,
            () = resident.watcher.changes.notified() => resident.read_files(),
            () = tokio::time::sleep(APPS_INTERVAL), if resident.shows_apps() => resident.list_apps(),
            Some(event) = inbox.recv() => match event {
                Event::Quit => break false,
                Event::Restart => break true,
                event => resident.take(event),
            },
        }
    };
    mcptend_probe::stop_all().await;
    if restarts {
        resident
            .installation
            .start_app(Start::AsSuccessor, &resident.own.store, [])?;
    }
    Ok(())
}

impl Resident {
    fn start(&mut self, start: Start) {
        self.prepare_updates();
        self.view.desk.is_composited = self.desktop.is_composited();
        self.desktop.hold_shortcut(self.view.settings.shortcut);
        self.read_files();
        self.follow_broker();
        for widget in Widget::ALL {
            if self
                .view
                .memory
                .widgets
                .get(&widget)
                .is_some_and(|placing| placing.shown)
            {
                self.windows.open(
                    Kind::Widget(widget),
                    Opening::default(),
                    &self.view,
                    &self.events,
                );
            }
        }
        if !self.view.memory.welcomed || start == Start::AsSuccessor {
            self.open_panel(Opening::default());
        }
    }

    /// The status comes from its file, so it makes no difference whether this monitor wrote it or `mcptend watch`.
    fn read_files(&mut self) {
        let (host, store) = (&self.own.host, &self.own.store);
        let _ = self.watcher.follow(
            [
                settings::path(host),
                store.path(Status::FILE),
                store.path(KNOCK),
            ]
            .into(),
            &host.home,
        );
        self.view.status = Snapshot::load_or_explain(store).status;
        // The monitor tells of a mistake in the settings.
        let settings = settings::load(host).unwrap_or_else(|_| self.view.settings.clone());
        if settings.shortcut != self.view.settings.shortcut {
            self.desktop.hold_shortcut(settings.shortcut);
        }
        self.view.settings = settings;
        let knock = std::fs::read_to_string(store.path(KNOCK)).unwrap_or_default();
        if std::mem::replace(&mut self.last_knock, knock) != self.last_knock {
            self.open_panel(Opening::default());
        }
        if self.monitor.as_ref().is_none_or(JoinHandle::is_finished) {
            self.restart_monitor();
        }
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Toggled(_) if self.windows.is_open(Kind::Panel) => {
                self.windows.close(Kind::Panel)
            }
            Event::Toggled(Some(_)) if self.left_at.is_some_and(|at| at.elapsed() < SAME_CLICK) => {
            }
            Event::Toggled(anchor) => self.open_panel(Opening {
                anchor,
                ..Opening::default()
            }),
            Event::Opened(opening) => self.open_panel(opening),
            Event::NoTray if std::mem::take(&mut self.owes_a_window) => {
                self.open_panel(Opening::default())
            }
            Event::Theme { is_dark } => self.view.desk.is_dark = is_dark,
            Event::Motion { is_reduced } => self.view.desk.reduces_motion = is_reduced,
            Event::Shortcut { is_held } => self.view.desk.has_shortcut = is_held,
            Event::Update(outcome) => self.follow_update(outcome),
            Event::Acted(kind, action) => {
                if let Err(error) = self.act(kind, action) {
                    self.view.notice = Some(Clean::plain(&format!("{error:#}")));
                }
            }
            Event::Closed(Kind::Panel) if !self.windows.is_open(Kind::Panel) => {
                // A question that nobody can answer is answered with no.
                self.repairing = None;
                (self.view.repair, self.view.comparison, self.view.notice) = (None, None, None);
                mcptend_probe::release_memory();
            }
            Event::Closed(Kind::Prompt(prompt)) => self.decide(Decision::Answer {
                prompt,
                answer: Answer::None,
            }),
            Event::Broker => self.follow_broker(),
            Event::Apps(overview) if !self.shows_apps() => self.view.overview = overview,
            Event::Repair(progress) => self.follow_repair(progress),
            Event::Notice(notice) => self.view.notice = Some(Clean::plain(&notice)),
            Event::MonitorFailed(error) => {
                self.view.status.notices =
                    vec![Clean::plain(&format!("Nothing is being checked. {error}"))]
            }
            Event::NoTray | Event::Apps(_) | Event::Closed(_) | Event::Quit | Event::Restart => {}
        }
    }

    pub fn open_panel(&mut self, opening: Opening) {
        // The panel would be a process of the new program, which need not understand this one.
        if self.is_replaced() {
            return drop(self.events.send(Event::Restart));
        }
        self.view.desk.is_composited = self.desktop.is_composited();
        self.list_apps_ahead();
        self.windows
            .open(Kind::Panel, opening, &self.view, &self.events);
    }

    async fn show(&mut self) {
        self.windows.tell(&self.view);
        let status = &self.view.status;
        let badge = match Badge::from(status.worst()) {
            Badge::None if !status.notices.is_empty() => Badge::Ring,
            badge => badge,
        };
        let wanted = if self.view.broker.is_acting {
            (Badge::Dot, "An agent is using an app".into())
        } else {
            (badge, status.tally())
        };
        if self.shown.replace(wanted.clone()).as_ref() != Some(&wanted) {
            self.desktop.show(wanted.0, wanted.1).await;
        }
    }
}
