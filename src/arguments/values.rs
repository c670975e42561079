//! Reads the values of flags. Each error ends clap's sentence "invalid value 'x' for '--flag': ".

use std::time::Duration;

use mcptend_checkup::did_you_mean;
use mcptend_config::Profile;
use mcptend_diagnose::Rule;
use mcptend_launch::Platform;

pub fn agent(id: &str) -> Result<&'static Profile, String> {
    let ids = || Profile::all().iter().map(|agent| agent.id.as_str());
    let all = || format!("the agents are {}", Vec::from_iter(ids()).join(", "));
    Profile::named(&id.to_lowercase()).ok_or_else(|| did_you_mean(id, ids()).unwrap_or_else(all))
}

pub fn rule(code: &str) -> Result<&'static Rule, String> {
    Rule::named(code).ok_or_else(|| {
        let near = did_you_mean(code, Rule::all().iter().map(|rule| rule.code));
        near.unwrap_or("there is no such rule; `mcptend explain` lists them all".into())
    })
}

pub fn platform(id: &str) -> Result<Platform, String> {
    let named = Platform::ALL
        .into_iter()
        .find(|platform| platform.id().eq_ignore_ascii_case(id));
    named.ok_or_else(|| "the systems are linux, macos and windows".into())
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .filter(|seconds| !seconds.is_zero())
        .ok_or_else(|| "expected a number of seconds above 0".into())
}
