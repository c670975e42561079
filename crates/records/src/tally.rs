//! An agent's calls by day, each counted once.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::name::Name;

/// Holds the calls whose records have no time.
pub const UNDATED: Date = Date::constant(1970, 1, 1);
/// About a megabyte of digests.
const REMEMBERED_CALLS: usize = 100_000;

/// The calls of one agent, with the ids of the recent ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    days: BTreeMap<Date, Day>,
    /// This day and earlier ones have forgotten their ids. They take no more calls, which could be repeats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    closed: Option<Date>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Day {
    calls: BTreeMap<Name, u32>,
    /// The digests of the calls' ids, end to end.
    ids: String,
}

impl Tally {
    /// The number of calls for each day and name, the earliest day first.
    pub fn counts(&self) -> impl Iterator<Item = (Date, &Name, u32)> {
        self.days.iter().flat_map(|(&date, day)| {
            day.calls
                .iter()
                .map(move |(name, &calls)| (date, name, calls))
        })
    }

    fn ids(&self) -> HashSet<Digest> {
        self.days
            .values()
            .flat_map(|day| Digest::all_in(&day.ids))
            .collect()
    }

    /// Forgets the ids of each day after which enough newer calls have come, so that the ledger stays small.
    pub fn close_old_days(&mut self) {
        let mut newer_calls = 0;
        for (&date, day) in self.days.iter_mut().rev() {
            if newer_calls >= REMEMBERED_CALLS {
                day.ids = String::new();
                self.closed = self.closed.max(Some(date));
            }
            newer_calls += day.ids.len() / Digest::LENGTH;
        }
    }
}

/// Adds calls to a tally, and passes over those that it has already.
pub struct Counter<'a> {
    tally: &'a mut Tally,
    zone: &'a TimeZone,
    /// The ids in the tally. The set is built at the first call, which most readings never meet.
    seen: Option<HashSet<Digest>>,
    /// Whether any call was new.
    pub has_counted: bool,
}

impl<'a> Counter<'a> {
    pub fn new(tally: &'a mut Tally, zone: &'a TimeZone) -> Self {
        Self {
            tally,
            zone,
            seen: None,
            has_counted: false,
        }
    }

    pub fn count(&mut self, id: Digest, name: Name, time: Option<Timestamp>) {
        let date = self.date_of(time);
        if self.tally.closed.is_some_and(|closed| date <= closed) {
            return;
        }
        let seen = self.seen.get_or_insert_with(|| self.tally.ids());
        if !seen.insert(id) {
            return;
        }

        let day = self.tally.days.entry(date).or_default();
        let calls = day.calls.entry(name).or_default();
        *calls = calls.saturating_add(1);
        day.ids.push_str(id.as_str());
        self.has_counted = true;
    }

    fn date_of(&self, time: Option<Timestamp>) -> Date {
        match time {
            Some(time) => self.zone.to_datetime(time).date().max(UNDATED),
            None => UNDATED,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::name::Separator;

    #[test]
    fn a_day_that_forgot_its_ids_keeps_its_count_and_takes_no_repeat() {
        let mut tally = Tally::default();
        let zone = TimeZone::UTC;
        let count = |tally: &mut Tally, id: &[u8], day: i64| {
            let name = Name::new("notes", Separator::None).unwrap();
            let time = Timestamp::from_second(day * 86_400).ok();
            Counter::new(tally, &zone).count(Digest::of(&[id]), name, time);
        };
        count(&mut tally, b"old", 1);
        count(&mut tally, b"new", 2);
        tally.days.last_entry().unwrap().get_mut().ids +=
            &"-".repeat(REMEMBERED_CALLS * Digest::LENGTH);
        tally.close_old_days();
        for (id, day) in [(b"old", 1), (b"new", 2), (b"end", 2)] {
            count(&mut tally, id, day);
        }
        assert_eq!(tally.days.first_key_value().unwrap().1.ids, "");
        assert_eq!(
            tally
                .counts()
                .map(|(_, _, calls)| calls)
                .collect::<Vec<_>>(),
            [1, 2]
        );
    }
}
