//! Starts a server from a file that is not written yet, as its agent would, and cures what can be cured.

use std::sync::Arc;

use mcptend_checkup::{Case, Checkup, Experiments, Request, review};
use mcptend_config::{Document, Edit, Entry, Keys, Profile};
use mcptend_diagnose::{Note, Trial};
use mcptend_model::words::count;
use mcptend_model::{Clean, State};
use mcptend_report::text::{self, shape};

use crate::error::Error;
use crate::session::Session;

/// One cure can uncover the next fault.
const CURE_LIMIT: usize = 4;

/// Where an entry is to stand.
pub(crate) struct Slot<'a> {
    pub agent: &'static Profile,
    pub container: &'a Keys,
    pub name: &'a str,
}

/// The last start of an entry that is not written yet.
pub(crate) struct Tried {
    /// With the cures.
    pub file: Arc<Document>,
    pub case: Case,
    checkup: Checkup,
    /// The faults that were cured on the way.
    cured: Vec<Clean>,
}

impl Tried {
    pub fn is_broken(&self) -> bool {
        self.case.state() == Some(State::Broken)
    }
}

impl Slot<'_> {
    fn find<'c>(&self, checkup: &'c Checkup, file: &Document) -> Result<&'c Case, Error> {
        let found = checkup.cases.iter().rfind(|Case { entry, .. }| {
            entry.file.path == file.path
                && entry.name == self.name
                && entry.place.keys.parent() == *self.container
        });
        found.ok_or_else(|| {
            Error::Impossible(format!(
                "{} would not find {} in its file",
                self.agent.name, self.name
            ))
        })
    }
}

impl Session<'_> {
    /// Naming the file lets its server start, also in a project.
    fn request_for(&self, agent: &'static Profile, name: &str, file: &Document) -> Request {
        Request {
            agents: vec![agent],
            servers: vec![name.into()],
            paths: vec![file.path.clone()],
            ..self.request.clone()
        }
    }

    /// The entry as its agent would read it in `file`.
    pub(crate) fn entry_in(&self, file: &Arc<Document>, slot: &Slot<'_>) -> Result<Entry, Error> {
        let request = self.request_for(slot.agent, slot.name, file);
        let checkup = Checkup::examine(request, self.disk().with(Arc::clone(file)))?;
        Ok(slot.find(&checkup, file)?.entry.clone())
    }

    async fn start_from(
        &self,
        agent: &'static Profile,
        name: &str,
        file: &Arc<Document>,
    ) -> Result<Checkup, Error> {
        let request = self.request_for(agent, name, file);
        let disk = self.disk().with(Arc::clone(file));
        self.diagnose(request, disk, Experiments::OnFailures).await
    }

    /// Starts a server from a file that is not written yet, as `target` would, and shows how it went. Returns false if
    /// it is broken.
    pub(crate) async fn try_copy(
        &self,
        target: &'static Profile,
        name: &str,
        after: &Arc<Document>,
    ) -> Result<bool, Error> {
        let checkup = self.start_from(target, name, after).await?;
        self.show_start(&checkup, target);
        Ok(checkup.count(State::Broken) == 0)
    }

    /// Starts the entry, and again after each cure that is safe or that the user agrees to. A cure is made only if the
    /// entry stays `is_acceptable`.
    pub(crate) async fn try_and_cure(
        &self,
        mut file: Arc<Document>,
        slot: &Slot<'_>,
        is_acceptable: impl Fn(&Entry) -> bool,
    ) -> Result<Tried, Error> {
        let mut cured = Vec::new();
        loop {
            let checkup = self.start_from(slot.agent, slot.name, &file).await?;
            let case = slot.find(&checkup, &file)?.clone();
            let mut cure = None;
            if case.state() == Some(State::Broken) && cured.len() < CURE_LIMIT {
                let fits = |edits: &[Edit]| {
                    case.entry
                        .with_edits(edits, &checkup.disk)
                        .is_some_and(|it| is_acceptable(&it))
                };
                cure = case.notes.iter().find(|note| {
                    note.edits().is_some_and(fits) && self.takes(note, &case, &checkup)
                });
            }
            let edited = cure.and_then(|note| file.edited(note.edits()?).ok());
            let (Some(note), Some(edited)) = (cure, edited) else {
                return Ok(Tried {
                    file,
                    case,
                    checkup,
                    cured,
                });
            };
            cured.push(checkup.masker().text(&note.message));
            file = Arc::new(edited);
        }
    }

    fn takes(&self, note: &Note, case: &Case, checkup: &Checkup) -> bool {
        let has_helped = matches!(note.trial, Trial::Cured | Trial::Changed);
        if !has_helped || !note.is_wanted_by_fix(&[]) || !case.may_offer(note) {
            return false;
        }
        let Some(concern) = review(note, Some(case), &checkup.disk) else {
            return true;
        };
        let question = format!(
            "It fails in {}: {}. A change helps, but it {}. Go on with that change?",
            case.entry.label, note.message, concern.action
        );
        !self.console.agrees_unseen()
            && !self.is_dry_run
            && self.console.confirm(&checkup.masker().text(&question))
    }

    pub(crate) fn show_trial(&self, tried: &Tried) {
        for fault in &tried.cured {
            self.say(&format!("  cured: {fault}"));
        }
        self.show_start(&tried.checkup, tried.case.entry.agent);
    }

    fn show_start(&self, checkup: &Checkup, target: &Profile) {
        let report = checkup.report(false);
        for probe in report.probes.iter().flatten() {
            let label = probe.state.label();
            let outcome = match probe.state {
                State::Broken => label.into(),
                State::Fine | State::Slow => {
                    format!("{label}, {}", count(probe.tools.len(), "tool"))
                }
                State::NeedsSignIn | State::NotChecked => format!("{label}, as {}", probe.message),
            };
            let mut line = format!("tried as {} would start it: {outcome}", target.name);
            self.console
                .show(&format!("  {} {line}\n", shape(probe.state)));
            if probe.state == State::Broken {
                line = format!("{line}, as {}", probe.message);
            }
            self.console.sum_up(Clean::plain(&line));
        }
        // The report also has the file's other servers, if their entries are wrong.
        for row in report.servers.iter().filter(|row| row.state.is_some()) {
            for &index in &row.findings {
                let finding = &report.findings[index];
                if finding.is_problem() {
                    self.console.show(&text::finding(finding, &[]));
                }
            }
        }
    }
}
