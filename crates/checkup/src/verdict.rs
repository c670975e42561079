//! Picks the one cause of a failure from all the notes that may explain it.

use std::sync::Arc;

use mcptend_config::Entry;
use mcptend_diagnose::{
    Attempt, Change, LocalMachine, Note, Rule, Trial, Weight, may_explain, of_failure, of_session,
    offered_tools, raised,
};
use mcptend_model::{Severity, Stage, State};
use mcptend_probe::{Failure, Observation};

use crate::case::{Case, Verdict};
use crate::experiment::{Control, Lab};
use crate::probing::{Experiments, SLOW};

pub(crate) struct Judge<'a> {
    pub lab: Lab<'a>,
    pub case: &'a Case,
    /// The entries of the same server that work in other agents.
    pub working: &'a [&'a Entry],
    pub is_signed_in: &'a dyn Fn() -> bool,
}

/// What takes the place of a case's own fields.
pub(crate) struct Judgement {
    /// The cause of a failure comes first.
    pub notes: Vec<Note>,
    pub seen: Option<Arc<Observation>>,
    pub verdict: Verdict,
}

/// The note that explains a failure.
struct Cause {
    note: Note,
    /// What was seen with its change, if that cured the server.
    cured: Option<Arc<Observation>>,
}

impl Judge<'_> {
    pub async fn judge(mut self) -> Judgement {
        let case = self.case;
        let notes = case.notes.clone();
        let mut judgement = match case.seen.as_deref() {
            Some(seen) => {
                let attempt = Attempt::new(&LocalMachine, &case.entry, seen, self.working);
                match &seen.failure {
                    Some(failure) => self.judge_failure(&attempt, failure, notes).await,
                    None => self.judge_answer(&attempt, notes).await,
                }
            }
            None => {
                let verdict = Verdict::new(State::NotChecked, "it names nothing to start", "");
                self.unless_refused(notes, verdict).await
            }
        };
        if let Experiments::OnEveryEdit(named) = self.lab.probing.experiments {
            self.try_remaining_edits(&mut judgement.notes, named).await;
        }
        let verdict = &judgement.verdict;
        tracing::debug!("{}: {}", verdict.state.label(), verdict.message);
        judgement
    }

    async fn judge_answer(&mut self, attempt: &Attempt<'_>, mut notes: Vec<Note>) -> Judgement {
        // These foretold or explained a failure that has not come.
        notes.retain(|note| !matches!(note.weight, Weight::Prediction | Weight::Guess));
        notes.extend(of_session(attempt));
        self.unless_refused(notes, working(attempt.entry, attempt.seen))
            .await
    }

    /// A server that its agent refuses is broken, whatever a launch shows.
    async fn unless_refused(&mut self, mut notes: Vec<Note>, mut verdict: Verdict) -> Judgement {
        if let Some(cause) = notes.iter_mut().find(|note| note.is_cause()) {
            self.lab.try_change(cause).await;
            verdict = Verdict::because(State::Broken, cause);
        }
        self.judgement(notes, verdict)
    }

    async fn judge_failure(
        &mut self,
        attempt: &Attempt<'_>,
        failure: &Failure,
        mut notes: Vec<Note>,
    ) -> Judgement {
        let (remarks, mut candidates): (Vec<Note>, Vec<Note>) = of_failure(attempt, failure)
            .into_iter()
            .partition(|note| note.weight == Weight::Remark);
        candidates.extend(notes.extract_if(.., |note| note.weight != Weight::Remark));
        candidates.sort_by_key(|note| (rank(note), note.support, note.rule.priority()));
        let cause = self.take_cause(attempt, failure, &mut candidates).await;

        // The other explanations of the failure were only rivals. What was found in the config still stands, but for
        // what foretold a failure that another change has cured.
        let is_cured = cause.as_ref().is_some_and(|cause| cause.cured.is_some());
        candidates.retain(|note| {
            note.stage == Stage::Config && (!is_cured || note.weight == Weight::Suspect)
        });
        notes.extend(candidates);
        match cause {
            Some(cause) => self.blame(cause, notes),
            None => self.blame_nothing(remarks, notes),
        }
    }

    /// Takes the cause out of the candidates: the one that an experiment proves, or else the likeliest.
    async fn take_cause(
        &mut self,
        attempt: &Attempt<'_>,
        failure: &Failure,
        candidates: &mut Vec<Note>,
    ) -> Option<Cause> {
        if self.lab.has_work(candidates)
            && let Some(first) = candidates.iter().find(|note| note.weight != Weight::Guess)
        {
            self.lab.announce(&first.message);
        }
        let Some((index, seen)) = self.experiment(attempt, candidates).await else {
            return take_likeliest(candidates, attempt);
        };
        // These would fail again in any case, so a second launch without the change is spared.
        let control = if matches!(failure, Failure::Spawn(..) | Failure::BadRequest { .. }) {
            Control::Fails
        } else {
            self.lab.control().await
        };
        match control {
            Control::Fails => Some(Cause {
                note: take_proven(candidates, index),
                cured: Some(seen),
            }),
            Control::Works => {
                candidates[index].trial = Trial::Untried;
                Some(Cause {
                    note: raised::flaky_start(attempt),
                    cured: None,
                })
            }
            Control::Inconclusive => {
                candidates[index].trial = Trial::Untried;
                take_likeliest(candidates, attempt)
            }
        }
    }

    /// Returns the index of the note whose change cured the server, and what was seen with it.
    async fn experiment(
        &mut self,
        attempt: &Attempt<'_>,
        candidates: &mut [Note],
    ) -> Option<(usize, Arc<Observation>)> {
        for (index, note) in candidates.iter_mut().enumerate() {
            if let Some(seen) = self.lab.try_change(note).await {
                return Some((index, seen));
            }
        }
        // A search takes many launches, so it comes after every single change.
        for (index, note) in candidates.iter_mut().enumerate() {
            if let Some(Change::Search(search)) = &note.change
                && let Some((concluded, seen)) = self.lab.search(search, attempt).await
            {
                *note = Note {
                    stage: note.stage,
                    trial: Trial::Cured,
                    ..concluded
                };
                return Some((index, seen));
            }
        }
        None
    }

    fn blame(&self, cause: Cause, mut notes: Vec<Note>) -> Judgement {
        let Cause { mut note, cured } = cause;
        // The failure rests on an unverified fact, so the cured launch is the better guess at what the agent gets.
        if note.is_hedged
            && let Some(seen) = cured.clone()
            && seen.failure.is_none()
        {
            notes.insert(0, note);
            return Judgement {
                notes,
                verdict: working(&self.case.entry, &seen),
                seen: Some(seen),
            };
        }
        note.is_cure_partial = cured.is_some_and(|seen| seen.failure.is_some());
        // It is the probe that has made an error of what the config only warned of.
        if note.severity != Severity::Error {
            note.severity = Severity::Error;
            note.stage = Stage::Probe;
        }
        let verdict = Verdict::because(State::Broken, &note);
        notes.insert(0, note);
        self.judgement(notes, verdict)
    }

    /// The server wants a sign-in, or redirects to where we do not follow.
    fn blame_nothing(&self, remarks: Vec<Note>, mut notes: Vec<Note>) -> Judgement {
        let sign_in = remarks.iter().find(|note| note.severity == Severity::Info);
        if sign_in.is_some() && (self.is_signed_in)() {
            let message = format!(
                "it is reachable, and {} holds its sign-in",
                self.case.entry.agent.name
            );
            return self.judgement(notes, Verdict::new(State::NotChecked, message, ""));
        }
        let verdict = match sign_in {
            Some(sign_in) => Verdict::because(State::NeedsSignIn, sign_in),
            None => Verdict::new(State::NotChecked, "it redirects to another host", ""),
        };
        notes.extend(remarks);
        self.judgement(notes, verdict)
    }

    /// `fix` offers no edit that it could have tried and has not.
    async fn try_remaining_edits(&mut self, notes: &mut [Note], named: &[&Rule]) {
        for note in notes {
            let is_pending = note.trial == Trial::Untried
                && note.edits().is_some()
                && note.weight != Weight::Guess;
            if is_pending && note.is_wanted_by_fix(named) {
                self.lab.extend_budget();
                self.lab.try_change(note).await;
            }
        }
    }

    fn judgement(&self, notes: Vec<Note>, verdict: Verdict) -> Judgement {
        let seen = self.case.seen.clone();
        Judgement {
            notes,
            seen,
            verdict,
        }
    }
}

