//! What the user can say about a server with `mcptend mark`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    /// It is never started.
    Paused,
    /// It is listed first.
    Pinned,
    /// It is only named, and not counted.
    Hidden,
    /// It is set up differently in two agents on purpose.
    Intended,
    /// Its agent has signed in, so that the 401 which we get is no fault.
    SignedIn,
}
