//! The commands that record the user's decisions. They change no config.

use std::collections::BTreeMap;

use anyhow::ensure;
use clap::ValueEnum;
use mcptend_checkup::{Case, Checkup, Experiments, Probing, Request, USUAL_CAP};
use mcptend_config::profile::Scope;
use mcptend_config::{Disk, Entry, Hold};
use mcptend_model::words::listed;
use mcptend_model::{Clean, RuleId};
use mcptend_redact::Masker;

use super::context::request;
use crate::arguments::{Mark, MarkKind, Trust};
use crate::exit::{self, WrongCall};
use crate::terminal::{Terminal, print};

pub async fn trust(trust: Trust) -> anyhow::Result<u8> {
    let request = Request {
        servers: trust.servers,
        ..request(&trust.scope)?
    };
    let checkup = Checkup::survey(request).await?;
    let request = &checkup.request;
    if let Some(path) = request.paths.iter().find(|path| !path.exists()) {
        return Err(WrongCall(format!("{} does not exist", path.display())).into());
    }
    // An unknown name is an error.
    for name in &request.servers {
        checkup.cases_named(name)?;
    }

    let trusted = request.store.load::<mcptend_store::Trust>()?.entries;
    let is_meant = |entry: &Entry| {
        if trust.clear {
            trusted.contains(&entry.fingerprint())
        } else {
            is_to_be_trusted(entry, request)
        }
    };
    let cases: Vec<&Case> = checkup
        .cases
        .iter()
        .filter(|case| request.selects(&case.entry) && is_meant(&case.entry))
        .collect();
    checkup.trust(&cases, !trust.clear)?;

    let masker = checkup.masker();
    let mut lines: Vec<String> = cases
        .iter()
        .map(|case| what_it_runs(&case.entry, &masker))
        .collect();
    lines.dedup();
    if request.paths.is_empty() && request.servers.is_empty() {
        lines.extend(trust_env_files(&checkup, !trust.clear)?);
    }
    let heading = if !lines.is_empty() && trust.clear {
        "No longer trusted:"
    } else if !lines.is_empty() {
        "Trusted, each until its entry changes:"
    } else if trust.clear {
        "Nothing here was trusted."
    } else if request.paths.is_empty() {
        "No server of this project waits for trust. To trust another file, name it."
    } else {
        "No server there needs trust."
    };
    print(&format!("{heading}\n{}", lines.concat()))?;
    Ok(exit::SUCCESS)
}

/// The project's files of variables that agents load unasked. Returns a line for each one whose trust has changed.
fn trust_env_files(checkup: &Checkup, is_trusted: bool) -> anyhow::Result<Vec<String>> {
    let request = &checkup.request;
    let entries = checkup.cases.iter().map(|case| &case.entry);
    let files: BTreeMap<_, _> = entries
        .filter(|entry| request.selects(entry))
        .filter_map(|entry| entry.environment.project_file.as_ref())
        .filter(|file| file.is_trusted != is_trusted)
        .map(|file| (&file.fingerprint, &file.path))
        .collect();
    let mut lines = Vec::new();
    for (fingerprint, path) in files {
        request.store.update(|trust: &mut mcptend_store::Trust| {
            trust.entries.retain(|other| other != fingerprint);
            trust
                .entries
                .extend(is_trusted.then(|| fingerprint.clone()));
        })?;
        let path = Clean::plain(&request.host.shorten(path));
        lines.push(format!("  · the variables in {path}\n"));
    }
    Ok(lines)
}

fn is_to_be_trusted(entry: &Entry, request: &Request) -> bool {
    // A named file's servers may start for this command, so none of them is held.
    if !request.paths.is_empty() {
        return entry.layer.scope == Scope::Project;
    }
    // What lies outside the current project has to be named, by its server or its agent.
    let is_elsewhere = entry.was_found_by_scan() || entry.layer.service.is_some();
    let is_named = !request.servers.is_empty() || !request.agents.is_empty();
    entry.hold == Some(Hold::Untrusted) && (is_named || !is_elsewhere)
}

