//! Slows down the restarts of a server that keeps dying.

use std::time::{Duration, Instant};

/// After so many deaths in a row it still starts again at once.
const FREE_DEATHS: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct Backoff {
    deaths_in_a_row: u32,
    until: Option<Instant>,
}

impl Backoff {
    /// The death of a process that `was_sound` starts the count anew.
    pub fn note_death(&mut self, was_sound: bool, now: Instant) {
        if was_sound {
            self.deaths_in_a_row = 0;
        }
        self.deaths_in_a_row = self.deaths_in_a_row.saturating_add(1);
        let doublings = self.deaths_in_a_row.checked_sub(FREE_DEATHS + 1);
        let wait = doublings.map(|count| FIRST_WAIT.saturating_mul(2_u32.saturating_pow(count)));
        self.until = wait.map(|wait| now + wait.min(LONGEST_WAIT));
    }

    /// A sentence for the agent, if the server may not start yet.
    pub fn objection(&self, now: Instant) -> Option<String> {
        let left = self.until.filter(|until| *until > now)? - now;
        Some(format!(
            "It has failed {} times in a row, so mcptend backs off: try again in {} s.",
            self.deaths_in_a_row,
            left.as_secs_f32().ceil()
        ))
    }
}

#[test]
fn the_wait_doubles_up_to_a_limit_and_ends_with_a_sound_process() {
    let now = Instant::now();
    let mut backoff = Backoff::default();
    let mut wait = |was_sound| {
        backoff.note_death(was_sound, now);
        backoff.until.map_or(0, |until| (until - now).as_secs())
    };
    assert_eq!([false; 9].map(&mut wait), [0, 0, 1, 2, 4, 8, 16, 30, 30]);
    assert_eq!([false; 99].map(&mut wait)[98], 30);
    assert_eq!(wait(true), 0);
}
