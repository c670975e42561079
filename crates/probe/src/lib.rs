//! Starts or contacts one server and records what happens. It knows no agent and gives no advice.
//!
//! The probe is more lenient than any agent: it notes an [`Oddity`] and carries on wherever it can, so that one
//! launch can be judged by what each agent tolerates. It never calls a tool.

mod child;
mod http;
mod interruption;
mod json;
mod load;
mod observation;
mod session;
mod stdio;
mod system;

use std::time::Instant;

use mcptend_launch::{Launch, Target};

pub use child::{capture, stop_all};
pub use http::fetch_local;
pub use interruption::{heeds_hangup, interruption};
pub use load::Load;
pub use observation::*;
pub use system::{
    Listener, account_variables, alarm, allow_many_files, is_offline, listeners, release_memory,
    start_apart,
};

/// The longest message, and the most that a server may write without ending a line.
pub const MESSAGE_LIMIT: usize = 16 << 20;
/// The most bytes, and the most lines, that a server may write to stdout in one probe.
const OUTPUT_LIMIT: usize = 64 << 20;
pub const LINE_LIMIT: usize = 200_000;
/// The most pages that are read of one list.
const PAGE_LIMIT: usize = 1000;

/// Dropping the future ends every process that the probe started.
pub async fn probe(launch: &Launch, load: &Load) -> Observation {
    let _room = load::room_for_files().await;
    match &launch.target {
        Target::Process(process) => stdio::probe(process, &launch.client, load).await,
        Target::Endpoint(endpoint) => http::probe(endpoint, &launch.client, Instant::now()).await,
    }
}
