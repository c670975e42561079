//! Reads the values of flags. Each error ends clap's sentence "invalid value 'x' for '--flag': ".

use std::time::Duration;

use mcptend_config::{Profile, name_key};
use mcptend_diagnose::Rule;
use mcptend_launch::Platform;

const MOST_SUGGESTIONS: usize = 3;

pub fn agent(id: &str) -> Result<&'static Profile, String> {
    Profile::named(&id.to_lowercase()).ok_or_else(|| {
        let ids: Vec<&str> = Profile::all().iter().map(|agent| agent.id.as_str()).collect();
        suggestion(id, &ids).unwrap_or_else(|| format!("the agents are {}", ids.join(", ")))
    })
}

pub fn rule(code: &str) -> Result<&'static Rule, String> {
    Rule::named(code).ok_or_else(|| {
        let codes: Vec<&str> = Rule::all().iter().map(|rule| rule.code).collect();
        suggestion(code, &codes).unwrap_or_else(|| "there is no such rule; `mcptend explain` lists them all".into())
    })
}

pub fn platform(id: &str) -> Result<Platform, String> {
    let named = Platform::ALL.into_iter().find(|platform| platform.id().eq_ignore_ascii_case(id));
    named.ok_or_else(|| "the systems are linux, macos and windows".into())
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or_else(|| "expected a number of seconds above 0".into())
}

/// The known words that `typed` is a slip for, or else those that it is a part of, or that are a part of it.
fn suggestion(typed: &str, known: &[&str]) -> Option<String> {
    let typed = name_key(typed);
    let slips = |word: &&str| strsim::damerau_levenshtein(&name_key(word), &typed);
    let fewest = known.iter().map(slips).min().filter(|&fewest| fewest <= typed.len() / 4);
    let is_near = |word: &&str| match (fewest, name_key(word)) {
        (Some(fewest), _) => slips(word) == fewest,
        (None, word) => typed.len() > 2 && (word.contains(&typed) || typed.starts_with(&word)),
    };
    let near: Vec<&str> = known.iter().copied().filter(is_near).collect();
    (1..=MOST_SUGGESTIONS).contains(&near.len()).then(|| format!("did you mean {}?", near.join(" or ")))
}
