//! A URL to which no connection can be made.

use mcptend_model::{Kind, Severity};
use mcptend_probe::{Failure, NetworkFault};

use super::{at_url, host_and_port};
use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "connection-failed",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "No connection can be made: the host is unknown, nothing listens on the port, or a proxy is in the way.",
    why: "Often the app that hosts the server is closed, or its switch for MCP is off.",
    example: r#""url": "http://127.0.0.1:3845/mcp""#,
    cure: "Start the app, or correct the address.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let Failure::Network(fault, detail) = failure else {
        return Vec::new();
    };
    let address = host_and_port(attempt);
    let note = match fault {
        NetworkFault::Refused => RULE.note(
            format!("the connection is refused: nothing listens at {address}"),
            "start the app that hosts the server, or correct the port",
        ),
        NetworkFault::UnknownHost => RULE.note(
            format!("the host name {address} cannot be resolved (DNS)"),
            "check its spelling, and your network or VPN",
        ),
        NetworkFault::Proxy => RULE.note(
            format!("the proxy does not connect to {address}: {detail}"),
            "check HTTPS_PROXY, or add the host to NO_PROXY",
        ),
        NetworkFault::Other => RULE.note(
            format!("the connection to {address} fails: {detail}"),
            "check the address, and that the server is running",
        ),
        // `tls-failed` covers these.
        NetworkFault::Certificate | NetworkFault::NotTls => return Vec::new(),
    };
    vec![at_url(attempt, note)]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_closed_port_is_named() {
        scene("cursor", r#"{"url": "http://127.0.0.1:<free-port>/mcp"}"#)
            .doctor()
            .finds(RULE.code, "nothing listens at 127.0.0.1:");
    }
}
