//! Starts or contacts one server and records what happens. It knows no agent and gives no advice.
//!
//! The probe is more lenient than any agent: it notes an [`Oddity`] and carries on wherever it can,
//! so that one launch can be judged by what each agent tolerates. It calls no tool but one that
//! its launch names.
//!
//! `session` holds the conversation, which is the same for every server. `stdio` and `http` carry
//! its messages, and `observation` has the types of the result.

mod http;
mod json;
mod limits;
mod load;
mod observation;
mod rpc;
mod session;
mod stdio;

pub use http::fetch_local;
pub use limits::{LINE_LIMIT, MESSAGE_LIMIT};
pub use load::Load;
use mcptend_launch::{Launch, Target};
pub use observation::{
    Failure, Greeting, NetworkFault, Observation, Oddity, RpcError, SignIn, Silence, Stage, Status,
    Stderr,
};

/// Greets a server and lists what it offers. Dropping the future ends every process that the probe
/// started.
pub async fn probe(launch: &Launch, load: &Load) -> Observation {
    let _files = load::reserve_files().await;
    match &launch.target {
        Target::Process(process) => stdio::probe(process, &launch.client, load).await,
        Target::Endpoint(endpoint) => http::probe(endpoint, &launch.client).await,
    }
}
