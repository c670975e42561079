//! The answer to a query: a tally summed by server.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::civil::Date;
use mcptend_model::name_key;
use serde::Serialize;

use crate::name::Name;
use crate::tally::{Tally, UNDATED};

/// How much one agent has called one server.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    /// As the config spells it, or else as the history does. That is outside text: clean it before it is shown.
    pub server: String,
    /// False for a server that was removed, or that no config of the agent names.
    pub is_known: bool,
    pub calls_7_days: u64,
    pub calls_30_days: u64,
    pub calls: u64,
    pub last_called: Option<Date>,
}

/// What makes two names one row.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum RowKey {
    /// An agent may spell an unknown server in several ways, so this is what the spellings have in common.
    Unknown(String),
    /// Known servers stay apart however alike their names are.
    Known(String),
}

impl RowKey {
    fn new(server: &str, known: &[&str]) -> Self {
        if known.contains(&server) {
            Self::Known(server.into())
        } else {
            Self::Unknown(name_key(server))
        }
    }
}

impl Usage {
    fn unused(server: &str, known: &[&str]) -> Self {
        Self {
            server: server.into(),
            is_known: known.contains(&server),
            ..Self::default()
        }
    }

    fn add(&mut self, calls: u64, date: Date, today: Date) {
        // The ranges begin at -1, since a call is a day ahead for a user who has since flown west.
        let days_ago = (today - date).get_days();
        if (-1..7).contains(&days_ago) {
            self.calls_7_days += calls;
        }
        if (-1..30).contains(&days_ago) {
            self.calls_30_days += calls;
        }
        self.calls += calls;
        if date != UNDATED {
            self.last_called = self.last_called.max(Some(date));
        }
    }
}

/// A row for each known server and for each other one that was called, the most called first.
pub fn by_server(tally: &Tally, known: &[&str], today: Date) -> Vec<Usage> {
    let mut rows = BTreeMap::new();
    for server in known {
        rows.insert(RowKey::new(server, known), Usage::unused(server, known));
    }

    // Grouped, so that each name is matched against the known servers only once.
    let mut days_by_name: BTreeMap<&Name, Vec<(Date, u32)>> = BTreeMap::new();
    for (date, name, calls) in tally.counts() {
        days_by_name.entry(name).or_default().push((date, calls));
    }
    for (name, days) in days_by_name {
        let Some(server) = name.server(known) else {
            continue;
        };
        let row = rows
            .entry(RowKey::new(server, known))
            .or_insert_with(|| Usage::unused(server, known));
        for (date, calls) in days {
            row.add(calls.into(), date, today);
        }
    }

    let mut rows: Vec<Usage> = rows.into_values().collect();
    rows.sort_by_cached_key(|row| (Reverse(row.calls), row.server.clone()));
    rows
}
