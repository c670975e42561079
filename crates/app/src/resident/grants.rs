//! Hosts the desktop broker: its prompt is a window, and the person's decisions come only from the app's own windows.

use mcptend_desktop::Broker;
use mcptend_model::Clean;
use mcptend_model::desktop::Decision;
use mcptend_store::Store;
use mcptend_ui::Subject;

use super::Resident;
use crate::event::{Event, Events};
use crate::protocol::WindowKind;

/// The rest of the app works without a broker, so a failure is only told in the Apps tab.
pub(super) fn start_broker(store: &Store, events: Events) -> Result<Broker, Clean> {
    Broker::start(store.folder(), move || events.send(Event::Broker))
        .map_err(|error| Clean::plain(&format!("No app can be used: {error}.")))
}

impl Resident {
    /// Brings the view and the prompt's window in line with the broker.
    pub(super) fn follow_broker(&mut self) {
        let Ok(broker) = &self.broker else { return };
        let earlier = self.prompt_window();
        self.view.broker = broker.status();
        let now = self.prompt_window();

        if earlier != now {
            if let Some(prompt) = earlier {
                self.windows.close(prompt);
            }
            if let Some(prompt) = now {
                self.open(prompt);
            }
        }
        if self.shows_apps() {
            self.list_apps();
        }
    }

    fn prompt_window(&self) -> Option<WindowKind> {
        let prompt = self.view.broker.prompt.as_ref()?;
        Some(WindowKind::Prompt(prompt.number))
    }

    pub(super) fn shows_apps(&self) -> bool {
        self.subject == Subject::Apps && self.windows.is_open(WindowKind::Panel)
    }

    pub(super) fn list_apps(&mut self) {
        match &self.broker {
            Ok(broker) => self.view.overview = broker.overview(),
            Err(why) => self.view.overview.problem = Some(why.to_string()),
        }
    }

    /// So that the Apps tab's first frame is not empty. Checking the apps' signatures must not hold up the panel.
    pub(super) fn list_apps_ahead(&mut self) {
        let Ok(broker) = self.broker.clone() else {
            self.list_apps();
            return;
        };
        let events = self.events.clone();
        std::thread::spawn(move || events.send(Event::Apps(broker.overview())));
    }

    pub(super) fn decide(&self, decision: Decision) {
        if let Ok(broker) = &self.broker {
            broker.decide(decision);
        }
    }
}
