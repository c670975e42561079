//! Credentials whose form names their issuer, and private keys.

use std::ops::Range;

use crate::words::{looks_random, words};

const VENDOR_PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- sk_live_ sk_test_ rk_live_ xoxb- xoxp- \
    xoxa- xoxs- ntn_ lin_api_ pplx- gsk_ hf_ r8_ tvly- shpat_ shpss_ whsec_ npm_ dop_v1_ sbp_ figd_ AIza";

/// The first credential in `text` whose form names its issuer.
pub fn vendor_token(text: &str) -> Option<Range<usize>> {
    words(text)
        .find(|word| is_vendor_token(&text[word.clone()]))
        .or_else(|| private_keys(text).into_iter().next())
}

pub(crate) fn is_vendor_token(word: &str) -> bool {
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

/// Each from its first line to its last, or to the end of a text that is cut.
pub(crate) fn private_keys(text: &str) -> Vec<Range<usize>> {
    const LONGEST_TITLE: usize = 48;
    let mut keys: Vec<Range<usize>> = Vec::new();
    for (start, _) in text.match_indices("-----BEGIN ") {
        let title = &text[start..text.floor_char_boundary(start + LONGEST_TITLE)];
        if !title.contains("PRIVATE KEY") || keys.last().is_some_and(|last| start < last.end) {
            continue;
        }
        let end = text[start..].find("-----END ").and_then(|at| {
            let title = start + at + "-----END ".len();
            Some(title + text[title..].find("-----")? + "-----".len())
        });
        keys.push(start..end.unwrap_or(text.len()));
    }
    keys
}
