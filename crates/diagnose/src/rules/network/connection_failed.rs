//! A URL to which no connection can be made.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use mcptend_launch::is_this_machine;
use mcptend_model::{Kind, Severity};
use mcptend_probe::{Failure, NetworkFault};
use url::Url;

use super::{at_url, entry_url, host_and_port};
use crate::address::{listening_on, twin_port};
use crate::changes::rewrite;
use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "connection-failed",
    title: "no connection can be made",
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
        NetworkFault::Refused => refused(attempt, &address),
        NetworkFault::UnknownHost if address.starts_with("host.docker.internal") => RULE.note(
            format!("the host name {address} resolves only inside a container"),
            "write localhost",
        ),
        NetworkFault::UnknownHost => RULE.note(
            format!("the host name {address} cannot be resolved (DNS)"),
            "check its spelling, and your network or VPN",
        ),
        NetworkFault::Proxy => RULE.note(
            format!("the proxy does not connect to {address}: {detail}"),
            "check HTTPS_PROXY, or add the host to NO_PROXY",
        ),
        NetworkFault::Other if entry_url(attempt).is_some_and(|url| is_this_machine(&url)) && !detail.contains("HTTP") => RULE.note(
            format!("something accepts the connection at {address}, and drops it: {detail}"),
            "the server may have crashed or speak TLS; behind a container's published port, it must bind 0.0.0.0",
        ),
        NetworkFault::Other if detail.contains("HTTP") => RULE
            .note(
                format!("the connection to {address} fails: {detail}"),
                "check that the server is running, and whether it wants https at that port",
            ),
        NetworkFault::Other => RULE.note(
            format!("the connection to {address} fails: {detail}"),
            "check the address, and that the server is running",
        ),
        // `tls-failed` covers these.
        NetworkFault::Certificate | NetworkFault::Handshake | NetworkFault::NotTls => return Vec::new(),
    };
    vec![at_url(attempt, note)]
}

/// For an address on this machine, it says who listens near it.
fn refused(attempt: &Attempt<'_>, address: &str) -> Note {
    let message = format!("the connection is refused: nothing listens at {address}");
    let usual = "start the app that hosts the server, or correct the port";
    let local_url = entry_url(attempt).filter(is_this_machine);
    let Some(port) = local_url.as_ref().and_then(Url::port_or_known_default) else {
        return RULE.note(message, usual);
    };
    let Some(mut bound) = listening_on(attempt.machine, port).into_iter().next() else {
        return match twin_port(attempt.machine, port) {
            Some(twin) => RULE.note(message, format!("{usual}: something listens on {twin}")),
            None => RULE.note(message, usual),
        };
    };
    // A server that is bound to every address of one family answers on its loopback address.
    match bound.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => bound.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => bound.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    let written = attempt
        .entry
        .spec
        .url
        .as_ref()
        .filter(|url| url.text.contains(address));
    let edits = written.map(|url| {
        vec![rewrite(
            url,
            url.text.replacen(address, &bound.to_string(), 1),
        )]
    });
    let message =
        format!("{message}, but something listens on that port at another address, {bound}");
    RULE.note(message, format!("write {bound} in the URL"))
        .trying(edits)
        .safe()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn another_address_of_this_machine_is_tried() {
        scene("cursor", r#"{"url": "http://127.0.0.2:<port>/mcp"}"#)
            .http("serve_http()")
            .doctor()
            .finds(RULE.code, "write 127.0.0.1:")
            .is_cured_by_fix();
    }

    #[test]
    fn a_closed_port_is_named() {
        scene("cursor", r#"{"url": "http://127.0.0.1:<free-port>/mcp"}"#)
            .doctor()
            .finds(RULE.code, "nothing listens at 127.0.0.1:");
    }
}
