//! `add`: writes a new server for each agent, once it has started as that agent would start it.

mod keychain;
mod portable;
mod source;

use std::sync::Arc;

use mcptend_checkup::{Case, Checkup};
use mcptend_config::profile::{Role, Scope};
use mcptend_config::{Document, Entry, Hold, Profile};
use mcptend_diagnose::WrittenSecret;
use mcptend_launch::Transport;
use mcptend_model::words::listed;
use mcptend_model::{State, name_key};
use mcptend_recipe::Recipe;
use mcptend_redact::{Secret, Secrets};
use mcptend_store::Trust;
use serde_json::Value as Json;

use self::keychain::{Stash, secrets_in};
use self::portable::{is_personal, make_portable, texts};
use self::source::lost_on_the_way;
use crate::connect::installed_agents;
use crate::copy::{for_agent, in_effect};
use crate::destination::Destination;
use crate::error::Error;
use crate::replacement::Keep;
use crate::session::Session;
use crate::translate::{Translation, Translator};
use crate::trial::Slot;

/// Where a server goes, and on what terms.
#[derive(Default)]
pub struct Add<'a> {
    /// With none, the installed agents are offered.
    pub to: &'a [&'static Profile],
    /// Into each agent's file in the current project, rather than the user's.
    pub into_project: bool,
    /// The value of a variable may be written for an agent that cannot refer to it, though never into a project's file.
    pub with_secrets: bool,
    pub uses_keychain: bool,
    /// It is written even where it does not work.
    pub is_forced: bool,
}

/// All that is settled before the first agent is tried.
struct Plan<'a> {
    add: &'a Add<'a>,
    source: Entry,
    transport: Option<Transport>,
    /// The answers that were asked for as secrets.
    typed: Vec<Secret>,
    secrets: Secrets,
    uses_keychain: bool,
}

/// One agent's file, as it is and as it would be.
struct Draft {
    before: Arc<Document>,
    after: Arc<Document>,
    /// On the translation. These are not masked yet.
    remarks: Vec<String>,
}

