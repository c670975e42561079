//! Decides which entries are due.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use mcptend_checkup::Checkup;
use mcptend_model::name_key;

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

impl Occasion {
    pub fn is_for_all(&self) -> bool {
        self.round.is_some() || self.refresh
    }
}

/// Brings the records in line with a new reading, and tells `jobs` what to check.
///
/// `is_automatic` unless servers start only on request.
pub(crate) fn plan(
    checkup: &Checkup,
    occasion: &Occasion,
    is_automatic: bool,
    checks: &mut Checks,
    jobs: &mut Jobs,
) {
    let now = Timestamp::now();
    let mut unchanged = BTreeSet::new();
    let mut due = Vec::new();
    let awaited: BTreeSet<&String> = jobs
        .checking()
        .into_iter()
        .chain(jobs.retries.keys())
        .collect();
    let last_reading = checks.read.replace(now);
    for case in &checkup.cases {
        let key = case.key();
        let record = checks.record_mut(&key);
        // An entry that was gone for a while may have been mended or broken meanwhile.
        if last_reading.is_some_and(|last| record.seen != last) {
            record.result = None;
        }
        let has_changed = record.adopt(SetUp::of(case, checkup), now);
        if case.verdict.is_some() {
            // It may not start, and once it may, its last result is too old to show.
            record.result = None;
            continue;
        }
        let is_named = occasion.servers.contains(&name_key(&case.entry.name));
        if is_named {
            // Without it, any failure counts as new and gets its experiments.
            record.symptom = None;
        }
        let is_in_round = occasion
            .round
            .is_some_and(|interval| !record.is_backing_off(now, interval / 2));
        let is_awaited = awaited.contains(&key);
        let is_new = has_changed || (record.result.is_none() && !is_awaited);
        if is_named || occasion.refresh || (is_in_round && !is_awaited) || (is_new && is_automatic)
        {
            due.push(key.clone());
        }
        if !has_changed {
            unchanged.insert(key);
        }
    }
    checks.forget_old(now);
    jobs.keep_only(|key| unchanged.contains(key));
    jobs.wanted.extend(due);
}
