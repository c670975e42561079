//! A certificate that is not accepted, or an `https` URL of a server that speaks plain HTTP.

use mcptend_launch::is_this_machine;
use mcptend_model::{Kind, Severity};
use mcptend_probe::{Failure, NetworkFault};

use super::{at_url, entry_url, host_and_port};
use crate::changes::rewrite;
use crate::rule::Check;
use crate::{Attempt, Note, Rule, Weight};

pub static RULE: Rule = Rule {
    code: "tls-failed",
    title: "the TLS connection fails",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server's certificate is not trusted, has expired or is for another name; or the URL says `https` \
        and the server speaks plain HTTP.",
    why: "The agent reports only that the fetch failed.",
    example: "SELF_SIGNED_CERT_IN_CHAIN",
    cure: "Have the agent trust the authority that signed it, and keep verification on.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let note = match failure {
        Failure::Network(NetworkFault::NotTls, _) => not_tls(attempt),
        Failure::Network(NetworkFault::Certificate, detail) => bad_certificate(attempt, detail),
        Failure::Network(NetworkFault::Handshake, detail) => failed_handshake(attempt, detail),
        Failure::Status(status) if status.code == 400 && status.body.contains("HTTPS") => {
            return Vec::from_iter(wants_tls(attempt));
        }
        // A port that speaks TLS drops a plain request, or answers it with bytes that are no HTTP.
        Failure::Network(NetworkFault::Other, _) => {
            return Vec::from_iter(wants_tls(attempt).map(|note| note.weighing(Weight::Guess)));
        }
        _ => return Vec::new(),
    };
    vec![at_url(attempt, note)]
}

fn wants_tls(attempt: &Attempt<'_>) -> Option<Note> {
    let url = attempt.entry.spec.url.as_ref()?;
    let rest = url.text.strip_prefix("http://")?;
    let message = format!(
        "the URL says plain http, but {} speaks TLS",
        host_and_port(attempt)
    );
    let note = RULE.note(message, "write https:// instead");
    Some(at_url(
        attempt,
        note.trying(rewrite(url, format!("https://{rest}"))).safe(),
    ))
}

fn not_tls(attempt: &Attempt<'_>) -> Note {
    let address = host_and_port(attempt);
    let note = RULE.note(
        format!("the URL says https, but {address} does not speak TLS"),
        "write http:// instead, or correct the port",
    );
    // No edit may make credentials go out unencrypted, except to this machine.
    let is_local = entry_url(attempt).is_some_and(|url| is_this_machine(&url));
    if is_local && let Some(url) = &attempt.entry.spec.url {
        let edit = rewrite(url, url.text.replacen("https:", "http:", 1));
        return note.trying(edit).safe();
    }
    note
}

fn failed_handshake(attempt: &Attempt<'_>, detail: &str) -> Note {
    let (reason, hint) = if detail.contains("CertificateRequired")
        || detail.contains("BadCertificate")
    {
        (
            "because it wants a client certificate (mutual TLS)",
            "give the agent one, if it has a setting for that, or go through a proxy that has one",
        )
    } else if detail.contains("ProtocolVersion") || detail.contains("incompatible") {
        (
            "because its TLS version or its ciphers are too old",
            "have whoever runs it turn on TLS 1.2 or later",
        )
    } else {
        (
            "as when it has no certificate for this host name",
            "check the host name, or tell whoever runs it",
        )
    };
    let address = host_and_port(attempt);
    RULE.note(
        format!("the TLS handshake with {address} fails, {reason}: {detail}"),
        hint,
    )
}

fn bad_certificate(attempt: &Attempt<'_>, detail: &str) -> Note {
    let address = host_and_port(attempt);
    if detail.to_lowercase().contains("expired") {
        return RULE.note(
            format!("the certificate of {address} has expired"),
            "ask whoever runs the server to renew it, and check your clock",
        );
    }
    if detail.contains("not valid for") {
        return RULE.note(
            format!("the certificate of {address} is for another name: {detail}"),
            "use the host name that the certificate has",
        );
    }
    let variables = &attempt.entry.agent.client.certificate_variables;
    let variable = variables.first().map_or("SSL_CERT_FILE", String::as_str);
    let message = format!(
        "the certificate of {address} is self-signed, or from an authority that is not trusted"
    );
    let hint = format!(
        "export {variable} with the path of that authority's certificate before you start the agent"
    );
    RULE.note(message, hint)
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    #[ignore = "needs openssl"]
    fn https_is_tried_where_a_plain_request_is_dropped() {
        scene(
            "claude-code",
            r#"{"type": "http", "url": "http://localhost:<port>/mcp"}"#,
        )
        .http("serve_http(tls=True)")
        .env("NODE_EXTRA_CA_CERTS", "<home>/authority.pem")
        .doctor()
        .finds(RULE.code, "write https://")
        .is_cured_by_fix();
    }

    #[test]
    #[ignore = "needs openssl"]
    fn a_private_authority_works_once_the_agent_trusts_it() {
        let secure = || {
            scene("cursor", r#"{"url": "https://localhost:<port>/mcp"}"#)
                .http("serve_http(tls=True)")
        };
        secure().doctor().finds(RULE.code, "NODE_EXTRA_CA_CERTS");
        secure()
            .env("NODE_EXTRA_CA_CERTS", "<home>/authority.pem")
            .doctor()
            .is_quiet()
            .has_state("fine");
        scene("cursor", r#"{"url": "https://localhost:<port>/mcp"}"#)
            .http("serve_http()")
            .doctor()
            .finds(RULE.code, "http://")
            .is_cured_by_fix();
    }

    #[test]
    fn an_alert_in_the_handshake_is_explained() {
        let alerting = |number: u8| {
            let server = format!(
                "door = socket.create_server(('127.0.0.1', 0)); print(door.getsockname()[1], flush=True)\n\
                while True: caller = door.accept()[0]; caller.recv(65536); caller.sendall(bytes([21, 3, 3, 0, 2, 2, {number}]))"
            );
            scene("cursor", r#"{"url": "https://localhost:<port>/mcp"}"#)
                .http(&server)
                .doctor()
        };
        alerting(80).finds(RULE.code, "no certificate for this host name");
        alerting(70).finds(RULE.code, "TLS 1.2");
        alerting(116).finds(RULE.code, "client certificate");
    }
}
