//! `copy`: gives other agents the servers that one agent has, and tries each copy before it is written.

use std::sync::Arc;

use mcptend_checkup::{Case, Checkup, Experiments, Request};
use mcptend_config::profile::Scope;
use mcptend_config::{Document, Entry, Hold, Place, Profile, Written};
use mcptend_diagnose::tool_name;
use mcptend_launch::Transport;
use mcptend_model::{State, name_key};
use mcptend_redact::Secrets;

use crate::error::Error;
use crate::replacement::Keep;
use crate::session::Session;
use crate::translate::{Translation, Translator};
use crate::trial::Slot;

/// Which servers to copy, and where to.
pub struct Copy<'a> {
    /// `None` copies all that are switched on: the user's, or with `into_project` the project's.
    pub name: Option<&'a str>,
    pub from: &'static Profile,
    pub to: &'a [&'static Profile],
    /// Into each agent's file in the current project, rather than the user's.
    pub into_project: bool,
    /// Secret values may be written, though never into a project's file.
    pub with_secrets: bool,
    /// A copy that does not work may replace an entry that does.
    pub is_forced: bool,
}

impl Session<'_> {
    /// Returns whether each server works, or was not checked, in every target.
    pub async fn copy(&mut self, copy: &Copy<'_>) -> Result<bool, Error> {
        let narrowed = Request {
            agents: vec![copy.from],
            servers: Vec::from_iter(copy.name.map(String::from)),
            ..self.request.clone()
        };
        let source = self
            .diagnose(narrowed, self.disk(), Experiments::None)
            .await?;
        let cases = match copy.name {
            Some(name) => vec![one_to_copy(&source, name)?],
            None => self.all_to_copy(&source, copy)?,
        };

        let mut all_work = true;
        let mut refusals = Vec::new();
        for case in cases {
            for (index, &target) in copy.to.iter().enumerate() {
                let is_repeated = copy.to[..index].contains(&target);
                if is_repeated {
                    continue;
                }
                match self.copy_to(target, case, copy).await {
                    Ok(works) => all_work &= works,
                    Err(error @ (Error::NotWritten(..) | Error::Impossible(_))) => {
                        match copy.name {
                            Some(_) => refusals.push(error.to_string()),
                            None => refusals.push(format!("{}: {error}", case.entry.name)),
                        }
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        self.finish();
        if !refusals.is_empty() {
            return Err(Error::Impossible(refusals.join("; ")));
        }
        Ok(all_work)
    }

    /// One entry of each name. It says which servers it passes over.
    fn all_to_copy<'c>(
        &self,
        source: &'c Checkup,
        copy: &Copy<'_>,
    ) -> Result<Vec<&'c Case>, Error> {
        let mut names = Vec::new();
        let mut chosen = Vec::new();
        for Case { entry, .. } in &source.cases {
            let key = name_key(&entry.name);
            if names.contains(&key) {
                continue;
            }
            names.push(key);
            let namesakes = source.cases_named(&entry.name)?;
            let is_of_project =
                |case: &Case| matches!(case.entry.layer.scope, Scope::Project | Scope::Local);
            let mut wanted = namesakes.clone();
            wanted.retain(|case| is_of_project(case) == copy.into_project);
            let hidden = wanted.iter().rfind(|case| {
                !copy.into_project && matches!(case.entry.hold, Some(Hold::Hidden(_)))
            });
            let reason = match in_effect(&wanted).or(hidden.copied()) {
                None if copy.into_project => continue,
                None if namesakes.iter().any(|case| is_of_project(case)) => {
                    "it belongs to a project"
                }
                None => "its agent does not read it",
                Some(case) if case.entry.is_off(&source.disk) => "it is switched off",
                Some(case) if !case.entry.is_permitted => "it is not trusted yet",
                Some(case) if case.entry.layer.scope == Scope::Plugin => "a plugin brings it",
                Some(case) if case.entry.launch().is_none() => "it has no command or URL",
                Some(case) => {
                    chosen.push(case);
                    continue;
                }
            };
            self.say(&format!("{} is left out, since {reason}.", entry.name));
        }
        if chosen.is_empty() {
            return Err(Error::Impossible(format!(
                "{} has no server to copy",
                copy.from.name
            )));
        }
        Ok(chosen)
    }

    /// Offers the copy for one agent. Returns false if it was tried and is broken.
    async fn copy_to(
        &mut self,
        target: &'static Profile,
        case: &Case,
        copy: &Copy<'_>,
    ) -> Result<bool, Error> {
        let source = &case.entry;
        let everything = Checkup::examine(self.request.clone(), self.disk())?;
        let namesakes = everything.cases_named(&source.name)?;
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

        let destination = self.destination(target, existing, copy.into_project)?;
        let is_shared = destination.is_project_file;
        let tools_off = tools_off(case);
        let Translation { entry, remarks } = Translator::new(
            &for_agent(source, target, &tools_off),
            target,
            existing,
            copy.with_secrets && !is_shared,
        )
        .into_shared_file(is_shared)
        .translate(working_transport(case))
        .map_err(Error::Impossible)?;
        // The trial would start the server with an untrusted entry's variables, which can load code.
        let keep = match existing {
            Some(existing) if !existing.is_permitted => Keep::Settings,
            _ => Keep::SettingsAndValues,
        };
        let edits = destination.edits(target, source, existing, entry, keep);
        let (before, after) = self.draft(&destination.file, &edits)?;
        let slot = Slot {
            agent: target,
            container: &destination.container,
            name: &existing.unwrap_or(source).name,
        };

        self.say(&format!(
            "Copying {} from {} to {}:",
            source.name, source.label, target.name
        ));
        if before.text == after.text {
            self.say("  it is already the same");
            self.switch_off_tools(&tools_off, &after, &slot)?;
            return Ok(true);
        }
        // A cure may name this user's folders, which a shared file should not gain unasked.
        let tried = self.try_and_cure(after, &slot, |_| !is_shared).await?;
        self.show_diff(&before, &tried.file, everything.secrets());
        self.show_remarks(&remarks, &everything.secrets());
        self.show_trial(&tried);
        if tried.is_broken()
            && !copy.is_forced
            && let Some(existing) = existing
            && !self.is_broken(existing).await?
        {
            self.say(&format!(
                "  not written, since {} would lose an entry that may work; --force replaces it all the same",
                target.name
            ));
        } else if self.offer(&before, Arc::clone(&tried.file), target)? {
            self.switch_off_tools(&tools_off, &tried.file, &slot)?;
        }
        Ok(!tried.is_broken())
    }

    async fn is_broken(&self, entry: &Entry) -> Result<bool, Error> {
        let request = Request {
            agents: vec![entry.agent],
            servers: vec![entry.name.clone()],
            only_file: Some(entry.file.path.clone()),
            ..self.request.clone()
        };
        let checkup = self
            .diagnose(request, self.disk(), Experiments::None)
            .await?;
        let mut cases = checkup.cases.iter();
        Ok(cases.any(|case| case.entry.is_same_as(entry) && case.state() == Some(State::Broken)))
    }

    pub(crate) fn show_remarks(&self, remarks: &[String], secrets: &Secrets) {
        let masker = secrets.masker();
        for remark in remarks {
            self.say(&format!("  note: {}", masker.text(remark)));
        }
    }

    /// For an agent that switches tools outside the entry, which has just been written to `file`.
    pub(crate) fn switch_off_tools(
        &mut self,
        tools: &[String],
        file: &Document,
        slot: &Slot<'_>,
    ) -> Result<(), Error> {
        if slot.agent.tool_switches.is_empty() {
            return Ok(());
        }
        for tool in tools {
            let current = self.disk().read_as(&file.path, file.format);
            let entry = self.entry_in(&current, slot)?;
            if entry.offers_tool(tool) {
                let checkup = Checkup::examine(self.request.clone(), self.disk())?;
                if !self.switch_entry(&entry, Some(tool), false, &checkup)? {
                    self.say(&format!(
                        "  note: {tool} cannot be switched off in {}",
                        slot.agent.name
                    ));
                }
            }
        }
        Ok(())
    }
}

fn one_to_copy<'c>(source: &'c Checkup, name: &str) -> Result<&'c Case, Error> {
    let cases = source.cases_named(name)?;
    let case = in_effect(&cases)
        .or(cases.last().copied())
        .ok_or_else(|| Error::Impossible("there is nothing to copy".into()))?;
    // In a user's file it would start unasked.
    if !case.entry.is_permitted {
        return Err(Error::Impossible(format!(
            "{} is not trusted yet; run `mcptend trust` on its file first",
            case.entry.name
        )));
    }
    Ok(case)
}

