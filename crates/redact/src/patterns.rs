//! Finds secrets by their look and their surroundings, without knowing their values.

use std::ops::Range;

use crate::is_secret_name;

const VENDOR_PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- sk_live_ sk_test_ rk_live_ xoxb- xoxp- \
    xoxa- xoxs- ntn_ lin_api_ pplx- gsk_ hf_ r8_ tvly- shpat_ shpss_ whsec_ npm_ dop_v1_ sbp_ figd_ AIza";

/// Every place in `text` that looks like a secret. The ranges may overlap.
pub(crate) fn secret_ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = url_secrets(text);
    for word in words(text) {
        let (name, after) = (&text[word.clone()], word.end);
        if is_vendor_token(name) {
            ranges.push(word);
        } else if ["bearer", "basic"]
            .iter()
            .any(|scheme| name.eq_ignore_ascii_case(scheme))
        {
            ranges.extend(
                text[after..]
                    .starts_with(' ')
                    .then(|| value_at(text, after + 1, true))
                    .flatten(),
            );
        } else {
            ranges.extend(assigned_value(text, word));
        }
    }
    ranges.extend(private_key(text));
    ranges
}

pub fn holds_secret(text: &str) -> bool {
    !secret_ranges(text).is_empty()
}

/// The first credential in `text` whose form names its issuer.
pub fn vendor_token(text: &str) -> Option<Range<usize>> {
    words(text)
        .find(|word| is_vendor_token(&text[word.clone()]))
        .or_else(|| private_key(text))
}

/// The secrets among a command's arguments, each with the index of its argument.
pub fn argument_secrets<S: AsRef<str>>(args: &[S]) -> Vec<(usize, &str)> {
    let mut secrets = Vec::new();
    let mut flag = "";
    for (index, arg) in args.iter().map(AsRef::as_ref).enumerate() {
        let follows_secret_flag =
            flag.starts_with('-') && !flag.contains(['=', ' ']) && is_secret_name(flag);
        if follows_secret_flag && !arg.starts_with("--") && is_literal(arg) {
            secrets.push((index, arg));
        } else if let Some((name, value)) =
            arg.split_once(['=', ':']).filter(|(name, _)| is_word(name))
            && is_secret_name(name)
            && !value.starts_with("//")
        {
            secrets.extend(is_literal(value.trim()).then(|| (index, value.trim())));
        } else {
            secrets.extend(
                secret_ranges(arg)
                    .into_iter()
                    .map(|range| (index, &arg[range])),
            );
        }
        flag = arg;
    }
    secrets
}

/// Passwords, secret query values and random path segments of every URL in `text`.
pub fn url_secrets(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut end = 0;
    for (at, _) in text.match_indices("://") {
        if at < end {
            continue;
        }
        let start = at + 3;
        end = start
            + text[start..]
                .find(|c: char| c.is_whitespace() || "\"'`<>".contains(c))
                .unwrap_or(text.len() - start);
        let url = &text[start..end];
        let offset = |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
        let mut hide = |part: &str| {
            ranges.extend(is_literal(part).then(|| offset(part)..offset(part) + part.len()))
        };
        let (login, place) = split_login(url);
        match login.split_once(':') {
            Some((_, password)) => hide(password),
            None if looks_random(login, 12) => hide(login),
            None => {}
        }
        let (path, query) = place.split_once(['?', '#']).unwrap_or((place, ""));
        path.split('/')
            .skip(1)
            .filter(|segment| looks_random(segment, 16))
            .for_each(&mut hide);
        for (name, value) in query
            .split(['&', '#', ';'])
            .filter_map(|pair| pair.split_once('='))
        {
            if is_secret_name(name) || looks_random(value, 12) {
                hide(value);
            }
        }
    }
    ranges
}

/// People paste passwords into URLs unescaped, so the login ends at the last `@` unless a port or path came first.
fn split_login(url: &str) -> (&str, &str) {
    let authority = url.split(['/', '?', '#']).next().unwrap_or(url);
    let has_odd_port = authority
        .rsplit_once(':')
        .is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let searched = if has_odd_port && !authority.contains(['@', ']']) {
        url
    } else {
        authority
    };
    searched
        .rfind('@')
        .map_or(("", url), |at| (&url[..at], &url[at + 1..]))
}

/// Whether `text` refers to a variable in any agent's syntax.
pub fn has_reference(text: &str) -> bool {
    let last = text.rsplit(' ').next().unwrap_or(text);
    let is_name = |name: &str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    };
    ["${", "{env:", "{file:", "$("]
        .iter()
        .any(|opening| text.contains(opening))
        || last.strip_prefix('$').is_some_and(is_name)
        || last
            .strip_prefix('%')
            .and_then(|rest| rest.strip_suffix('%'))
            .is_some_and(is_name)
}

