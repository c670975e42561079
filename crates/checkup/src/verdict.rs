//! Picks the one cause of a failure from all the notes that may explain it.

use std::sync::Arc;
use std::time::Duration;

use mcptend_config::Entry;
use mcptend_diagnose::{
    Attempt, Change, LocalMachine, Note, Severity, Weight, of_failure, of_session, offered_tools,
    raised,
};
use mcptend_probe::{Failure, Observation};

use mcptend_model::{Stage, State};

use crate::experiment::{Control, Lab};
use crate::{Case, Experiments, Noted, Trial, Verdict};

pub(crate) const SLOW: Duration = Duration::from_secs(10);

pub(crate) struct Judge<'a> {
    pub lab: Lab<'a>,
    pub case: &'a Case,
    pub working: &'a [&'a Entry],
    pub is_signed_in: &'a dyn Fn() -> bool,
}

impl Judge<'_> {
    pub async fn judge(mut self) -> (Vec<Noted>, Option<Arc<Observation>>, Verdict) {
        let (case, mut notes) = (self.case, self.case.notes.clone());
        let attempt = case
            .seen
            .as_deref()
            .map(|seen| Attempt::new(&LocalMachine, &case.entry, seen, self.working));
        let mut seen = case.seen.clone();
        let verdict = match attempt
            .as_ref()
            .map(|attempt| (attempt, &attempt.seen.failure))
        {
            Some((attempt, Some(failure))) => {
                let (verdict, instead) = self.explain(attempt, failure, &mut notes).await;
                seen = instead.or(seen);
                verdict
            }
            Some((attempt, None)) => {
                notes.retain(|noted| {
                    !matches!(noted.note.weight, Weight::Prediction | Weight::Guess)
                });
                notes.extend(of_session(attempt).into_iter().map(Noted::of_probe));
                self.certain_cause(&mut notes)
                    .await
                    .unwrap_or_else(|| working(&case.entry, attempt.seen))
            }
            None => self.certain_cause(&mut notes).await.unwrap_or(Verdict::new(
                State::NotChecked,
                "it names nothing to start",
                "",
            )),
        };
        if let Experiments::OnEveryEdit(named) = self.lab.probing.experiments {
            let is_pending = |noted: &&mut Noted| {
                noted.trial == Trial::Untried
                    && noted.note.edits().is_some()
                    && noted.note.weight != Weight::Guess
            };
            for noted in notes
                .iter_mut()
                .filter(is_pending)
                .filter(|noted| noted.is_wanted_by_fix(named))
            {
                self.lab.extend_budget();
                noted.trial = self.lab.try_change(&noted.note).await.0;
            }
        }
        (notes, seen, verdict)
    }

    /// For a server that its agent refuses, whatever a launch shows.
    async fn certain_cause(&mut self, notes: &mut [Noted]) -> Option<Verdict> {
        let cause = notes.iter_mut().find(|noted| noted.is_fatal())?;
        cause.trial = self.lab.try_change(&cause.note).await.0;
        Some(Verdict::because(State::Broken, &cause.note))
    }

    /// Also returns what was seen with a change, where that is the better guess at what the agent gets.
    async fn explain(
        &mut self,
        attempt: &Attempt<'_>,
        failure: &Failure,
        notes: &mut Vec<Noted>,
    ) -> (Verdict, Option<Arc<Observation>>) {
        let (remarks, mut candidates): (Vec<Noted>, Vec<Noted>) = of_failure(attempt, failure)
            .into_iter()
            .map(Noted::of_probe)
            .partition(|noted| noted.note.weight == Weight::Remark);
        candidates.extend(notes.extract_if(.., |noted| noted.note.weight != Weight::Remark));
        candidates.sort_by_key(|noted| (rank(noted), noted.note.rule.priority()));
        if let Some(first) = candidates
            .iter()
            .find(|noted| noted.note.weight != Weight::Guess)
            .filter(|_| self.lab.has_work(&candidates))
        {
            self.lab.announce(&first.note.message);
        }
        let proof = self.experiment(attempt, &mut candidates).await;
        let is_certain_to_fail = matches!(failure, Failure::Spawn(..) | Failure::BadRequest { .. });
        let control = match proof {
            Some(_) if !is_certain_to_fail => self.lab.control().await,
            _ => Control::Fails,
        };
        let (cause, instead) = match proof {
            Some((index, _)) if control == Control::Inconclusive => {
                candidates[index].trial = Trial::Untried;
                (likeliest(&mut candidates, attempt), None)
            }
            Some((index, _)) if control == Control::Works => {
                candidates[index].trial = Trial::Untried;
                (Some(Noted::of_probe(raised::flaky_start(attempt))), None)
            }
            Some((index, seen)) => (Some(proven(&mut candidates, index)), Some(seen)),
            None => (likeliest(&mut candidates, attempt), None),
        };
        // What was found in the config still stands; the other explanations of the failure were only rivals.
        notes.extend(candidates.into_iter().filter(|noted| {
            noted.stage == Stage::Config
                && (instead.is_none() || noted.note.weight == Weight::Suspect)
        }));
        let Some(mut cause) = cause else {
            return (self.blameless(remarks, notes), None);
        };
        let outcome = match instead.filter(|seen| cause.note.is_hedged && seen.failure.is_none()) {
            Some(seen) => (working(attempt.entry, &seen), Some(seen)),
            None => {
                if cause.note.severity != Severity::Error {
                    (cause.note.severity, cause.stage) = (Severity::Error, Stage::Probe);
                }
                (Verdict::because(State::Broken, &cause.note), None)
            }
        };
        notes.insert(0, cause);
        outcome
    }

    /// Returns the index of the note whose change cured the server.
    async fn experiment(
        &mut self,
        attempt: &Attempt<'_>,
        candidates: &mut [Noted],
    ) -> Option<(usize, Arc<Observation>)> {
        let mut order: Vec<usize> = (0..candidates.len()).collect();
        // A search takes many launches, so it comes after every single change.
        order
            .sort_by_key(|&index| matches!(candidates[index].note.change, Some(Change::Search(_))));
        for index in order {
            let noted = &mut candidates[index];
            let seen;
            if let Some(Change::Search(search)) = &noted.note.change {
                let Some((note, found)) = self.lab.search(search, attempt).await else {
                    continue;
                };
                (noted.note, noted.trial, seen) = (note, Trial::Cured, Some(found));
            } else {
                (noted.trial, seen) = self.lab.try_change(&noted.note).await;
            }
            if let Some(seen) = seen.filter(|_| noted.trial == Trial::Cured) {
                return Some((index, seen));
            }
        }
        None
    }

    /// The server wants a sign-in, or redirects to where we do not follow.
    fn blameless(&self, remarks: Vec<Noted>, notes: &mut Vec<Noted>) -> Verdict {
        let agent = &self.case.entry.agent.name;
        let verdict = match remarks
            .iter()
            .find(|noted| noted.note.severity == Severity::Info)
        {
            Some(_) if (self.is_signed_in)() => {
                return Verdict::new(
                    State::NotChecked,
                    format!("it is reachable, and {agent} holds its sign-in"),
                    "",
                );
            }
            Some(sign_in) => Verdict::because(State::NeedsSignIn, &sign_in.note),
            None => Verdict::new(State::NotChecked, "it redirects to another host", ""),
        };
        notes.extend(remarks);
        verdict
    }
}

