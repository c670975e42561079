//! `copy`: gives other agents a server that one agent has, and tries each copy before it is written.

use std::sync::Arc;

use mcptend_checkup::{Case, Checkup, Experiments, Request};
use mcptend_config::profile::Scope;
use mcptend_config::{Document, Edit, Entry, Hold, Key, Profile};
use mcptend_launch::Transport;
use mcptend_model::State;
use mcptend_model::words::count;
use mcptend_report::text::{self, shape};
use serde_json::Value as Json;

use crate::destination::{Destination, addition, with_name};
use crate::error::Error;
use crate::session::Session;
use crate::translate::{Translation, Translator};

/// Which server to copy, and where to.
pub struct Copy<'a> {
    pub name: &'a str,
    pub from: &'static Profile,
    pub to: &'a [&'static Profile],
    /// Into each agent's file in the current project, rather than the user's.
    pub into_project: bool,
    /// Secret values may be written, though never into a project's file.
    pub with_secrets: bool,
}

impl Session<'_> {
    /// Returns whether the server works, or was not checked, in every target.
    pub async fn copy(&mut self, copy: &Copy<'_>) -> Result<bool, Error> {
        let everything = Checkup::examine(self.request.clone(), self.disk())?;
        let narrowed = Request {
            agent: Some(copy.from),
            servers: vec![copy.name.into()],
            ..self.request.clone()
        };
        let source = self
            .diagnose(narrowed, self.disk(), Experiments::None)
            .await?;
        let cases = source.cases_named(copy.name)?;
        let case = in_effect(&cases)
            .or(cases.last().copied())
            .ok_or_else(|| Error::Impossible("there is nothing to copy".into()))?;
        // In a user's file it would start unasked.
        if case.entry.hold == Some(Hold::Untrusted) {
            return Err(Error::Impossible(format!(
                "{} is not trusted yet; run `mcptend trust` on its file first",
                case.entry.name
            )));
        }

        let mut all_work = true;
        let mut refusals = Vec::new();
        for (index, &target) in copy.to.iter().enumerate() {
            let is_repeated = copy.to[..index].contains(&target);
            if is_repeated {
                continue;
            }
            match self.copy_to(target, case, copy, &everything).await {
                Ok(works) => all_work &= works,
                Err(error @ (Error::NotWritten(..) | Error::Impossible(_))) => {
                    refusals.push(error.to_string());
                }
                Err(error) => return Err(error),
            }
        }
        self.finish();
        if !refusals.is_empty() {
            return Err(Error::Impossible(refusals.join("; ")));
        }
        Ok(all_work)
    }

    /// Offers the copy for one agent. Returns false if it was tried and is broken.
    async fn copy_to(
        &mut self,
        target: &'static Profile,
        case: &Case,
        copy: &Copy<'_>,
        everything: &Checkup,
    ) -> Result<bool, Error> {
        let source = &case.entry;
        let namesakes = everything.cases_named(copy.name)?;
        let existing = replaced(&namesakes, source, target, copy.into_project);
        if existing.is_some_and(|existing| existing.is_same_as(source)) {
            let advice = if copy.into_project {
                "leave out"
            } else {
                "add"
            };
            return Err(Error::Impossible(format!(
                "{} would be copied onto itself; name another agent, or {advice} --project",
                source.name,
            )));
        }

        let Destination {
            file,
            container,
            is_project_file,
            preparations: mut edits,
        } = self.destination(target, existing, copy.into_project)?;
        let copies_secrets = copy.with_secrets && !is_project_file;
        let Translation { entry, remarks } =
            Translator::new(source, target, existing, copies_secrets)
                .into_shared_file(is_project_file)
                .translate(working_transport(case))
                .map_err(Error::Impossible)?;
        let edit = match existing {
            Some(existing) => replacement(existing, entry),
            None => addition(&file, &container, target, &source.name, entry),
        };
        edits.push(edit);
        let (before, after) = self.draft(&file, &edits)?;

        self.say(&format!(
            "Copying {} from {} to {}:",
            source.name, source.label, target.name
        ));
        if before.text == after.text {
            self.say("  it is already the same");
            return Ok(true);
        }
        self.show_diff(&before, &after, everything.secrets());
        let masker = everything.masker();
        for remark in &remarks {
            self.say(&format!("  note: {}", masker.text(remark)));
        }
        let works = self.try_copy(target, &source.name, &after).await?;
        self.offer(&before, after, target)?;
        Ok(works)
    }

    /// Starts a server from a file that is not written yet, as `target` would, and shows how it went. Returns false if
    /// it is broken.
    pub(crate) async fn try_copy(
        &self,
        target: &'static Profile,
        name: &str,
        after: &Arc<Document>,
    ) -> Result<bool, Error> {
        let request = Request {
            agent: Some(target),
            servers: vec![name.into()],
            paths: vec![after.path.clone()],
            ..self.request.clone()
        };
        let disk = self.disk().with(Arc::clone(after));
        let checkup = self
            .diagnose(request, disk, Experiments::OnFailures)
            .await?;
        let report = checkup.report(false);
        let probes = report.probes.as_deref().unwrap_or_default();
        for probe in probes {
            let outcome = match probe.state {
                State::Broken => probe.state.label().into(),
                State::Fine | State::Slow => format!(
                    "{}, {}",
                    probe.state.label(),
                    count(probe.tools.len(), "tool")
                ),
                State::NeedsSignIn | State::NotChecked => {
                    format!("{}, as {}", probe.state.label(), probe.message)
                }
            };
            self.console.show(&format!(
                "  {} tried as {} would start it: {outcome}\n",
                shape(probe.state),
                target.name
            ));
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
        Ok(probes.iter().all(|probe| probe.state != State::Broken))
    }
}

