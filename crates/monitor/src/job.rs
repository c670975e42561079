//! Checks one group of entries in two steps, so that the first verdict is out before any experiment begins.

use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use mcptend_checkup::{Case, Checkup, Experiments, Probing, ToolNews};
use mcptend_config::fingerprint;
use mcptend_launch::is_this_machine;
use mcptend_probe::{Failure, NetworkFault};
use mcptend_status::State;
use url::Url;

use crate::outcome::Teller;
use crate::record::{Checked, Sighting};

const PULSE: Duration = Duration::from_secs(1);
const LONGEST_GAP: Duration = Duration::from_secs(6);

pub(crate) enum Done {
    /// The checkup still waits for its verdicts, which the sightings have from a copy.
    Sighted(Box<Checkup>, Vec<(String, Sighting)>, ToolNews),
    Explained(Vec<(String, Checked)>, ToolNews),
    /// What was seen cannot be believed, and should be checked again.
    Spoilt,
}

pub(crate) async fn sight(mut checkup: Checkup, cap: Duration) -> Done {
    unless_asleep(async move {
        let probing = Probing {
            cap,
            experiments: Experiments::None,
            observer: &(),
        };
        checkup.start(probing).await;
        let (judged, news) = judged(checkup.clone(), probing).await;
        let sightings = judged
            .into_iter()
            .map(|(case, checked)| (case.key(), sighting(&case, checked)));
        Done::Sighted(Box::new(checkup), sightings.collect(), news)
    })
    .await
}

pub(crate) async fn explain(checkup: Checkup, cap: Duration) -> Done {
    unless_asleep(async move {
        let probing = Probing {
            cap,
            experiments: Experiments::OnFailures,
            observer: &(),
        };
        let (judged, news) = judged(checkup, probing).await;
        let results = judged
            .into_iter()
            .map(|(case, checked)| (case.key(), checked));
        Done::Explained(results.collect(), news)
    })
    .await
}

/// The cases that had no verdict, each with the one that it now has.
async fn judged(mut checkup: Checkup, probing: Probing<'_>) -> (Vec<(Case, Checked)>, ToolNews) {
    let were_open: Vec<bool> = checkup
        .cases
        .iter()
        .map(|case| case.verdict.is_none())
        .collect();
    checkup.judge(probing).await;
    checkup.drop_unreported();
    let news = std::mem::take(&mut checkup.news);
    let teller = Teller {
        checkup: &checkup,
        masker: &checkup.masker(),
    };
    let checked = |case: &Case| {
        let line = case.entry.file.position(case.entry.place.span.start).line;
        (
            case.clone(),
            Checked {
                at: Timestamp::now(),
                line,
                outcome: teller.outcome(case),
            },
        )
    };
    let open = checkup
        .cases
        .iter()
        .zip(were_open)
        .filter(|(_, was_open)| *was_open);
    (open.map(|(case, _)| checked(case)).collect(), news)
}

fn sighting(case: &Case, checked: Checked) -> Sighting {
    let failure = case.seen.as_ref().and_then(|seen| seen.failure.as_ref());
    let code = case
        .verdict
        .as_ref()
        .and_then(|verdict| verdict.code)
        .unwrap_or_default();
    // Times and process ids differ on every start.
    let wording = checked.outcome.message.replace(char::is_numeric, "");
    let is_broken = checked.outcome.state == State::Broken;
    let unreached = match failure {
        Some(
            Failure::Silent(_)
            | Failure::Network(
                NetworkFault::UnknownHost | NetworkFault::Proxy | NetworkFault::Other,
                _,
            ),
        ) if case.entry.endpoint().is_some() => other_machine(case),
        _ => (code == "package-download-failed").then(|| code.into()),
    };
    Sighting {
        symptom: is_broken.then(|| fingerprint(&[code, &wording])),
        timed_out: matches!(failure, Some(Failure::Silent(_))),
        unreached: unreached.map(|host| fingerprint(&[&host])),
        is_unsure: case.notes.first().is_some_and(|cause| cause.note.is_hedged),
        checked,
    }
}

fn other_machine(case: &Case) -> Option<String> {
    let url = Url::parse(case.entry.endpoint()?.url.expose()).ok()?;
    url.host_str()
        .filter(|_| !is_this_machine(&url))
        .map(String::from)
}

/// Sleep cuts connections and runs out time limits, so work that it falls into is thrown away.
async fn unless_asleep(work: impl Future<Output = Done>) -> Done {
    let mut work = Box::pin(work);
    loop {
        // The wall clock, since the monotonic one stands still during sleep.
        let before = SystemTime::now();
        let done = tokio::time::timeout(PULSE, &mut work).await;
        match done {
            _ if before.elapsed().is_ok_and(|gap| gap > LONGEST_GAP) => return Done::Spoilt,
            Ok(done) => return done,
            Err(_) => {}
        }
    }
}