/// The lowest is tried first, and is taken for the cause if no experiment proves one.
fn rank(note: &Note) -> u8 {
    match note.weight {
        Weight::Prediction => 0,
        Weight::Cause | Weight::CauseForFile => 1,
        Weight::Suspect if note.stage == Stage::Config => 2,
        Weight::Guess => 3,
        Weight::Suspect | Weight::Remark => 4,
    }
}

fn take_proven(candidates: &mut Vec<Note>, index: usize) -> Note {
    let mut proven = candidates.remove(index);
    if proven.weight != Weight::Guess {
        return proven;
    }
    // Where the config already shows what is wrong, that stays the finding, and the guess gives it its cure. A server
    // may start in spite of a mere warning, so another rule's cure proves nothing about one.
    let is_foretold = candidates.first().is_some_and(|first| {
        let is_fatal = first.severity == Severity::Error && first.trial != Trial::Unchanged;
        first.weight == Weight::Prediction && (is_fatal || first.rule.code == proven.rule.code)
    });
    if is_foretold {
        let mut foretold = candidates.remove(0);
        foretold.hint = proven.hint;
        foretold.change = proven.change;
        foretold.trial = proven.trial;
        return foretold;
    }
    proven.weight = Weight::Cause;
    proven
}

fn take_likeliest(candidates: &mut Vec<Note>, attempt: &Attempt<'_>) -> Option<Cause> {
    let still_stands = |note: &Note| match note.weight {
        Weight::Guess => false,
        Weight::Suspect => match note.trial {
            Trial::Unchanged => false,
            Trial::Changed => true,
            _ => note.stage == Stage::Probe || may_explain(note, attempt),
        },
        _ => true,
    };
    let mut first = candidates.iter().position(still_stands)?;
    if let Some(rival) = candidates
        .iter()
        .position(|note| displaces(note, &candidates[first]))
    {
        first = rival;
    }
    // Where the server's error points at a value that the config already shows to be faulty, that fault is the cause.
    let is_behind_it = |note: &Note| {
        note.stage == Stage::Config
            && note.span.is_some()
            && note.span == candidates[first].span
            && still_stands(note)
    };
    let index = candidates.iter().position(is_behind_it).unwrap_or(first);
    let mut note = candidates.remove(index);
    let is_pointed_at = index != first;
    note.is_suspected |= !is_pointed_at && is_doubtful(&note, attempt);

    // A note on the config has not seen the failure, so unless that is beyond doubt, its description goes with it.
    let is_evident = note.is_cause() || (note.severity == Severity::Error && !note.is_suspected);
    if note.stage == Stage::Config && !is_evident {
        let description = candidates
            .iter()
            .rfind(|other| other.stage == Stage::Probe && other.weight != Weight::Guess);
        if let Some(description) = description {
            note.message += &format!("; {}", description.message);
        }
    }
    Some(Cause { note, cured: None })
}

