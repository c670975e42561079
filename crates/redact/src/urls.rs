//! Finds the secrets that an address can hold.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use crate::names::is_secret_name;
use crate::references::is_literal;
use crate::words::{is_number, looks_random, range_of};

const WEB_SCHEMES: [&str; 4] = ["http", "https", "ws", "wss"];
/// What stands before the colon in `npm:package@version` and the like. It is no user's name.
const NOT_USERS: [&str; 5] = ["npm", "jsr", "github", "git", "mailto"];
/// In a longer word only the first URL is read.
const LONGEST_SEARCHED_WORD: usize = 2048;

/// What is surely a credential in each URL of `text`: a password, or a query value with a secret's
/// name.
pub fn url_credentials(text: &str) -> Vec<Range<usize>> {
    let credentials = urls(text).into_iter().flat_map(|url| url.credentials());
    literal_ranges(credentials, text)
}

/// Like [`url_credentials`], but also what only may be one: a random user, path segment or query
/// value.
pub fn url_secrets(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for url in urls(text) {
        secrets.extend(url.credentials());
        secrets.extend(url.random_parts());
    }
    literal_ranges(secrets.into_iter(), text)
}

/// The password of each `user:password@host` that has no scheme, as Go's and Oracle's drivers take
/// it.
pub(crate) fn bare_login_passwords(text: &str) -> Vec<Range<usize>> {
    let passwords = text.split(ends_word).filter_map(bare_login_password);
    literal_ranges(passwords, text)
}

fn bare_login_password(word: &str) -> Option<&str> {
    let (login, location) = word.rsplit_once('@')?;
    let (user, password) = login.split_once(':')?;
    if word.contains("://") || NOT_USERS.contains(&user) {
        return None;
    }
    // A package has a version after its @, and an image a digest.
    let is_host = location.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '(' || c == '/')
        && location.contains(['(', ':', '/'])
        && !location.starts_with("sha256:");
    is_host.then_some(password)
}

/// Where those of `parts` that are worth hiding lie in `text`, of which they are slices.
fn literal_ranges<'a>(parts: impl Iterator<Item = &'a str>, text: &str) -> Vec<Range<usize>> {
    parts
        .filter(|part| is_literal(part))
        .map(|part| range_of(part, text))
        .collect()
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || character == '"'
}

/// A URL, as slices of the text that holds it. A strict parser would refuse just the addresses that
/// people get wrong.
struct Url<'a> {
    /// `user` or `user:password`. It is empty if the URL has neither.
    login: &'a str,
    host_and_path: &'a str,
    /// The query and the fragment.
    query: &'a str,
}

/// Every URL in `text`, also one in the query of another.
fn urls(text: &str) -> Vec<Url<'_>> {
    let mut urls = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("://") {
        let is_web = WEB_SCHEMES.iter().any(|scheme| before.ends_with(scheme));
        let word = after.split(ends_word).next().unwrap_or(after);
        let url = Url::parse(word, is_web);
        rest = if word.len() > LONGEST_SEARCHED_WORD {
            // A word with no end would be searched again for each URL in it.
            &after[word.len()..]
        } else {
            &text[range_of(url.host_and_path, text).end..]
        };
        urls.push(url);
    }
    urls
}

impl<'a> Url<'a> {
    /// `url` is what follows the `://`.
    fn parse(url: &'a str, is_web: bool) -> Self {
        let (login, location) = split_login(url, is_web);
        let location = location
            .split(['\'', '`', '<', '>'])
            .next()
            .unwrap_or(location);
        let (host_and_path, query) = location.split_once(['?', '#']).unwrap_or((location, ""));
        Self {
            login,
            host_and_path,
            query,
        }
    }

    fn credentials(&self) -> Vec<&'a str> {
        let mut credentials = Vec::new();
        if let Some((_, password)) = self.login.split_once(':') {
            credentials.push(password);
        }
        for (name, value) in self.parameters() {
            if is_secret_name(name) {
                credentials.push(value);
            }
        }
        credentials
    }

    fn random_parts(&self) -> Vec<&'a str> {
        let mut parts = Vec::new();
        let user = self.login.split(':').next().unwrap_or(self.login);
        if is_random(user, 12) {
            parts.push(user);
        }
        let path_segments = self.host_and_path.split('/').skip(1);
        parts.extend(path_segments.filter(|segment| is_random(segment, 16)));
        let values = self.parameters().map(|(_, value)| value);
        parts.extend(values.filter(|value| is_random(value, 12)));
        parts
    }

    /// The name and the value of each parameter in the query.
    fn parameters(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let pairs = self.query.split(['&', '#', ';']);
        pairs.filter_map(|pair| pair.split_once('='))
    }
}

/// Splits what follows the `://` into the login and the rest.
///
/// People paste passwords into URLs unescaped, so the login ends at the last `@`, unless a host
/// with a path came first.
fn split_login(url: &str, is_web: bool) -> (&str, &str) {
    let authority = url.split(['/', '?', '#']).next().unwrap_or(url);
    let searched = if password_may_go_on(authority, &url[authority.len()..], is_web) {
        url.split("://").next().unwrap_or(url)
    } else {
        authority
    };
    match searched.rfind('@') {
        Some(at) => (&url[..at], &url[at + 1..]),
        None => (&url[..0], url),
    }
}

/// Whether the `/`, `?` or `#` that seems to end the authority may be a part of a password. `after`
/// is the rest of the URL, from that character on.
fn password_may_go_on(authority: &str, after: &str, is_web: bool) -> bool {
    if let Some((login, _)) = authority.split_once('@') {
        // In a database's address, an @ of the password may come before its slash or hash.
        return !is_web && login.contains(':');
    }
    // The colons are those of an IPv6 address.
    if authority.contains(']') {
        return false;
    }
    let Some((host, port)) = authority.rsplit_once(':') else {
        return false;
    };
    if !is_number(port) {
        return true;
    }
    // `app:1999` is either a host and its port, or a user and the start of a password.
    let is_host = host.contains('.') || host == "localhost";
    let has_web_path = is_web && after.starts_with('/');
    !is_host && !has_web_path
}

/// Decodes `part` first, since an escape such as `%2C` puts digits among the words of a list.
fn is_random(part: &str, shortest: usize) -> bool {
    let decoded = percent_decode_str(part).decode_utf8_lossy();
    looks_random(&decoded.replace(['/', ',', ' ', ':'], "-"), shortest)
}