fn what_it_runs(entry: &Entry, masker: &Masker) -> String {
    let spec = &entry.spec;
    // The wrapper is shown too: any program can have its name, and it hands out secrets.
    let wrapper = spec.wrapper.iter();
    let words: Vec<&str> = wrapper
        .flat_map(|wrapper| [&wrapper.command].into_iter().chain(&wrapper.args))
        .chain(&spec.command)
        .chain(&spec.args)
        .chain(&spec.url)
        .chain(&spec.header_command)
        .map(|written| written.text.as_str())
        .collect();
    let name = Clean::plain(&entry.name);
    let path = Clean::plain(&entry.host().shorten(&entry.file.path));
    format!(
        "  · {name} in {path}: {}\n",
        masker.arguments(&words).join(" ")
    )
}

pub async fn mark(mark: &Mark) -> anyhow::Result<u8> {
    let request = Request {
        servers: vec![mark.name.clone()],
        ..request(&mark.scope)?
    };
    let kind = match mark.mark {
        MarkKind::Paused => mcptend_model::Mark::Paused,
        MarkKind::Pinned => mcptend_model::Mark::Pinned,
        MarkKind::Hidden => mcptend_model::Mark::Hidden,
        MarkKind::Intended => mcptend_model::Mark::Intended,
        MarkKind::SignedIn => mcptend_model::Mark::SignedIn,
        MarkKind::Accepted => return accept_tools(mark, request).await,
    };
    let label = mark
        .mark
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default();
    let is_by_agent = matches!(mark.mark, MarkKind::Paused | MarkKind::SignedIn);
    // Beside a path, the flag says how to read the file.
    ensure!(
        is_by_agent || request.agents.is_empty() || !request.paths.is_empty(),
        WrongCall(format!(
            "a server is marked {label} for all its agents together, so leave out --agent"
        ))
    );
    let checkup = Checkup::survey(request).await?;
    if mark.mark == MarkKind::SignedIn && !mark.clear {
        let cases = checkup.cases_named(&mark.name)?;
        ensure!(
            cases.iter().any(|case| case.entry.spec.url.is_some()),
            WrongCall(format!(
                "{} has no URL, and only a server behind one can be marked {label}",
                mark.name
            ))
        );
    }
    let agents = &checkup.request.agents;
    let mut place = String::new();
    if is_by_agent && !agents.is_empty() {
        for &agent in agents {
            checkup.mark(&mark.name, kind, Some(agent), !mark.clear)?;
        }
        place = format!(" in {}", listed(agents.iter().map(|agent| &*agent.name)));
    } else {
        checkup.mark(&mark.name, kind, None, !mark.clear)?;
    }
    print(&format!(
        "{} is {} marked {label}{place}.\n",
        Clean::plain(&mark.name),
        now_or_no_longer(mark)
    ))?;
    Ok(exit::SUCCESS)
}

fn now_or_no_longer(mark: &Mark) -> &'static str {
    if mark.clear { "no longer" } else { "now" }
}

async fn accept_tools(mark: &Mark, request: Request) -> anyhow::Result<u8> {
    let terminal = Terminal::watching(false);
    let probing = Probing {
        cap: USUAL_CAP,
        experiments: Experiments::None,
        observer: &terminal,
    };
    let mut checkup = Checkup::diagnose(request, Disk::default(), probing).await?;
    terminal.clear();
    ensure!(
        checkup.accept_tools(!mark.clear)?,
        "{} did not list its tools; `mcptend doctor` says why",
        mark.name
    );
    if mcptend_status::is_monitored(&checkup.request.store) {
        mcptend_monitor::ask(&checkup.request.store, Some(&mark.name))?;
    } else {
        for case in &mut checkup.cases {
            case.notes
                .retain(|note| !RuleId::new(note.rule.code).is_tool_change());
        }
        mcptend_monitor::share_results(&[checkup]).await;
    }
    print(&format!(
        "The tools of {} are {} accepted.\n",
        Clean::plain(&mark.name),
        now_or_no_longer(mark)
    ))?;
    Ok(exit::SUCCESS)
}
