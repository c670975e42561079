//! The commands that record the user's decisions. They change no config.

use anyhow::ensure;
use mcptend_checkup::{Case, Checkup, Experiments, Probing, Request, USUAL_CAP};
use mcptend_config::{Disk, Hold, name_key};
use mcptend_diagnose::set_up_mark;
use mcptend_redact::Clean;
use mcptend_store::{AcceptedTools, Marks, ServerMarks};

use super::request;
use crate::WrongCall;
use crate::arguments::{Mark, MarkKind, Trust};
use crate::terminal::{Terminal, print};

pub async fn trust(trust: Trust) -> anyhow::Result<u8> {
    let checkup = Checkup::survey(Request { servers: trust.servers, ..request(&trust.scope)? }).await?;
    let request = &checkup.request;
    if let Some(path) = request.paths.iter().find(|path| !path.exists()) {
        return Err(WrongCall(format!("{} does not exist", path.display())).into());
    }
    request.servers.iter().try_for_each(|name| checkup.cases_named(name).map(drop))?;
    let trusted = request.store.load::<mcptend_store::Trust>()?.entries;
    // A file that only the scan found has to be named, by its path or by its server.
    let is_meant = |case: &&Case| match &case.entry {
        entry if trust.clear => trusted.contains(&entry.fingerprint()),
        entry if !request.paths.is_empty() => entry.layer.scope == mcptend_config::profile::Scope::Project,
        entry => {
            entry.hold == Some(Hold::Untrusted)
                && (!request.servers.is_empty()
                    || request.agent.is_some()
                    || !(entry.was_found_by_scan() || entry.layer.service.is_some()))
        }
    };
    let cases: Vec<&Case> = checkup.cases.iter().filter(|case| request.selects(&case.entry)).filter(is_meant).collect();
    request.store.update(|stored: &mut mcptend_store::Trust| {
        for fingerprint in cases.iter().map(|case| case.entry.fingerprint()) {
            if trust.clear {
                stored.entries.remove(&fingerprint)
            } else {
                stored.entries.insert(fingerprint)
            };
        }
    })?;
    let masker = checkup.masker();
    let line = |case: &&Case| {
        let (entry, spec) = (&case.entry, &case.entry.spec);
        let words: Vec<&str> = spec
            .command
            .iter()
            .chain(&spec.args)
            .chain(&spec.url)
            .chain(&spec.header_command)
            .map(|written| written.text.as_str())
            .collect();
        format!(
            "· {} in {}: {}\n",
            Clean::plain(&entry.name),
            Clean::plain(&request.host.shorten(&entry.file.path)),
            masker.arguments(&words).join(" ")
        )
    };
    let mut lines: Vec<String> = cases.iter().map(line).collect();
    lines.dedup();
    print(&match (lines.is_empty(), trust.clear) {
        (true, _) => "There is no such server here. Name a file to trust its servers.\n".into(),
        (false, true) => format!("No longer trusted:\n{}", lines.concat()),
        (false, false) => format!("Trusted, each until its entry changes:\n{}", lines.concat()),
    })?;
    Ok(0)
}

pub async fn mark(mark: &Mark) -> anyhow::Result<u8> {
    let request = Request { servers: vec![mark.name.clone()], ..request(&mark.scope)? };
    if mark.mark == MarkKind::Accepted {
        return accept_tools(mark, request).await;
    }
    // A difference is between agents, so all of them are marked.
    let checkup =
        Checkup::survey(Request { agent: request.agent.filter(|_| mark.mark != MarkKind::Intended), ..request })
            .await?;
    let cases = if mark.clear { Vec::new() } else { checkup.cases_named(&mark.name)? };
    let (agent, is_set) = (mark.scope.agent.map(|agent| agent.id.as_str()), !mark.clear);
    checkup.request.store.update(|marks: &mut Marks| {
        let server = marks.servers.entry(name_key(&mark.name)).or_default();
        match mark.mark {
            MarkKind::Pinned => (server.pinned, server.hidden) = (is_set, server.hidden && !is_set),
            MarkKind::Hidden => server.hidden = is_set,
            MarkKind::Paused | MarkKind::SignedIn => {
                let agents = if mark.mark == MarkKind::Paused { &mut server.paused } else { &mut server.signed_in };
                if is_set {
                    agents.insert(agent.unwrap_or(ServerMarks::ALL_AGENTS).into());
                } else if let Some(agent) = agent {
                    if agents.remove(ServerMarks::ALL_AGENTS) {
                        agents.extend(mcptend_config::Profile::all().iter().map(|other| other.id.clone()));
                    }
                    agents.remove(agent);
                } else {
                    agents.clear();
                }
            }
            MarkKind::Intended => {
                // The marks of agents that do not have the server just now are kept.
                server.intended.retain(|old| {
                    is_set && cases.iter().all(|case| old.split(':').next() != Some(&case.entry.agent.id))
                });
                server.intended.extend(cases.iter().filter_map(|case| set_up_mark(&case.entry)));
            }
            MarkKind::Accepted => {}
        }
        marks.servers.retain(|_, server| *server != ServerMarks::default());
    })?;
    let label =
        clap::ValueEnum::to_possible_value(&mark.mark).map(|value| value.get_name().to_owned()).unwrap_or_default();
    print(&format!("Marked {} as {}{label}.\n", Clean::plain(&mark.name), if is_set { "" } else { "no longer " }))?;
    Ok(0)
}

async fn accept_tools(mark: &Mark, request: Request) -> anyhow::Result<u8> {
    let terminal = Terminal::watching(false);
    let checkup = Checkup::diagnose(
        request,
        Disk::default(),
        Probing { cap: USUAL_CAP, experiments: Experiments::None, observer: &terminal },
    )
    .await?;
    terminal.clear();
    let lists: Vec<_> = checkup.cases.iter().filter_map(Case::tool_fingerprints).collect();
    ensure!(!lists.is_empty(), "{} did not list its tools; `mcptend doctor` says why", mark.name);
    // With no accepted tools, each of them is reported as new.
    let accepted = lists.into_iter().map(|(key, tools)| (key, if mark.clear { Default::default() } else { tools }));
    checkup.request.store.update(|stored: &mut AcceptedTools| stored.servers.extend(accepted))?;
    print(&format!(
        "The tools of {} are {}accepted.\n",
        Clean::plain(&mark.name),
        if mark.clear { "no longer " } else { "" }
    ))?;
    Ok(0)
}