/// Whether `rival` explains the failure better than a note whose change has been tried in vain.
fn displaces(rival: &Note, note: &Note) -> bool {
    // What has to be mended in any case stays first, and the failure is described with it.
    let is_mere_forecast = note.weight == Weight::Prediction && !note.is_edit_sure;
    let is_alternative = is_mere_forecast || rival.rule.code == note.rule.code;
    note.trial == Trial::Unchanged
        && is_alternative
        && rival.weight == Weight::Cause
        && rival.trial != Trial::Unchanged
}

/// Whether little ties a note that no experiment has proved to this failure.
fn is_doubtful(note: &Note, attempt: &Attempt<'_>) -> bool {
    let has_started = !matches!(attempt.seen.failure, Some(Failure::Spawn(..)));
    let is_refuted = has_started && note.trial == Trial::Unchanged;
    match note.weight {
        Weight::Suspect => note.stage == Stage::Config || note.change.is_some(),
        Weight::Prediction => is_refuted || !may_explain(note, attempt),
        _ => is_refuted && note.stage == Stage::Probe,
    }
}

fn working(entry: &Entry, seen: &Observation) -> Verdict {
    let counts = format!(
        "{} tool(s), {} resource(s), {} prompt(s)",
        offered_tools(entry, seen).count(),
        seen.resources.unwrap_or(0),
        seen.prompts.unwrap_or(0)
    );
    if seen.elapsed <= SLOW {
        return Verdict::new(State::Fine, format!("initialize ok, {counts}"), "");
    }
    let message = format!(
        "initialize ok after {:.0} s, {counts}",
        seen.elapsed.as_secs_f32()
    );
    Verdict::new(
        State::Slow,
        message,
        "install its package beforehand, so that it starts faster",
    )
}
