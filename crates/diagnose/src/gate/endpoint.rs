//! Whether an edit leaves a remote server at the same address.

use mcptend_config::Entry;
use mcptend_launch::is_this_machine;
use url::Url;

use super::places::ApprovedPlaces;
use crate::concern::Concern;

pub(super) fn compare(
    before: &Entry,
    after: &Entry,
    places: &ApprovedPlaces<'_>,
) -> Option<Concern> {
    let has_changed_kind = (before.process().is_some() && after.endpoint().is_some())
        || (before.endpoint().is_some() && after.process().is_some());
    if has_changed_kind {
        return Some(Concern::retarget("swaps a command and a URL"));
    }
    let speller = places.speller;
    let new = speller.meaning(&after.spec.url.as_ref()?.text);
    let elsewhere = Concern::retarget("sends the entry's requests to another address");
    let Some(own) = &before.spec.url else {
        // The agent could not read the URL, so it must come from elsewhere in the entry.
        return (!speller.vocabulary().contains(&new)).then_some(elsewhere);
    };
    let own = speller.meaning(&own.text);
    if own == new {
        return None;
    }
    match parse(&own).zip(parse(&new)) {
        Some((own, new)) if is_same_server(&own, &new) => compare_resources(&own, &new),
        _ => Some(elsewhere),
    }
}

/// An address without a scheme is taken for the stricter one.
fn parse(url: &str) -> Option<Url> {
    if url.contains("://") {
        return url.parse().ok();
    }
    format!("https://{url}").parse().ok()
}

/// On this machine any loopback address will do, as long as the port stays.
fn is_same_server(own: &Url, new: &Url) -> bool {
    if is_this_machine(own) && is_this_machine(new) {
        return own.port() == new.port();
    }
    let only_gains_tls =
        new.scheme() == "https" && own.host() == new.host() && own.port() == new.port();
    own.origin() == new.origin() || only_gains_tls
}

/// A query or a part of the path may choose a project, or make the server read-only.
fn compare_resources(own: &Url, new: &Url) -> Option<Concern> {
    let has_same_login = own.username() == new.username() && own.password() == new.password();
    if own.query() != new.query() || !has_same_login {
        return Some(Concern::retarget("changes the URL's query or login"));
    }
    if without_transport(own.path()) != without_transport(new.path()) {
        return Some(Concern::unshown(
            "changes more of the URL's path than its ending",
        ));
    }
    None
}

/// A path without the ending that only chooses the transport.
fn without_transport(path: &str) -> &str {
    path.trim_end_matches('/')
        .trim_end_matches("/sse")
        .trim_end_matches("/mcp")
}
