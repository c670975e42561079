//! The plain data that every front end shows. Each fact exists here once, and nothing here does I/O.

mod rating;

pub use rating::{Grade, Kind, Severity};