impl Session<'_> {
    /// Returns whether the server works, or was not checked, in every target.
    pub async fn add(&mut self, mut recipe: Recipe, add: &Add<'_>) -> Result<bool, Error> {
        let name = valid_name(&recipe)?;
        let everything = Checkup::examine(self.request.clone(), self.disk())?;
        let targets = self.targets(add, &everything)?;
        if !add.into_project {
            recipe.anchor_in(&self.request.host.cwd);
        }
        let typed = self.fill_blanks(&mut recipe, add.is_forced)?;
        let mut source = self.source_entry(&name, &recipe)?;
        let mut secrets = everything.secrets();
        source.collect_secrets(&mut secrets);
        for secret in &typed {
            secrets.add_any(secret.expose());
        }

        self.show_source(&source, &recipe.remarks, &secrets);
        let agents = listed(targets.iter().map(|agent| agent.name.as_str()));
        if !self.is_dry_run && !self.console.confirm(&format!("Try it for {agents}?")) {
            self.finish();
            return Ok(true);
        }
        let mut to_export = Vec::new();
        if add.into_project {
            to_export = self.lend_variables(&source, &typed);
            source = self.source_entry(&name, &recipe)?;
        }
        let plan = Plan {
            add,
            transport: self.find_transport(&source, &recipe).await?,
            uses_keychain: !add.into_project
                && (add.uses_keychain || self.offer_keychain(&source, &typed)),
            source,
            typed,
            secrets,
        };

        let mut stash = Stash::default();
        let outcome = self.add_to_each(&targets, &plan, &mut stash).await;
        self.drop_unused(&stash)?;
        if !to_export.is_empty() && self.restart_advice().is_some() {
            let names = listed(to_export.iter().map(String::as_str));
            self.say(&format!(
                "A project's file holds no secret, so export {names} before you start an agent."
            ));
        }
        self.finish();
        outcome
    }

    fn targets(&self, add: &Add<'_>, everything: &Checkup) -> Result<Vec<&'static Profile>, Error> {
        let host = &self.request.host;
        if add.into_project && host.home.starts_with(&host.cwd) {
            return Err(Error::Impossible(
                "this folder is no project; run it in one, or leave out --project".into(),
            ));
        }
        let mut named = add.to.to_vec();
        if named.is_empty() {
            named = installed_agents(everything);
        }
        let mut targets = Vec::new();
        for agent in named {
            if !targets.contains(&agent) {
                targets.push(agent);
            }
        }
        if targets.is_empty() {
            return Err(Error::Impossible(
                "no agent was found; name one with --to".into(),
            ));
        }
        Ok(targets)
    }

    async fn add_to_each(
        &mut self,
        targets: &[&'static Profile],
        plan: &Plan<'_>,
        stash: &mut Stash,
    ) -> Result<bool, Error> {
        let mut all_work = true;
        let mut refusals = Vec::new();
        for &target in targets {
            match self.add_to(target, plan, stash).await {
                Ok(works) => all_work &= works,
                Err(error @ (Error::NotWritten(..) | Error::Impossible(_))) => {
                    refusals.push(error.to_string())
                }
                Err(error) => return Err(error),
            }
        }
        // Nobody has asked for an agent that was merely offered.
        if plan.add.to.is_empty() && refusals.len() < targets.len() {
            for refusal in refusals.drain(..) {
                self.say(&format!("Left out: {refusal}."));
            }
        }
        if !refusals.is_empty() {
            return Err(Error::Impossible(refusals.join("; ")));
        }
        Ok(all_work)
    }

    /// Returns false if it was tried and is broken.
    async fn add_to(
        &mut self,
        target: &'static Profile,
        plan: &Plan<'_>,
        stash: &mut Stash,
    ) -> Result<bool, Error> {
        let Plan { add, source, .. } = plan;
        let everything = Checkup::examine(self.request.clone(), self.disk())?;
        let existing = namesake(&everything, &source.name, target, add.into_project);
        let destination = self.destination(target, existing, add.into_project)?;
        let slot = Slot {
            agent: target,
            container: &destination.container,
            name: &existing.unwrap_or(source).name,
        };
        let Draft {
            before,
            mut after,
            remarks,
        } = self.draft_addition(plan, &destination, existing, &slot)?;
        if plan.uses_keychain {
            let entry = self.entry_in(&after, &slot)?;
            let secrets = plan.to_stash(&entry);
            if !secrets.is_empty() {
                after = self.with_keychain(&entry, &secrets, stash)?;
            }
        }

        match existing {
            Some(_) => self.say(&format!("Replacing {} in {}:", slot.name, target.name)),
            None => self.say(&format!("Adding {} to {}:", slot.name, target.name)),
        }
        let mut tried = None;
        if !self.is_dry_run {
            let is_shareable =
                |entry: &Entry| !add.into_project || plan.may_share(&entry.node.to_json());
            tried = Some(
                self.try_and_cure(Arc::clone(&after), &slot, is_shareable)
                    .await?,
            );
        }
        let after = tried
            .as_ref()
            .map_or(after, |tried| Arc::clone(&tried.file));
        let is_unchanged = before.text == after.text;
        if is_unchanged {
            self.say("  it is already the same");
        } else {
            self.show_diff(&before, &after, plan.secrets.clone());
        }
        self.show_remarks(&remarks, &plan.secrets);
        match &tried {
            Some(tried) => self.show_trial(tried),
            None => self.say("  not tried, since a dry run starts no new server"),
        }

        let works = !tried.as_ref().is_some_and(|tried| tried.is_broken());
        if !works && !add.is_forced && !is_unchanged {
            self.say("  not written, since it does not start; --force writes it all the same");
        } else if is_unchanged || self.offer(&before, Arc::clone(&after), target)? {
            stash.unused.clear();
            self.switch_off_tools(&denied_tools(source), &after, &slot)?;
            if let Some(tried) = &tried {
                self.welcome(&tried.case, &slot)?;
            }
        }
        Ok(works)
    }

    fn draft_addition(
        &self,
        plan: &Plan<'_>,
        destination: &Destination,
        existing: Option<&Entry>,
        slot: &Slot<'_>,
    ) -> Result<Draft, Error> {
        let Plan { add, source, .. } = plan;
        let Slot { agent, name, .. } = *slot;
        // A secret that the user has spelt out may be written as if the file held it already.
        let holder = (!add.into_project).then_some(source);
        let copies_secrets = !add.into_project && (add.with_secrets || plan.uses_keychain);
        let Translation { mut entry, remarks } = Translator::new(
            &for_agent(source, agent, &[]),
            agent,
            holder,
            copies_secrets,
        )
        .into_shared_file(add.into_project)
        .translate(plan.transport)
        .map_err(Error::Impossible)?;
        let draft = |entry: Json| {
            self.draft(
                &destination.file,
                &destination.edits(agent, source, existing, entry, Keep::Settings),
            )
        };

        let (mut before, mut after) = draft(entry.clone())?;
        let lost = lost_on_the_way(source, &self.entry_in(&after, slot)?);
        if !lost.is_empty() && !add.is_forced {
            let names = listed(lost.iter().map(String::as_str));
            let advice = if add.into_project {
                ""
            } else {
                "--keychain or --with-secrets may help, and "
            };
            return Err(Error::Impossible(format!(
                "{} would not hand {names} to {name} as it is meant; {advice}--force writes it all the same",
                agent.name
            )));
        }
        if add.into_project {
            make_portable(&mut entry, Role::Other, agent, source.host());
            if !plan.may_share(&entry) {
                return Err(Error::Impossible(format!(
                    "{name} has a secret or a path of yours that {} cannot refer to, so it does not go into a project's file",
                    agent.name
                )));
            }
            (before, after) = draft(entry)?;
        }
        Ok(Draft {
            before,
            after,
            remarks,
        })
    }

    /// Does and says what is left once the entry is written.
    fn welcome(&self, case: &Case, slot: &Slot<'_>) -> Result<(), Error> {
        let entry = &case.entry;
        if entry.layer.scope == Scope::Project {
            self.request.store.update(|trust: &mut Trust| {
                trust.entries.insert(entry.fingerprint());
            })?;
            if entry.awaits_approval {
                self.say(&format!(
                    "  {} will start it once you have approved it or its folder there.",
                    slot.agent.name
                ));
            }
        }
        if case.state() == Some(State::NeedsSignIn) {
            let advice = slot
                .agent
                .sign_in_advice
                .replace("{name}", &entry.host().quote(slot.name));
            self.say(&format!("  It needs your sign-in: {advice}."));
        }
        Ok(())
    }
}

impl Plan<'_> {
    /// The secrets that the user has given, and all that was written in the place of a reference.
    fn to_stash<'e>(&self, written: &'e Entry) -> Vec<WrittenSecret<'e>> {
        let given = secrets_in(&self.source, &self.typed);
        let source = self.source.node.to_json();
        let mut secrets = WrittenSecret::all_in(written);
        secrets.retain(|secret| {
            given.iter().any(|given| given.value == secret.value)
                || texts(&source)
                    .iter()
                    .all(|text| !text.contains(secret.value))
        });
        secrets
    }

    /// Whether an entry is free of this user's secrets and paths.
    fn may_share(&self, entry: &Json) -> bool {
        let given = secrets_in(&self.source, &self.typed);
        let mut secrets = given
            .iter()
            .map(|secret| secret.value)
            .chain(self.typed.iter().map(Secret::expose));
        let has_secret =
            secrets.any(|secret| texts(entry).iter().any(|text| text.contains(secret)));
        !has_secret && !is_personal(entry, self.source.host())
    }
}

