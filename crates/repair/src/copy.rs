use std::sync::Arc;

use mcptend_checkup::{Case, Checkup, Experiments, Request};
use mcptend_config::profile::Scope;
use mcptend_config::{Document, Edit, Entry, Format, Hold, Key, Keys, Places, Profile, user_file};
use mcptend_report::State;
use mcptend_report::text::{self, count, shape};
use serde_json::Value as Json;

use crate::translate::Translator;
use crate::{Error, Session};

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
        let (mut all_work, mut refusals) = (true, Vec::new());
        for (_, &target) in copy
            .to
            .iter()
            .enumerate()
            .filter(|(index, target)| !copy.to[..*index].contains(target))
        {
            match self.copy_to(target, case, copy, &everything).await {
                Err(error @ (Error::NotWritten(..) | Error::Impossible(_))) => {
                    refusals.push(error.to_string())
                }
                works => all_work &= works?,
            }
        }
        self.finish();
        if refusals.is_empty() {
            Ok(all_work)
        } else {
            Err(Error::Impossible(refusals.join("; ")))
        }
    }

    async fn copy_to(
        &mut self,
        target: &'static Profile,
        case: &Case,
        copy: &Copy<'_>,
        everything: &Checkup,
    ) -> Result<bool, Error> {
        let source = &case.entry;
        let existing = replaced(
            &everything.cases_named(copy.name)?,
            source,
            target,
            copy.into_project,
        );
        if existing.is_some_and(|existing| existing.is_same_as(source)) {
            return Err(Error::Impossible(format!(
                "{} would be copied onto itself; name another agent, or {} --project",
                source.name,
                if copy.into_project {
                    "leave out"
                } else {
                    "add"
                }
            )));
        }
        let (file, container, is_projects) =
            self.destination(target, existing, copy.into_project)?;
        let transport = case
            .seen
            .as_ref()
            .filter(|_| case.works())
            .and_then(|seen| seen.transport);
        let (entry, remarks) =
            Translator::new(source, target, existing, copy.with_secrets && !is_projects)
                .translate(transport)
                .map_err(Error::Impossible)?;
        let edit = match existing {
            Some(Entry { place, name, .. }) => Edit::Set(
                place.keys.clone(),
                named(
                    entry,
                    name,
                    matches!(place.keys.0.last(), Some(Key::Index(_))),
                ),
            ),
            None => addition(&file, &container, target, &source.name, entry),
        };
        let (before, after) = self.draft(&file, &[edit])?;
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
        remarks
            .iter()
            .for_each(|remark| self.say(&format!("  note: {}", masker.text(remark))));
        let works = self.try_copy(target, &source.name, &after).await?;
        self.offer(&before, after, target)?;
        Ok(works)
    }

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
        let report = self
            .diagnose(
                request,
                self.disk().with(Arc::clone(after)),
                Experiments::OnFailures,
            )
            .await?
            .report(false);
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
        let findings = report
            .servers
            .iter()
            .filter(|row| row.state.is_some())
            .flat_map(|row| &row.findings);
        let problems = findings
            .map(|&index| &report.findings[index])
            .filter(|finding| finding.is_problem());
        problems.for_each(|finding| self.console.show(&text::finding(finding, &[])));
        Ok(probes.iter().all(|probe| probe.state != State::Broken))
    }

    /// The file, the keys of its servers, and whether it is a project's.
    pub(crate) fn destination(
        &self,
        target: &'static Profile,
        existing: Option<&Entry>,
        into_project: bool,
    ) -> Result<(Arc<Document>, Keys, bool), Error> {
        if let Some(existing) = existing {
            return Ok((
                Arc::clone(&existing.file),
                existing.place.keys.parent(),
                existing.layer.scope == Scope::Project,
            ));
        }
        let places = Places::new(
            &Arc::new(self.request.host.clone()),
            target,
            &self.request.host.cwd,
        );
        let in_project = || {
            let mut layers = target.files.iter().filter(|layer| {
                layer.scope == Scope::Project
                    && !layer.never_read
                    && !layer.borrowed
                    && !layer.path[0].contains('*')
            });
            layers.find_map(|layer| Some((places.path(&layer.path[0])?, layer)))
        };
        let (path, layer) = if into_project {
            in_project()
        } else {
            user_file(&places)
        }
        .ok_or_else(|| {
            Error::Impossible(format!(
                "{} has no such file that mcptend can write",
                target.name
            ))
        })?;
        let file = self
            .disk()
            .read_as(&path, layer.format.unwrap_or(Format::of(&path)));
        Ok((
            file,
            layer.server_keys(target)[0].split('/').collect(),
            into_project,
        ))
    }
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
        entry.agent == target
            && entry.is_editable()
            && !entry.layer.borrowed
            && is_within_reach(entry)
    };
    in_effect(&Vec::from_iter(
        namesakes.iter().copied().filter(is_replaceable),
    ))
    .map(|case| &case.entry)
}

fn in_effect<'a>(cases: &[&'a Case]) -> Option<&'a Case> {
    let is_here = |entry: &Entry| {
        entry.layer.scope != Scope::Local || *entry.places.start == *entry.host().cwd
    };
    cases.iter().copied().rfind(|case| {
        !matches!(case.entry.hold, Some(Hold::Hidden(_) | Hold::Misplaced)) && is_here(&case.entry)
    })
}

/// Adds an entry to a map of servers, or to a list of them.
pub(crate) fn addition(
    file: &Document,
    container: &Keys,
    agent: &Profile,
    name: &str,
    entry: Json,
) -> Edit {
    match file.root().and_then(|root| root.at(&container.0)) {
        Some(list) if list.is_list() => Edit::Insert(
            container.clone(),
            list.items().len(),
            vec![named(entry, name, true)],
        ),
        Some(map) if map.is_map() => Edit::Set(container.and(name), entry),
        _ if agent.lists_servers => Edit::set(container.clone(), vec![named(entry, name, true)]),
        _ => Edit::Set(container.and(name), entry),
    }
}

fn named(entry: Json, name: &str, is_in_list: bool) -> Json {
    let Json::Object(fields) = entry else {
        return entry;
    };
    is_in_list
        .then(|| ("name".to_owned(), name.into()))
        .into_iter()
        .chain(fields)
        .collect()
}
