//! What the broker's host shows, and what the person decides there.

pub use mcptend_model::desktop::{Answer, AppRow, Decision, Overview, Prompt, Status};
pub use mcptend_model::{CallOutcome, Level, LoggedCall};
