//! Reads the configs, and decides which entries are due.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::Timestamp;
use mcptend_checkup::{Checkup, Error, Request, login_variables};
use mcptend_config::{Disk, Host, Listings, name_key};
use mcptend_store::AcceptedTools;

use crate::Settings;
use crate::jobs::Jobs;
use crate::record::Checks;
use crate::set_up::SetUp;

/// Why the configs are being read, besides that they may have changed.
#[derive(Default)]
pub(crate) struct Occasion {
    /// A round on schedule, with the interval.
    pub round: Option<Duration>,
    /// The user wants everything checked, whatever is backing off.
    pub refresh: bool,
    /// The user wants these servers checked, with experiments. They are keys of names.
    pub servers: BTreeSet<String>,
}

/// What is slow to find out, and so is kept from round to round.
pub(crate) struct Surveyor {
    own: Request,
    host: Option<Host>,
    listings: Listings,
}

impl Occasion {
    pub fn is_for_all(&self) -> bool {
        self.round.is_some() || self.refresh
    }
}

impl Surveyor {
    pub fn new(own: Request) -> Self {
        Self { own, host: None, listings: Listings::default() }
    }

    pub async fn read(&mut self, occasion: &Occasion, settings: &Settings) -> Result<Checkup, Error> {
        if occasion.is_for_all() {
            self.listings = Listings::default();
        }
        let host = match self.host.take().filter(|_| !occasion.is_for_all() && occasion.servers.is_empty()) {
            Some(host) => host,
            None => as_in_a_terminal(self.own.host.clone()).await,
        };
        self.host = Some(host.clone());
        // A check needs this file too, and should not start if it cannot end.
        self.own.store.load::<AcceptedTools>()?;
        let request = Request { host: settings.with_projects(host), ..self.own.clone() };
        Checkup::prepare(request, Disk::remembering(&self.listings)).await
    }
}

/// A service or a tray app lacks the variables that the user's terminal agents have, so the login shell is asked.
pub async fn as_in_a_terminal(mut host: Host) -> Host {
    let login = login_variables(&host).await;
    let separator = host.platform.path_separator();
    let mut folders: Vec<&str> = Vec::new();
    let is_usual =
        |folder: &&str| host.platform.desktop_path().unwrap_or("").split(separator).any(|usual| usual == *folder);
    // Whoever started the monitor with more on its PATH, such as a virtual environment, means it to be used.
    let own = host.env.get("PATH").unwrap_or("").split(separator);
    let of_login = login.get("PATH").unwrap_or("");
    let added =
        own.clone().filter(|folder| !is_usual(folder) && !of_login.split(separator).any(|known| known == *folder));
    for folder in added.chain(of_login.split(separator)).chain(own) {
        folders.extend((!folder.is_empty() && !folders.contains(&folder)).then_some(folder));
    }
    let path = folders.join(separator);
    host.login_path = Some(of_login.into());
    host.env.extend(login.iter().chain([("PATH", path.as_str())]));
    host
}

/// `is_automatic` unless servers start only on request.
pub(crate) fn plan(checkup: &Checkup, occasion: &Occasion, is_automatic: bool, checks: &mut Checks, jobs: &mut Jobs) {
    let (now, mut current, mut due) = (Timestamp::now(), BTreeSet::new(), Vec::new());
    let awaited: BTreeSet<&String> = jobs.checking().into_iter().chain(jobs.retries.keys()).collect();
    for case in &checkup.cases {
        let key = case.key();
        let record = checks.records.entry(key.clone()).or_default();
        let has_changed = record.adopt(SetUp::of(case, checkup), now);
        if case.verdict.is_some() {
            // It may not start, and once it may, its last result is too old to show.
            record.result = None;
            continue;
        }
        let is_named = occasion.servers.contains(&name_key(&case.entry.name));
        record.symptom.take_if(|_| is_named);
        let is_in_round = occasion.round.is_some_and(|interval| !record.is_backing_off(now, interval / 2));
        let is_awaited = awaited.contains(&key);
        let is_new = has_changed || (record.result.is_none() && !is_awaited);
        if is_named || occasion.refresh || (is_in_round && !is_awaited) || (is_new && is_automatic) {
            due.push(key.clone());
        }
        current.extend((!has_changed).then_some(key));
    }
    checks.forget_old(now);
    jobs.keep_only(|key| current.contains(key));
    jobs.wanted.extend(due);
}

/// The names of each agent's servers, by the agent's id.
pub fn configured(checkup: &Checkup) -> BTreeMap<&'static str, BTreeSet<String>> {
    let mut names: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for entry in checkup.cases.iter().map(|case| &case.entry) {
        names.entry(entry.agent.id.as_str()).or_default().insert(entry.name.clone());
    }
    names
}
