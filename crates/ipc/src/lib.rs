//! The socket between `mcptend serve desktop` and the broker, and what travels over it. No message grants anything.

mod client;
mod socket;
pub mod tools;
mod wire;

pub use client::Client;
pub use socket::{Listener, Peer};
pub use wire::{Listed, Listing, Output, Picture, Reader, Reply, Request, Writer};
