//! How a repair talks with the user.

use mcptend_checkup::Observer;
use mcptend_config::Entry;
use mcptend_model::DiffLine;
use mcptend_redact::Clean;
use mcptend_report::text::diff;

/// Shows changes to the user and asks for their consent, in a terminal or a window.
pub trait Console: Observer {
    /// `text` is whole lines, and safe to print.
    fn show(&self, text: &str);

    /// A sentence on how things stand.
    fn say(&self, line: Clean) {
        self.show(&format!("{line}\n"));
    }

    /// Why the edit at hand is for review, for a console that does not show its finding.
    fn warn_of(&self, _concern: Clean) {}

    /// What has just been shown, in one sentence, for a console that does not show such text.
    fn sum_up(&self, _line: Clean) {}

    fn show_diff(&self, path: Clean, lines: Vec<DiffLine>) {
        self.show(&diff(&path, lines));
    }

    fn confirm(&self, question: &str) -> bool;

    /// Asks for a value, which is not shown as it is typed if it is secret. `None` if nobody can be asked.
    fn ask(&self, _question: &str, _is_secret: bool) -> Option<String> {
        None
    }

    /// Whether it has a button that takes a change back, so that the command need not be named.
    fn offers_undo(&self) -> bool {
        false
    }

    /// Whether every question gets a yes that nobody has read, as with `--yes`.
    fn agrees_unseen(&self) -> bool {
        false
    }
}

/// What to ask before an experiment that the gate lets run only with consent.
pub fn consent_question(entry: &Entry, change: &Clean) -> Clean {
    let server = &entry.name;
    let agent = &entry.label;
    Clean::plain(&format!(
        "For the server {server} in {agent}, this may be the cure: {change}. Start the server that way, to see whether it helps?"
    ))
}
