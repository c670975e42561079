//! Why a process runs and does not answer.

use mcptend_probe::{Failure, Silence};

use crate::Attempt;

pub(super) mod content_length_framing;
pub(super) mod http_server_as_stdio;
pub(super) mod output_not_flushed;
pub(super) mod start_too_slow;
pub(super) mod waits_for_input;

fn silence<'a>(attempt: &Attempt<'_>, failure: &'a Failure) -> Option<&'a Silence> {
    if let Failure::Silent(silence) = failure {
        attempt.entry.process().map(|_| silence)
    } else {
        None
    }
}
