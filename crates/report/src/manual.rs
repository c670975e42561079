//! The pages of the manual that are made from the rules and the profiles.

use std::fmt::Write;

use mcptend_config::Profile;
use mcptend_config::profile::{Basis, Scope};
use mcptend_diagnose::{Kind, Rule, Severity};

const GENERATED: &str = "<!-- Generated. To update it, run the tests with BLESS=1. -->";

/// Markdown that also reads well in a terminal.
pub fn rule_page(rule: &Rule) -> String {
    let severity = match rule.severity {
        Severity::Error => "Error",
        Severity::Warning => "Warning",
        Severity::Info => "Info",
    };
    let kind = if rule.kind == Kind::Advice {
        ", advice"
    } else {
        ""
    };
    let example = rule.example.replace('\n', "\n    ");
    format!(
        "## {}\n\n{severity}{kind}. {}\n\nWhy it matters: {}\n\n    {example}\n\nCure: {}\n",
        rule.code, rule.meaning, rule.why, rule.cure
    )
}

pub fn rules_page() -> String {
    let pages: Vec<String> = Rule::all().iter().map(|rule| rule_page(rule)).collect();
    format!(
        "{GENERATED}\n\n# Rules\n\n`mcptend explain CODE` prints one of these. Each has its usual severity, \
         which a finding may raise or lower.\n\n{}",
        pages.join("\n")
    )
}

pub fn agents_page() -> String {
    let mut page = format!(
        "{GENERATED}\n\n# Agents\n\n\
         `--agent` takes the id. \"Tested\" names the release that the oracle tests run; no other agent has been run. \
         The last column says how well its variable syntax and its entry's fields are known, and each profile in \
         `crates/config/profiles` says so for every fact. `{{app}}` is `~/.config` on Linux, \
         `~/Library/Application Support` on macOS and `%APPDATA%` on Windows; `{{xdg}}` is `~/.config` everywhere.\n\n\
         | Agent | Id | User's file | Project's file | Variables | Tested | Known from |\n|---|---|---|---|---|---|---|\n"
    );
    for agent in Profile::all().iter().filter(|agent| !agent.is_generic()) {
        let file = |scope: Scope| {
            let layer = agent.files.iter().rfind(|layer| {
                layer.scope == scope
                    && !layer.never_read
                    && !layer.borrowed
                    && !layer.exclusive
                    && layer.service.is_none()
            });
            layer.map_or(String::new(), |layer| {
                format!("`{}`", with_folders(agent, &layer.path[0]))
            })
        };
        let passes = &agent.variables.passes;
        let reference = passes
            .iter()
            .flat_map(|pass| &pass.forms)
            .find_map(|form| form.write("X"));
        let variables = if passes.basis == Basis::Assumed {
            "unknown".into()
        } else {
            reference.map_or("none".into(), |form| format!("`{form}`"))
        };
        let basis = format!("{:?}", passes.basis.max(agent.entry.fields.basis)).to_lowercase();
        let tested = agent.tested_with.as_deref().unwrap_or("");
        let _ = writeln!(
            page,
            "| {} | `{}` | {} | {} | {variables} | {tested} | {basis} |",
            agent.name,
            agent.id,
            file(Scope::User),
            file(Scope::Project)
        );
    }
    page
}

/// Puts in the agent's own folders, each as its first default on Linux.
fn with_folders(agent: &Profile, path: &str) -> String {
    let own = agent
        .folders
        .iter()
        .filter(|(name, _)| !["app", "xdg"].contains(&name.as_str()));
    own.fold(path.to_owned(), |path, (name, candidates)| {
        let mut usual = candidates.iter().map(|candidate| {
            candidate
                .trim_start_matches("linux:")
                .trim_start_matches("unix:")
        });
        path.replace(
            &format!("{{{name}}}"),
            usual
                .find(|candidate| !candidate.contains([':', '$']))
                .unwrap_or_default(),
        )
    })
}
