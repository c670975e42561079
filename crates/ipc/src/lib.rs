//! The socket between `mcptend serve desktop` and the broker, and what travels over it. No message
//! grants anything.

mod client;
mod message;
mod socket;
pub mod tools;
mod wire;

pub use client::Client;
pub use message::{Listed, Listing, Output, Picture, Reply, Request};
pub use socket::{Listener, Peer};
pub use wire::{Reader, Writer};
