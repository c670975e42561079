//! Changes to a file that touch only their own bytes.
//!
//! An [`Edit`] says what should change; each format's editor turns that into splices of the text. Before anything is
//! written, the result is parsed again and compared with the same change made to the plain data.

mod apply;
mod change;
mod editor;
mod flow;
mod json;
mod lines;
mod patch;
#[cfg(test)]
mod tests;
mod toml;
mod yaml;

pub use apply::Unsafe;
pub use change::Edit;
pub use patch::{Patch, Splice};
