//! Why a server behind a URL cannot be used.

use mcptend_launch::Transport;
use mcptend_probe::{Failure, Stage, Status};
use serde_json::Value as Json;
use url::Url;

use crate::{Attempt, Note};

pub(super) mod connection_failed;
pub(super) mod credential_rejected;
pub(super) mod header_command_failed;
pub(super) mod http_error;
pub(super) mod not_mcp_response;
pub(super) mod redirected;
pub(super) mod sign_in_broken;
pub(super) mod sign_in_needed;
pub(super) mod tls_failed;
pub(super) mod wrong_transport;
pub(super) mod wrong_url_path;

fn url(attempt: &Attempt<'_>) -> Option<Url> {
    Url::parse(attempt.entry.endpoint()?.url.expose()).ok()
}

/// The host and port, which hold no secret.
fn address(attempt: &Attempt<'_>) -> String {
    url(attempt).map_or(String::new(), |url| {
        url[url::Position::BeforeHost..url::Position::AfterPort].into()
    })
}

fn at_url(attempt: &Attempt<'_>, note: Note) -> Note {
    note.at(attempt
        .entry
        .spec
        .url
        .as_ref()
        .map_or(attempt.entry.place.span, |url| url.place.span))
}

/// Something answers at that address, but not to this request.
fn is_misdirected(attempt: &Attempt<'_>, failure: &Failure) -> bool {
    let is_turned_away = match failure {
        Failure::Status(Status { code, .. }) => [400, 404, 405, 406, 410, 415].contains(code),
        Failure::NotMcp { .. } | Failure::HungUp => true,
        Failure::Silent(_) => attempt.seen.transport == Some(Transport::Sse),
        _ => false,
    };
    is_turned_away && attempt.seen.stage < Stage::Listing && attempt.entry.endpoint().is_some()
}

/// What a server's error says, unless it is a web page.
fn said(body: &str) -> String {
    let json: Json = serde_json::from_str(body).unwrap_or_default();
    let fields = [
        &json["error"]["message"],
        &json["error_description"],
        &json["message"],
        &json["detail"],
        &json["error"],
    ];
    let text = fields
        .into_iter()
        .find_map(Json::as_str)
        .or(body.lines().next().filter(|line| !line.starts_with('<')));
    text.map_or(String::new(), |text| format!("; it says: {text}"))
}