fn valid_name(recipe: &Recipe) -> Result<String, Error> {
    match &recipe.name {
        Some(name) if !name_key(name).is_empty() && !name.contains(char::is_control) => {
            Ok(name.clone())
        }
        _ => Err(Error::Impossible(
            "the server needs a name with letters or digits".into(),
        )),
    }
}

/// The target's own entry of this name, in the kind of file that is to be written.
fn namesake<'a>(
    everything: &'a Checkup,
    name: &str,
    target: &Profile,
    into_project: bool,
) -> Option<&'a Entry> {
    let scope = if into_project {
        Scope::Project
    } else {
        Scope::User
    };
    let mut cases = everything.cases_named(name).ok()?;
    cases.retain(|Case { entry, .. }| {
        let is_here = !into_project || *entry.places.start == *entry.host().cwd;
        let is_own = entry.agent.has_same_files_as(target)
            && entry.is_editable()
            && !entry.layer.borrowed
            && !entry.layer.never_read;
        is_own && is_here && entry.layer.scope == scope
    });
    // One that a project's entry hides here is still the user's.
    let is_hidden = |case: &&&Case| matches!(case.entry.hold, Some(Hold::Hidden(_)));
    in_effect(&cases)
        .or(cases.iter().rfind(is_hidden).copied())
        .map(|case| &case.entry)
}

fn denied_tools(source: &Entry) -> Vec<String> {
    source
        .spec
        .denied_tools
        .iter()
        .map(|tool| tool.text.clone())
        .collect()
}