/// Letters and digits mixed as no word or version is.
pub(crate) fn looks_random(text: &str, shortest: usize) -> bool {
    let is_mixed = |part: &str| {
        part.len() >= 8 && part.contains(char::is_alphabetic) && part.contains(char::is_numeric)
    };
    text.len() >= shortest
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_+=%".contains(c))
        && text.split(['-', '_']).any(is_mixed)
}

/// Whether a value is worth hiding: it is no reference, switch or path.
pub fn is_literal(value: &str) -> bool {
    const SWITCHES: [&str; 12] = [
        "true", "false", "yes", "no", "on", "off", "none", "null", "0", "1", "oauth", "bearer",
    ];
    let is_path = ["~/", "./", "../"]
        .iter()
        .any(|start| value.starts_with(start))
        || (value.starts_with('/') && !value.split('/').any(|part| looks_random(part, 12)));
    !value.is_empty()
        && !has_reference(value)
        && !is_path
        && !value.contains(crate::MASK)
        && !SWITCHES.iter().any(|word| value.eq_ignore_ascii_case(word))
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.')
}

fn is_word(text: &str) -> bool {
    text.chars().all(is_word_character)
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split(|c| !is_word_character(c))
        .filter(|word| !word.is_empty())
        .map(|word| {
            let start = word.as_ptr() as usize - text.as_ptr() as usize;
            start..start + word.len()
        })
}

fn is_vendor_token(word: &str) -> bool {
    if word.len() < 20 {
        return false;
    }
    // A package such as `sk-learn-model-server-tools` has a vendor's prefix, but only short lower-case words after it.
    let is_opaque = |rest: &str| {
        rest.len() >= 20
            && rest
                .split(['-', '_', '.'])
                .any(|part| part.len() >= 16 || looks_random(part, 8))
    };
    let is_aws = |rest: &str| {
        rest.len() >= 16
            && rest
                .bytes()
                .take(16)
                .all(|b| b.is_ascii_uppercase() || b.is_ascii_digit())
    };
    VENDOR_PREFIXES
        .split(' ')
        .any(|prefix| word.strip_prefix(prefix).is_some_and(is_opaque))
        || ["AKIA", "ASIA"]
            .iter()
            .any(|prefix| word.strip_prefix(prefix).is_some_and(is_aws))
        || (word.starts_with("eyJ") && word.matches('.').count() >= 2)
}

fn private_key(text: &str) -> Option<Range<usize>> {
    let start = text.find("-----BEGIN ")?;
    text[start..]
        .contains("PRIVATE KEY-----")
        .then_some(start..text.len())
}

/// The value in `name=value`, `"name": "value"` or `--name value`, where the name announces a secret.
fn assigned_value(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let is_flag = text[name.clone()].starts_with("--");
    let rest = text[name.end..].trim_start_matches(['"', '\'', '\\']);
    let (value, is_prose) = match rest.trim_start_matches(' ').split_at_checked(1)? {
        ("=", value) => (value, false),
        (":", value) if !value.starts_with("//") => (value, true),
        (",", value) if is_flag => (value, false),
        _ if is_flag && rest.starts_with(' ') => (rest, true),
        _ => return None,
    };
    let value = value.trim_start_matches([' ', '\\']);
    let is_assigned = is_secret_name(&text[name.clone()]) && !text[..name.start].ends_with('{');
    is_assigned.then(|| value_at(text, text.len() - value.len(), is_prose))?
}

/// In prose, as in "invalid token: expired", an unquoted value counts only if it is no ordinary word or name.
fn value_at(text: &str, start: usize, is_prose: bool) -> Option<Range<usize>> {
    let rest = &text[start..];
    let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''));
    let (start, value) = match quote {
        Some(quote) => {
            let mut escaped = false;
            let closes = |c: char| {
                !std::mem::replace(&mut escaped, false) && {
                    escaped = c == '\\';
                    c == quote
                } || c == '\n'
            };
            (start + 1, rest[1..].split(closes).next()?)
        }
        None => (
            start,
            rest.split(|c: char| c.is_whitespace() || "\"'`,;&".contains(c))
                .next()?,
        ),
    };
    let is_ordinary = |word: &str| {
        let word = word.trim_end_matches(['.', ')', ':']);
        word.chars().all(|c| c.is_ascii_uppercase() || c == '_')
            || (word.len() < 16 && word.chars().all(|c| c.is_alphabetic() || c == '_'))
    };
    let is_structure = quote.is_none() && value.starts_with(['{', '[', '<']);
    let is_spared = is_structure
        || value.starts_with("--")
        || (is_prose && quote.is_none() && is_ordinary(value));
    (is_literal(value) && !is_spared).then_some(start..start + value.len())
}
