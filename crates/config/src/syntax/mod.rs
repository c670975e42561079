//! A config file as text and as a tree.
//!
//! Parsing accepts whatever any agent does, and records each [`SyntaxExtension`] that it meets, so that a rule can tell
//! which agents would reject the file.

mod document;
mod error;
mod format;
mod json;
mod keys;
mod node;
mod position;
mod span;
mod toml;
mod veil;
mod xml;
mod yaml;

pub(crate) use document::is_utf16;
pub use document::{Document, Literal};
pub use error::{SyntaxError, Unreadable};
pub use format::{Format, SyntaxExtension};
pub use keys::{Key, Keys};
pub use node::lazy::KEY_LIMIT;
pub use node::{Member, Node, Value};
pub use position::Position;
pub use span::Span;
pub(crate) use veil::ENV_KEYS;