fn rank(noted: &Noted) -> u8 {
    match noted.note.weight {
        Weight::Prediction => 0,
        Weight::Cause | Weight::CauseForFile => 1,
        Weight::Suspect if noted.stage == Stage::Config => 2,
        Weight::Guess => 3,
        Weight::Suspect | Weight::Remark => 4,
    }
}

/// Where the config already shows what is wrong, that stays the finding, and the experiment gives it its cure.
fn proven(candidates: &mut Vec<Noted>, index: usize) -> Noted {
    let proof = candidates.remove(index);
    if proof.note.weight == Weight::Guess
        && candidates
            .first()
            .is_some_and(|first| first.note.weight == Weight::Prediction)
    {
        let Noted { note, stage, .. } = candidates.remove(0);
        return Noted {
            note: Note {
                hint: proof.note.hint,
                change: proof.note.change,
                ..note
            },
            stage,
            ..proof
        };
    }
    let weight = if proof.note.weight == Weight::Guess {
        Weight::Cause
    } else {
        proof.note.weight
    };
    Noted {
        note: proof.note.weighing(weight),
        ..proof
    }
}

fn likeliest(candidates: &mut Vec<Noted>, attempt: &Attempt<'_>) -> Option<Noted> {
    let is_standing = |noted: &Noted| match noted.note.weight {
        Weight::Guess => false,
        Weight::Suspect => noted.trial != Trial::Unchanged,
        _ => true,
    };
    let mut cause = candidates.remove(candidates.iter().position(is_standing)?);
    if cause.note.weight == Weight::Suspect && cause.stage == Stage::Config {
        cause.note.message += &attempt.quote();
    }
    cause.is_suspected = cause.note.weight == Weight::Suspect
        && (cause.stage == Stage::Config || cause.note.change.is_some());
    Some(cause)
}

fn working(entry: &Entry, seen: &Observation) -> Verdict {
    let counts = format!(
        "{} tool(s), {} resource(s), {} prompt(s)",
        offered_tools(entry, seen).count(),
        seen.resources.unwrap_or(0),
        seen.prompts.unwrap_or(0)
    );
    if seen.elapsed > SLOW {
        Verdict::new(
            State::Slow,
            format!(
                "initialize ok after {:.0} s, {counts}",
                seen.elapsed.as_secs_f32()
            ),
            "install its package beforehand, so that it starts faster",
        )
    } else {
        Verdict::new(State::Fine, format!("initialize ok, {counts}"), "")
    }
}
