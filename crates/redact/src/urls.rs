//! The secrets that an address can hold.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use crate::words::{is_number, looks_random, range_of};
use crate::{is_literal, is_secret_name};

/// What is surely a credential in each URL of `text`: a password, or a query value with a secret's name.
pub fn url_credentials(text: &str) -> Vec<Range<usize>> {
    let credentials = urls(text).into_iter().flat_map(|url| url.credentials());
    literal_ranges(credentials, text)
}

/// Also what may be one: a random user, path segment or query value.
pub fn url_secrets(text: &str) -> Vec<Range<usize>> {
    let secrets = urls(text)
        .into_iter()
        .flat_map(|url| [url.credentials(), url.random_parts()]);
    literal_ranges(secrets.flatten(), text)
}

/// The password of each `user:password@host` that has no scheme, as Go's and Oracle's drivers take it.
pub(crate) fn bare_login_passwords(text: &str) -> Vec<Range<usize>> {
    let passwords = text
        .split(|c: char| c.is_whitespace() || c == '"')
        .filter_map(|word| {
            let (login, place) = word.rsplit_once('@').filter(|_| !word.contains("://"))?;
            let (user, password) = login.split_once(':')?;
            // A package has a version after its @, and an image a digest.
            let is_host = place
                .starts_with(|c: char| c.is_ascii_alphanumeric() || c == '(' || c == '/')
                && place.contains(['(', ':', '/'])
                && !place.starts_with("sha256:");
            let is_source = ["npm", "jsr", "github", "git", "mailto"].contains(&user);
            (is_host && !is_source).then_some(password)
        });
    literal_ranges(passwords, text)
}

fn literal_ranges<'a>(parts: impl Iterator<Item = &'a str>, text: &str) -> Vec<Range<usize>> {
    let literals = parts.filter(|part| is_literal(part));
    literals.map(|part| range_of(part, text)).collect()
}

/// Slices of a text. A strict parser would refuse just the addresses that people get wrong.
struct Url<'a> {
    login: &'a str,
    path: &'a str,
    query: &'a str,
}

fn urls(text: &str) -> Vec<Url<'_>> {
    let mut urls = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("://") {
        let is_web = ["http", "https", "ws", "wss"]
            .iter()
            .any(|scheme| before.ends_with(scheme));
        let word = after
            .split(|c: char| c.is_whitespace() || c == '"')
            .next()
            .unwrap_or(after);
        let (login, place) = split_login(word, is_web);
        let place = place.split(['\'', '`', '<', '>']).next().unwrap_or(place);
        let (path, query) = place.split_once(['?', '#']).unwrap_or((place, ""));
        urls.push(Url { login, path, query });
        rest = &text[range_of(path, text).end..];
        // A word with no end would be searched again for each URL in it.
        if word.len() > 2048 {
            rest = &after[word.len()..];
        }
    }
    urls
}

/// People paste passwords into URLs unescaped, so the login ends at the last `@`, unless a host with a path came
/// first.
fn split_login(url: &str, is_web: bool) -> (&str, &str) {
    let authority = url.split(['/', '?', '#']).next().unwrap_or(url);
    let is_cut_password = match authority.rsplit_once(':') {
        _ if authority.contains(['@', ']']) => false,
        Some((host, port)) if is_number(port) => {
            let is_host = host.contains('.') || host == "localhost";
            !is_host && (!is_web || !url[authority.len()..].starts_with('/'))
        }
        Some(_) => true,
        None => false,
    };
    // In a database's address, an @ of the password may come before its slash or hash.
    let has_password = authority
        .split('@')
        .next()
        .is_some_and(|login| login.contains(':'));
    let searched = match is_cut_password || (!is_web && has_password && authority.contains('@')) {
        true => url.split("://").next().unwrap_or(url),
        false => authority,
    };
    match searched.rfind('@') {
        Some(at) => (&url[..at], &url[at + 1..]),
        None => (&url[..0], url),
    }
}

impl<'a> Url<'a> {
    fn credentials(&self) -> Vec<&'a str> {
        let password = self.login.split_once(':').map(|(_, password)| password);
        let named = self.parameters().filter(|(name, _)| is_secret_name(name));
        password
            .into_iter()
            .chain(named.map(|(_, value)| value))
            .collect()
    }

    fn random_parts(&self) -> Vec<&'a str> {
        let mut parts = Vec::new();
        let user = self.login.split(':').next().unwrap_or(self.login);
        if is_random(user, 12) {
            parts.push(user);
        }
        parts.extend(
            self.path
                .split('/')
                .skip(1)
                .filter(|segment| is_random(segment, 16)),
        );
        let values = self.parameters().map(|(_, value)| value);
        parts.extend(values.filter(|value| is_random(value, 12)));
        parts
    }

    fn parameters(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let pairs = self.query.split(['&', '#', ';']);
        pairs.filter_map(|pair| pair.split_once('='))
    }
}

/// An escape such as `%2C` puts digits among the words of a list.
fn is_random(part: &str, shortest: usize) -> bool {
    let decoded = percent_decode_str(part).decode_utf8_lossy();
    looks_random(&decoded.replace(['/', ',', ' ', ':'], "-"), shortest)
}
