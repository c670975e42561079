//! Finds private keys, and credentials whose form names their issuer.

use std::ops::Range;

use crate::words::{looks_random, words};

/// How vendors' tokens begin, with a space between each two.
const VENDOR_PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- sk_live_ sk_test_ \
    rk_live_ xoxb- xoxp- xoxa- xoxs- ntn_ lin_api_ pplx- gsk_ hf_ r8_ tvly- shpat_ shpss_ whsec_ \
    npm_ dop_v1_ sbp_ figd_ AIza";
const SHORTEST_TOKEN: usize = 20;
/// How far into a `-----BEGIN ` line the words `PRIVATE KEY` are looked for.
const LONGEST_KEY_HEADER: usize = 48;

/// The first credential in `text` whose form names its issuer, or else its first private key.
pub fn vendor_token(text: &str) -> Option<Range<usize>> {
    words(text)
        .find(|word| is_vendor_token(&text[word.clone()]))
        .or_else(|| private_keys(text).into_iter().next())
}

pub(crate) fn is_vendor_token(word: &str) -> bool {
    if word.len() < SHORTEST_TOKEN {
        return false;
    }
    is_prefixed_token(word) || is_aws_key_id(word) || is_jwt(word)
}

fn is_prefixed_token(word: &str) -> bool {
    VENDOR_PREFIXES
        .split(' ')
        .filter_map(|prefix| word.strip_prefix(prefix))
        .any(is_token_body)
}

/// A package such as `sk-learn-model-server-tools` has a vendor's prefix too, but only short
/// lower-case words after it.
fn is_token_body(body: &str) -> bool {
    let is_generated = |part: &str| part.len() >= 16 || looks_random(part, 8);
    body.len() >= 20 && body.split(['-', '_', '.']).any(is_generated)
}

/// `AKIA` or `ASIA`, and then 16 capitals or digits.
fn is_aws_key_id(word: &str) -> bool {
    if !word.starts_with("AKIA") && !word.starts_with("ASIA") {
        return false;
    }
    let Some(id) = word.as_bytes().get(4..20) else {
        return false;
    };
    id.iter()
        .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

/// A JSON Web Token has three parts, and `eyJ` is how base64 spells the `{"` that opens the first.
fn is_jwt(word: &str) -> bool {
    word.starts_with("eyJ") && word.matches('.').count() >= 2
}

/// Each PEM private key, from its first line to its last, or to the end of a text that is cut.
pub(crate) fn private_keys(text: &str) -> Vec<Range<usize>> {
    let mut keys: Vec<Range<usize>> = Vec::new();
    for (start, _) in text.match_indices("-----BEGIN ") {
        let header = &text[start..text.floor_char_boundary(start + LONGEST_KEY_HEADER)];
        let is_inside_last_key = keys.last().is_some_and(|last| start < last.end);
        if !header.contains("PRIVATE KEY") || is_inside_last_key {
            continue;
        }
        let end = end_of_key(text, start).unwrap_or(text.len());
        keys.push(start..end);
    }
    keys
}

/// Where the first `-----END …-----` after `start` ends.
fn end_of_key(text: &str, start: usize) -> Option<usize> {
    let (_, footer) = text[start..].split_once("-----END ")?;
    let (_, after_key) = footer.split_once("-----")?;
    Some(text.len() - after_key.len())
}