/// The tools that the entry or its agent's rules keep from the model.
fn tools_off(case: &Case) -> Vec<String> {
    let entry = &case.entry;
    let prefix = entry.full_tool_name("");
    let denied = entry
        .spec
        .denied_tools
        .iter()
        .map(|tool| tool.text.as_str());
    let mut tools: Vec<&str> = denied.collect();
    match case.seen.as_ref().filter(|_| case.works()) {
        Some(seen) => tools.extend(seen.tools.iter().map(tool_name)),
        None => tools.extend(
            entry
                .tool_rules
                .iter()
                .filter_map(|rule| rule.pattern.strip_prefix(&prefix)),
        ),
    }
    let mut off: Vec<String> = Vec::new();
    for tool in tools {
        if !entry.offers_tool(tool) && tool != "*" && !off.iter().any(|known| known == tool) {
            off.push(tool.into());
        }
    }
    off
}

/// The source with `tools_off` in its own list, or with no list for a target that switches tools elsewhere.
pub(crate) fn for_agent(source: &Entry, target: &Profile, tools_off: &[String]) -> Entry {
    let mut entry = source.clone();
    if !target.tool_switches.is_empty() {
        entry.spec.denied_tools.clear();
        return entry;
    }
    for tool in tools_off
        .iter()
        .filter(|tool| source.spec.offers_tool(tool))
    {
        entry.spec.denied_tools.push(Written {
            text: tool.clone(),
            place: Place::default(),
        });
    }
    entry
}

/// The transport over which the server answered, if it works.
pub(crate) fn working_transport(case: &Case) -> Option<Transport> {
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
pub(crate) fn in_effect<'a>(cases: &[&'a Case]) -> Option<&'a Case> {
    cases.iter().copied().rfind(|Case { entry, .. }| {
        let is_ignored = matches!(entry.hold, Some(Hold::Hidden(_) | Hold::Misplaced));
        let is_for_another_folder =
            entry.layer.scope == Scope::Local && *entry.places.start != *entry.host().cwd;
        !is_ignored && !is_for_another_folder
    })
}
