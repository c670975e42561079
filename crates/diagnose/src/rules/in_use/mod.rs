//! Faults that only real use shows, from what the agents have recorded. Each is a warning beside a server that starts.

pub(super) mod calls_fail;
pub(super) mod calls_time_out;
pub(super) mod credential_refused_in_use;
pub(super) mod died_in_use;
pub(super) mod records_not_read;
pub(super) mod reply_lost_to_junk;
pub(super) mod result_breaks_schema;
pub(super) mod result_too_large;
pub(super) mod session_lost;
pub(super) mod start_failed_in_agent;
