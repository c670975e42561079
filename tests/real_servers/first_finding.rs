//! What every breakage must lead to.

use mcptend_testkit::{Outcome, Scene};

/// Words that mean nothing to a person who has never read the protocol.
const JARGON: [&str; 5] = [
    "JSON-RPC",
    "jsonrpc",
    "initialize",
    "tools/list",
    "server/discover",
];

pub trait Blames {
    /// Runs `doctor`. The server must be broken, and the first finding must have this code, say this, and tell what
    /// to do in plain words. It is printed, for `--show-output`.
    fn blames(self, code: &str, says: &str) -> Outcome;
}

impl Blames for Scene {
    #[track_caller]
    fn blames(self, code: &str, says: &str) -> Outcome {
        let outcome = self.doctor().finds(code, says).has_state("broken");
        let first = outcome.complaints()[0];
        let message = first["message"].as_str().unwrap_or_default();
        let hint = first["hint"].as_str().unwrap_or_default();
        println!("{code}: {message}\n  = {hint}");
        // What follows a colon may be the server's own words.
        let message = message.split(": ").next().unwrap_or_default();
        assert!(!hint.is_empty(), "it does not say what to do");
        assert_eq!(
            JARGON
                .iter()
                .find(|word| message.contains(**word) || hint.contains(**word)),
            None
        );
        outcome
    }
}
