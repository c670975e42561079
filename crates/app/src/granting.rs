//! Hosts the desktop broker: its prompt is a window, and the person's decisions come only from the app's own windows.

use mcptend_desktop::Broker;
use mcptend_desktop::view::Decision;
use mcptend_redact::Clean;
use mcptend_store::Store;
use mcptend_ui::Subject;

use crate::event::{Event, Events};
use crate::resident::Resident;
use crate::windows::{Kind, Opening};

/// The rest of the app works without a broker, so a failure is only told in the Apps tab.
pub(crate) fn start_broker(store: &Store, events: Events) -> Result<Broker, Clean> {
    let started = Broker::start(store.folder(), move || drop(events.send(Event::Broker)));
    started.map_err(|error| Clean::plain(&format!("No app can be used: {error}.")))
}

impl Resident {
    /// Brings the view and the prompt's window in line with the broker.
    pub fn follow_broker(&mut self) {
        let Ok(broker) = &self.broker else { return };
        let earlier = std::mem::replace(&mut self.view.broker, broker.status());
        let [earlier, now] = [&earlier, &self.view.broker]
            .map(|it| it.prompt.as_ref().map(|it| Kind::Prompt(it.number)));
        if earlier != now {
            earlier
                .into_iter()
                .for_each(|prompt| self.windows.close(prompt));
            now.into_iter().for_each(|prompt| {
                self.windows
                    .open(prompt, Opening::default(), &self.view, &self.events)
            });
        }
        if self.shows_apps() {
            self.list_apps();
        }
    }

    pub fn shows_apps(&self) -> bool {
        self.subject == Subject::Apps && self.windows.is_open(Kind::Panel)
    }

    pub fn list_apps(&mut self) {
        match &self.broker {
            Ok(broker) => self.view.overview = broker.overview(),
            Err(why) => self.view.overview.problem = Some(why.to_string()),
        }
    }

    /// So that the Apps tab's first frame is not empty. Checking the apps' signatures must not hold up the panel.
    pub fn list_apps_ahead(&mut self) {
        let Ok(broker) = self.broker.clone() else {
            return self.list_apps();
        };
        let events = self.events.clone();
        std::thread::spawn(move || drop(events.send(Event::Apps(broker.overview()))));
    }

    pub fn decide(&self, decision: Decision) {
        if let Ok(broker) = &self.broker {
            broker.decide(decision);
        }
    }
}
