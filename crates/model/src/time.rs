//! Times as a person would say them.

use jiff::{Timestamp, ZonedDateTime};

use crate::status::{Entry, Turn};

/// As in "15 min".
pub fn span(seconds: u64) -> String {
    match seconds {
        ..60 => format!("{seconds} s"),
        60..3600 => format!("{} min", seconds / 60),
        3600..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} days", seconds / 86_400),
    }
}

/// As in "2 min ago".
pub fn ago(then: Timestamp, now: &ZonedDateTime) -> String {
    match now.timestamp().duration_since(then).as_secs() {
        ..60 => "just now".into(),
        seconds => format!("{} ago", span(seconds as u64)),
    }
}

/// As in "Tuesday 14:02". The older it is, the more of its date is given.
pub fn moment(then: Timestamp, now: &ZonedDateTime) -> String {
    let then = then.to_zoned_datetime(now.time_zone().clone());
    let format = match (now.date() - then.date()).get_days() {
        0 => "%H:%M",
        1..7 => "%A %H:%M",
        _ => "%-d %B %H:%M",
    };
    then.strftime(format).to_string()
}

impl Turn {
    /// As in "Tuesday 14:02, when its command changed".
    pub fn when(&self, now: &ZonedDateTime) -> String {
        let moment = moment(self.at, now);
        match &self.after_change_of {
            Some(what) => format!("{moment}, when {what} changed"),
            None => moment,
        }
    }
}

impl Entry {
    /// As in "broken since Tuesday 14:02, when its command changed".
    pub fn since(&self, now: &ZonedDateTime) -> Option<String> {
        let turn = self
            .history
            .last()
            .filter(|turn| turn.state == self.outcome.state)?;
        let unsteady = if self.comes_and_goes {
            "; it comes and goes"
        } else {
            ""
        };
        Some(format!(
            "{} since {}{unsteady}",
            turn.state.label(),
            turn.when(now)
        ))
    }
}
