//! One tool of one server: its definition, and a call of it.

use anyhow::bail;
use mcptend_checkup::{Called, Case, Checkup, Experiments, Probing, Request};
use mcptend_config::Disk;
use mcptend_model::Clean;
use mcptend_repair::Console;
use mcptend_report::text;
use serde_json::{Value as Json, json};

use super::context::request;
use crate::arguments::{Call, PlainFormat, Scope};
use crate::exit::{self, WrongCall};
use crate::terminal::{Terminal, layout, print, print_json};

pub async fn call(call: Call) -> anyhow::Result<u8> {
    let request = Request {
        servers: vec![call.name.clone()],
        agents: call.agents.clone(),
        ..request(&Scope::default())?
    };
    let cap = call.patience.timeout;
    let watcher = Terminal::watching(false);
    let probing = Probing {
        cap,
        experiments: Experiments::OnFailures,
        observer: &watcher,
    };
    let checkup = Checkup::diagnose(request, Disk::default(), probing).await?;
    watcher.clear();
    let Some(case) = working_case(&checkup, &call.name)? else {
        return print_diagnosis(&checkup, call.format);
    };

    let terminal = Terminal::answering(call.yes);
    let question = format!(
        "{} is marked as destructive. Call it?",
        Clean::plain(&call.tool)
    );
    if is_destructive(tool_of(case, &call.tool)?) && !terminal.confirm(&question) {
        terminal
            .require_answers()
            .map_err(|error| error.context("the tool is marked as destructive"))?;
        return Ok(exit::FAULT);
    }
    let Some(called) = checkup.call(case, &call.tool, call.arguments, cap).await else {
        return print_diagnosis(&checkup, call.format);
    };
    print_outcome(&called, case, call.format)
}

/// `show --tool`.
pub fn print_definitions(
    checkup: &Checkup,
    server: &str,
    tools: &[String],
    format: PlainFormat,
) -> anyhow::Result<u8> {
    let Some(case) = working_case(checkup, server)? else {
        return print_diagnosis(checkup, format);
    };
    for tool in tools {
        print_json(&checkup.masked(tool_of(case, tool)?))?;
    }
    Ok(exit::SUCCESS)
}

fn working_case<'a>(checkup: &'a Checkup, server: &str) -> anyhow::Result<Option<&'a Case>> {
    let cases = checkup.cases_named(server)?;
    Ok(cases.into_iter().find(|case| case.works()))
}

fn tool_of<'a>(case: &'a Case, name: &str) -> anyhow::Result<&'a Json> {
    match case.tool(name) {
        Ok(tool) => Ok(tool),
        Err(complaint) => bail!(WrongCall(complaint.to_string())),
    }
}

/// The protocol's default is that any tool is, but most servers mark none, and the user has named this one.
fn is_destructive(tool: &Json) -> bool {
    let hints = &tool["annotations"];
    hints["destructiveHint"] == true && hints["readOnlyHint"] != true
}

/// For a server that does not start, or may not.
fn print_diagnosis(checkup: &Checkup, format: PlainFormat) -> anyhow::Result<u8> {
    let report = checkup.report(false);
    match format {
        PlainFormat::Text => print(&text::overview(&report, layout(true)))?,
        PlainFormat::Json => {
            print_json(&json!({"ok": false, "findings": report.findings, "probes": report.probes}))?
        }
    }
    Ok(exit::SERVER_FAILS)
}

fn print_outcome(called: &Called, case: &Case, format: PlainFormat) -> anyhow::Result<u8> {
    let agent = &case.entry.agent.id;
    let is_ok = matches!(called, Called::Reply(reply) if !reply.is_error);
    match (called, format) {
        (Called::Reply(reply), PlainFormat::Json) => {
            print_json(&json!({"ok": is_ok, "agent": agent, "result": reply.json}))?
        }
        (Called::Failed(why), PlainFormat::Json) => {
            print_json(&json!({"ok": false, "agent": agent, "error": why}))?
        }
        (Called::Reply(reply), PlainFormat::Text) => {
            if reply.is_error {
                print("The tool reports an error:\n")?;
            }
            let lines: String = reply.lines.iter().map(|line| format!("{line}\n")).collect();
            print(&lines)?;
        }
        (Called::Failed(why), PlainFormat::Text) => print(&format!("The call failed: {why}\n"))?,
    }
    Ok(exit::of_servers(is_ok))
}
