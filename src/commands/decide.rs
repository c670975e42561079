//! The commands that record the user's decisions. They change no config.

use anyhow::ensure;
use clap::ValueEnum;
use mcptend_checkup::{Case, Checkup, Experiments, Probing, Request, USUAL_CAP};
use mcptend_config::{Disk, Hold};
use mcptend_redact::Clean;

use super::request;
use crate::WrongCall;
use crate::arguments::{Mark, MarkKind, Trust};
use crate::terminal::{Terminal, print};

pub async fn trust(trust: Trust) -> anyhow::Result<u8> {
    let checkup = Checkup::survey(Request {
        servers: trust.servers,
        ..request(&trust.scope)?
    })
    .await?;
    let request = &checkup.request;
    if let Some(path) = request.paths.iter().find(|path| !path.exists()) {
        return Err(WrongCall(format!("{} does not exist", path.display())).into());
    }
    request
        .servers
        .iter()
        .try_for_each(|name| checkup.cases_named(name).map(drop))?;
    let trusted = request.store.load::<mcptend_store::Trust>()?.entries;
    // A file that only the scan found has to be named, by its path or by its server.
    let is_meant = |case: &&Case| match &case.entry {
        entry if trust.clear => trusted.contains(&entry.fingerprint()),
        entry if !request.paths.is_empty() => {
            entry.layer.scope == mcptend_config::profile::Scope::Project
        }
        entry => {
            entry.hold == Some(Hold::Untrusted)
                && (!request.servers.is_empty()
                    || request.agent.is_some()
                    || !(entry.was_found_by_scan() || entry.layer.service.is_some()))
        }
    };
    let cases: Vec<&Case> = checkup
        .cases
        .iter()
        .filter(|case| request.selects(&case.entry))
        .filter(is_meant)
        .collect();
    checkup.trust(&cases, !trust.clear)?;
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
            "  · {} in {}: {}\n",
            Clean::plain(&entry.name),
            Clean::plain(&request.host.shorten(&entry.file.path)),
            masker.arguments(&words).join(" ")
        )
    };
    let mut lines: Vec<String> = cases.iter().map(line).collect();
    lines.dedup();
    print(&match (lines.is_empty(), trust.clear) {
        (true, true) => "Nothing here was trusted.\n".into(),
        (true, false) if request.paths.is_empty() => {
            "No server of this project waits for trust. To trust another file, name it.\n".into()
        }
        (true, false) => "No server there needs trust.\n".into(),
        (false, true) => format!("No longer trusted:\n{}", lines.concat()),
        (false, false) => format!("Trusted, each until its entry changes:\n{}", lines.concat()),
    })?;
    Ok(0)
}

pub async fn mark(mark: &Mark) -> anyhow::Result<u8> {
    let request = Request {
        servers: vec![mark.name.clone()],
        ..request(&mark.scope)?
    };
    let kind = match mark.mark {
        MarkKind::Paused => mcptend_store::Mark::Paused,
        MarkKind::Pinned => mcptend_store::Mark::Pinned,
        MarkKind::Hidden => mcptend_store::Mark::Hidden,
        MarkKind::Intended => mcptend_store::Mark::Intended,
        MarkKind::SignedIn => mcptend_store::Mark::SignedIn,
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
        is_by_agent || request.agent.is_none() || !request.paths.is_empty(),
        WrongCall(format!(
            "a server is marked {label} for all its agents together, so leave out --agent"
        ))
    );
    let checkup = Checkup::survey(request).await?;
    if mark.mark == MarkKind::SignedIn && !mark.clear {
        ensure!(
            checkup
                .cases_named(&mark.name)?
                .iter()
                .any(|case| case.entry.spec.url.is_some()),
            WrongCall(format!(
                "{} has no URL, and only a server behind one can be marked {label}",
                mark.name
            ))
        );
    }
    let agent = checkup.request.agent.filter(|_| is_by_agent);
    checkup.mark(&mark.name, kind, agent, !mark.clear)?;
    let place = agent.map_or(String::new(), |agent| format!(" in {}", agent.name));
    print(&format!(
        "{} is {} marked {label}{place}.\n",
        Clean::plain(&mark.name),
        now_or_no_longer(mark)
    ))?;
    Ok(0)
}

fn now_or_no_longer(mark: &Mark) -> &'static str {
    if mark.clear { "no longer" } else { "now" }
}

async fn accept_tools(mark: &Mark, request: Request) -> anyhow::Result<u8> {
    let terminal = Terminal::watching(false);
    let checkup = Checkup::diagnose(
        request,
        Disk::default(),
        Probing {
            cap: USUAL_CAP,
            experiments: Experiments::None,
            observer: &terminal,
        },
    )
    .await?;
    terminal.clear();
    ensure!(
        checkup.accept_tools(!mark.clear)?,
        "{} did not list its tools; `mcptend doctor` says why",
        mark.name
    );
    if mcptend_status::is_monitored(&checkup.request.store) {
        mcptend_monitor::ask(&checkup.request.store, Some(&mark.name))?;
    }
    print(&format!(
        "The tools of {} are {} accepted.\n",
        Clean::plain(&mark.name),
        now_or_no_longer(mark)
    ))?;
    Ok(0)
}