/// The transport over which the server answered, if it works.
fn working_transport(case: &Case) -> Option<Transport> {
    if !case.works() {
        return None;
    }
    case.seen.as_ref()?.transport
}

/// The entry of the same name that a copy takes the place of.
fn replaced<'a>(
    namesakes: &[&'a Case],
    source: &Entry,
    target: &Profile,
    into_project: bool,
) -> Option<&'a Entry> {
    let is_within_reach = |entry: &Entry| match entry.layer.scope {
        Scope::System => false,
        scope if into_project => scope == Scope::Project,
        // Within one agent, the copy goes from a project to the user's file.
        scope if source.agent == target => scope == Scope::User,
        _ => true,
    };
    let is_replaceable = |Case { entry, .. }: &&Case| {
        entry.agent.has_same_files_as(target)
            && entry.is_editable()
            && !entry.layer.borrowed
            && is_within_reach(entry)
    };
    let candidates: Vec<&Case> = namesakes.iter().copied().filter(is_replaceable).collect();
    in_effect(&candidates).map(|case| &case.entry)
}

/// The last of the entries that their agent would use in the current folder.
fn in_effect<'a>(cases: &[&'a Case]) -> Option<&'a Case> {
    cases.iter().copied().rfind(|Case { entry, .. }| {
        let is_ignored = matches!(entry.hold, Some(Hold::Hidden(_) | Hold::Misplaced));
        let is_for_another_folder =
            entry.layer.scope == Scope::Local && *entry.places.start != *entry.host().cwd;
        !is_ignored && !is_for_another_folder
    })
}

/// Puts `entry` in the place of an existing one, under that one's spelling of the name.
fn replacement(existing: &Entry, mut entry: Json) -> Edit {
    let keys = &existing.place.keys;
    let is_in_list = matches!(keys.0.last(), Some(Key::Index(_)));
    if is_in_list {
        entry = with_name(entry, &existing.name);
    }
    Edit::Set(keys.clone(), entry)
}
