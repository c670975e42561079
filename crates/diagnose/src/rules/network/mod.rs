//! Why a server behind a URL cannot be used.

use mcptend_config::{Edit, Written};
use mcptend_launch::Transport;
use mcptend_probe::Failure;
use url::{Position, Url};

use crate::changes::rewrite;
use crate::{Attempt, Note};

mod answer;
pub(super) mod connection_failed;
pub(super) mod credential_rejected;
pub(super) mod header_command_failed;
pub(super) mod http_error;
pub(super) mod not_mcp_response;
pub(super) mod port_blocked;
pub(super) mod proxy_in_the_way;
pub(super) mod redirected;
pub(super) mod request_blocked;
pub(super) mod sign_in_broken;
pub(super) mod sign_in_needed;
pub(super) mod tls_failed;
pub(super) mod wrong_transport;
pub(super) mod wrong_url_path;

/// The entry's URL, with its variables filled in.
fn entry_url(attempt: &Attempt<'_>) -> Option<Url> {
    Url::parse(attempt.entry.endpoint()?.url.expose()).ok()
}

/// The part of the URL that a message may show, since it holds no secret.
fn host_and_port(attempt: &Attempt<'_>) -> String {
    match entry_url(attempt) {
        Some(url) => url[Position::BeforeHost..Position::AfterPort].into(),
        None => String::new(),
    }
}

/// Points a note at the entry's URL.
fn at_url(attempt: &Attempt<'_>, note: Note) -> Note {
    let entry = attempt.entry;
    match &entry.spec.url {
        Some(url) => note.at(url.place.span),
        None => note.at(entry.place.span),
    }
}

/// Gives the `written` URL another path, and keeps any reference in the rest of it. `url` is what it resolves to.
/// `None` if the path is not written out.
fn with_path(written: &Written, url: &Url, path: &str) -> Option<Edit> {
    let query_start = written.text.find('?').unwrap_or(written.text.len());
    let (address, query) = written.text.split_at(query_start);
    let old_path = url.path().trim_end_matches('/');
    let origin = address.trim_end_matches('/').strip_suffix(old_path)?;
    Some(rewrite(written, format!("{origin}{path}{query}")))
}

/// Whether something answers at that address, but not to this request.
fn is_misdirected(attempt: &Attempt<'_>, failure: &Failure) -> bool {
    let is_turned_away = match failure {
        Failure::Status(status) => [400, 404, 405, 406, 410, 415].contains(&status.code),
        Failure::NotMcp { .. } | Failure::HungUp | Failure::Redirected { .. } => true,
        Failure::Silent(_) => attempt.seen.transport == Some(Transport::Sse),
        _ => false,
    };
    is_turned_away && !attempt.has_answered_initialize() && attempt.entry.endpoint().is_some()
}
