//! The commands that only read.

use std::fs;

use anyhow::{Context, ensure};
use mcptend_checkup::{Checkup, Experiments, Probing, Request};
use mcptend_config::{Disk, name_key};
use mcptend_diagnose::Rule;
use mcptend_report::{Version, rule_page, sarif, text};
use serde_json::{Value, json, to_string_pretty};

use super::{absolute, request};
use crate::WrongCall;
use crate::arguments::{Check, Doctor, Format, List, PlainFormat, Reporting, Show};
use crate::terminal::{Terminal, layout, print};

pub fn check(check: &Check) -> anyhow::Result<u8> {
    let (platforms, assumes_installed) = (check.platforms.clone(), check.assume_installed);
    let request = Request {
        platforms,
        assumes_installed,
        ..checked_request(&check.reporting)?
    };
    deliver(
        Checkup::examine(request, Disk::default())?,
        &check.reporting,
    )
}

pub async fn doctor(doctor: Doctor) -> anyhow::Result<u8> {
    let request = Request {
        servers: doctor.servers,
        ..checked_request(&doctor.reporting)?
    };
    let terminal = Terminal::watching(doctor.reporting.format == Format::Text);
    let experiments = if doctor.no_experiments {
        Experiments::None
    } else {
        Experiments::OnFailures
    };
    let checkup = Checkup::diagnose(
        request,
        Disk::default(),
        Probing {
            cap: doctor.patience.timeout,
            experiments,
            observer: &terminal,
        },
    )
    .await?;
    terminal.clear();
    deliver(checkup, &doctor.reporting)
}

fn checked_request(check: &Reporting) -> anyhow::Result<Request> {
    ensure!(
        check.output.is_none() || check.format != Format::Text,
        WrongCall("--output needs --format json or --format sarif".into())
    );
    request(&check.scope)
}

fn deliver(checkup: Checkup, check: &Reporting) -> anyhow::Result<u8> {
    let (report, host) = (
        checkup.report(check.warnings_as_errors),
        &checkup.request.host,
    );
    let rendered = match check.format {
        Format::Text => text::overview(
            &report,
            layout(check.all || !checkup.request.servers.is_empty()),
        ),
        Format::Json => to_string_pretty(&report)? + "\n",
        Format::Sarif => to_string_pretty(&sarif(&report, &host.cwd))? + "\n",
    };
    match check.output.as_ref().map(|path| absolute(host, path)) {
        None => print(&rendered)?,
        Some(path) => {
            let real = path.canonicalize().ok();
            let is_config = real.is_some()
                && checkup
                    .files
                    .iter()
                    .any(|(reading, _)| reading.file.path.canonicalize().ok() == real);
            ensure!(
                !is_config,
                WrongCall("--output names a config file, which would be overwritten".into())
            );
            let written = path
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&path, rendered));
            written.with_context(|| format!("{} cannot be written", path.display()))?;
        }
    }
    // The program is about to end, and freeing the tree of a large file takes as long as reading it.
    std::mem::forget(checkup);
    Ok(report.exit_code)
}

pub async fn list(list: &List) -> anyhow::Result<u8> {
    let checkup = Checkup::survey(request(&list.scope)?).await?;
    let report = checkup.report(false);
    print(&match list.format {
        PlainFormat::Json => {
            to_string_pretty(&json!({"configs": report.configs, "servers": report.servers}))? + "\n"
        }
        PlainFormat::Text if report.configs.is_empty() => text::overview(&report, layout(false)),
        PlainFormat::Text => text::listing(&report, &checkup.request.host),
    })?;
    Ok(0)
}

pub async fn show(show: &Show) -> anyhow::Result<u8> {
    let request = Request {
        servers: vec![show.name.clone()],
        ..request(&show.list.scope)?
    };
    let terminal = Terminal::watching(false);
    let probing = Probing {
        cap: show.patience.timeout,
        experiments: Experiments::None,
        observer: &terminal,
    };
    let checkup = if show.no_start {
        Checkup::survey(request).await?
    } else {
        Checkup::diagnose(request, Disk::default(), probing).await?
    };
    terminal.clear();
    let (versions, report) = (checkup.versions(&show.name)?, checkup.report(false));
    let findings: Vec<_> = report
        .findings
        .iter()
        .filter(|finding| {
            finding
                .server
                .as_ref()
                .is_some_and(|name| name_key(name) == name_key(&show.name))
        })
        .collect();
    print(&match show.list.format {
        PlainFormat::Json => {
            let versions: Vec<_> = versions.iter().map(version_json).collect();
            to_string_pretty(
                &json!({"versions": versions, "findings": findings, "probes": report.probes}),
            )? + "\n"
        }
        PlainFormat::Text => {
            let problems = findings.iter().filter(|finding| finding.is_problem());
            let problems: String = problems
                .map(|finding| format!("\n{}", text::finding(finding, &[])))
                .collect();
            text::comparison(&versions, &report, layout(true).width) + &problems
        }
    })?;
    Ok(0)
}

fn version_json(
    Version {
        agent,
        label,
        fields,
    }: &Version,
) -> Value {
    let fields: Value = fields
        .iter()
        .map(|(name, values)| (*name, json!(values)))
        .collect();
    json!({"agent": agent, "label": label, "fields": fields})
}

pub fn explain(rule: Option<&Rule>) -> anyhow::Result<u8> {
    let line = |rule: &&Rule| {
        format!(
            "{:<28} {}\n",
            rule.code,
            rule.meaning
                .split_inclusive(". ")
                .next()
                .unwrap_or_default()
                .trim_end()
        )
    };
    print(&rule.map_or_else(
        || Rule::all().iter().map(line).collect::<String>(),
        |rule| rule_page(rule).trim_start_matches("## ").into(),
    ))?;
    Ok(0)
}
