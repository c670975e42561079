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
    /// Digests, end to end.
    ids: String,
}

impl Tally {
    pub fn counts(&self) -> impl Iterator<Item = (Date, &Name, u32)> {
        self.days.iter().flat_map(|(&date, day)| {
            day.calls
                .iter()
                .map(move |(name, &calls)| (date, name, calls))
        })
    }

    pub fn close_old_days(&mut self) {
        let mut newer = 0;
        for (&date, day) in self.days.iter_mut().rev() {
            if newer >= REMEMBERED_CALLS {
                day.ids = String::new();
                self.closed = self.closed.max(Some(date));
            }
            newer += day.ids.len() / Digest::LENGTH;
        }
    }
}

pub struct Counter<'a> {
    tally: &'a mut Tally,
    zone: &'a TimeZone,
    /// Built at the first call, which most readings never meet.
    seen: Option<HashSet<Digest>>,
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
        let Tally { days, closed } = &mut self.tally;
        let seen = self.seen.get_or_insert_with(|| {
            days.values()
                .flat_map(|day| Digest::all_in(&day.ids))
                .collect()
        });
        let date = time.map_or(UNDATED, |time| {
            self.zone.to_datetime(time).date().max(UNDATED)
        });
        if Some(date) > *closed && seen.insert(id) {
            let day = days.entry(date).or_default();
            let calls = day.calls.entry(name).or_default();
            *calls = calls.saturating_add(1);
            day.ids.push_str(id.as_str());
            self.has_counted = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::name::Joint;

    #[test]
    fn a_day_that_forgot_its_ids_keeps_its_count_and_takes_no_repeat() {
        let (mut tally, zone) = (Tally::default(), TimeZone::UTC);
        let count = |tally: &mut Tally, id: &[u8], day: i64| {
            let (name, time) = (
                Name::new("notes", Joint::None).unwrap(),
                Timestamp::from_second(day * 86_400).ok(),
            );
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
