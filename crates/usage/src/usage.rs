//! The answer to a query: a tally summed by server.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::civil::Date;
use mcptend_config::name_key;
use serde::Serialize;

use crate::tally::{Tally, UNDATED};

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

impl Usage {
    fn add(&mut self, calls: u64, date: Date, today: Date) {
        // A call is a day ahead for a user who has since flown west.
        let within = |days| {
            if (-1..days).contains(&(today - date).get_days()) {
                calls
            } else {
                0
            }
        };
        self.calls_7_days += within(7);
        self.calls_30_days += within(30);
        self.calls += calls;
        self.last_called = self
            .last_called
            .max(Some(date).filter(|&date| date != UNDATED));
    }
}

pub fn by_server(tally: &Tally, known: &[&str], today: Date) -> Vec<Usage> {
    // Known servers stay apart however alike their names are. An agent may spell an unknown one in several ways.
    let key = |server: &str| {
        if known.contains(&server) {
            (true, server.into())
        } else {
            (false, name_key(server))
        }
    };
    let unused = |server: &str| Usage {
        server: server.into(),
        is_known: known.contains(&server),
        ..Usage::default()
    };
    let mut rows: BTreeMap<_, _> = known
        .iter()
        .map(|server| (key(server), unused(server)))
        .collect();
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (date, name, calls) in tally.counts() {
        by_name.entry(name).or_default().push((date, calls));
    }
    for (name, days) in by_name {
        let Some(server) = name.server(known) else {
            continue;
        };
        let row = rows.entry(key(server)).or_insert_with(|| unused(server));
        days.into_iter()
            .for_each(|(date, calls)| row.add(calls.into(), date, today));
    }
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort_by_cached_key(|row| (Reverse(row.calls), row.server.clone()));
    rows
}
