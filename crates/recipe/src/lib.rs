//! Reads how a new server is set up, from a snippet, a command line, a `server.json` or a registry.
//!
//! Each source gives a [`Recipe`]: an entry in the shape that is common to agents, with a blank for each value that
//! the user has to supply. Nothing here starts a server or writes a file.

mod blanks;
mod command_line;
mod fields;
mod manifest;
mod recipe;
mod registry;
mod snippet;

pub use blanks::Blank;
pub use command_line::{split_header, split_variable};
pub use manifest::Route;
pub use recipe::{Error, Recipe, Wishes};
pub use registry::Registry;
pub use snippet::SNIPPET_LIMIT;
