//! The lower part of a server's card: its agents, what it printed, its incidents, its tools and its history.

use std::cmp::Reverse;

use egui::{Role, Sense, Ui};
use mcptend_model::time::{ago, moment};
use mcptend_model::words::count;
use mcptend_model::{Entry, Failures, Server, Tool, Turn};

use crate::controls::{allocate_row, announce, describe, link};
use crate::look::{palette, regular};
use crate::marks::Indicator;
use crate::panel::Panel;
use crate::text::{Span, aside, body, boxed, code, line_with_ending, roughly, section, sentence};
use crate::view::View;

/// A list that shows only its first few items until the user unfolds it.
#[derive(Clone, Copy)]
struct Foldable {
    name: &'static str,
    few: usize,
}

const AGENTS: Foldable = Foldable {
    name: "agents",
    few: 4,
};
const INCIDENTS: Foldable = Foldable {
    name: "incidents",
    few: 2,
};
const TOOLS: Foldable = Foldable {
    name: "tools",
    few: 5,
};
const HISTORY: Foldable = Foldable {
    name: "history",
    few: 3,
};

/// The most characters of an incident's text. `mcptend log` has the rest.
const LONGEST_INCIDENT: usize = 140;

impl Panel {
    pub(super) fn card_lists(&mut self, ui: &mut Ui, view: &View, server: &Server) {
        self.agent_list(ui, view, server);
        stderr_box(ui, server);
        self.incident_list(ui, view, server);
        self.tool_list(ui, server);
        self.history_list(ui, view, server);
    }

    fn agent_list(&mut self, ui: &mut Ui, view: &View, server: &Server) {
        let entries = &server.entries;
        let last_check = entries.iter().filter_map(|entry| entry.checked).max();
        match last_check {
            Some(time) => section(ui, format!("Agents · checked {}", ago(time, &view.now()))),
            None => section(ui, "Agents"),
        }
        for entry in self.shown_items(AGENTS, entries) {
            if agent_row(ui, view, entry) {
                self.file_to_open = Some(entry.path.clone());
            }
        }
        self.fold_link(ui, AGENTS, entries.len());
    }

    fn incident_list(&mut self, ui: &mut Ui, view: &View, server: &Server) {
        let incidents = server.incidents();
        if incidents.is_empty() {
            return;
        }
        section(ui, "Recent incidents");
        for (entry, incident) in self.shown_items(INCIDENTS, &incidents) {
            body(ui, sentence(&incident.title()));
            let time = moment(incident.time, &view.now());
            let text = incident.text.clone().shortened(LONGEST_INCIDENT);
            aside(ui, format!("{time} · {} · {text}", entry.label));
            ui.add_space(6.0);
        }
        self.fold_link(ui, INCIDENTS, incidents.len());
    }

    /// The tools that have failed come first, so that folding hides none of them.
    fn tool_list(&mut self, ui: &mut Ui, server: &Server) {
        let mut tools: Vec<&Tool> = server.tools().iter().collect();
        tools.sort_by_cached_key(|tool| server.failures_of(&tool.name).is_none());
        if tools.is_empty() {
            return;
        }
        let number = count(tools.len(), "tool");
        let tokens = roughly(tools.iter().map(|tool| tool.tokens).sum());
        section(ui, format!("{number} · about {tokens} tokens"));
        for tool in self.shown_items(TOOLS, &tools) {
            tool_row(ui, tool, server.failures_of(&tool.name));
        }
        self.fold_link(ui, TOOLS, tools.len());
    }

    /// The changes of state in all agents, the latest first.
    fn history_list(&mut self, ui: &mut Ui, view: &View, server: &Server) {
        let mut changes: Vec<(&Entry, &Turn)> = Vec::new();
        for entry in &server.entries {
            // The first state that was seen is no change.
            for turn in entry.history.iter().skip(1) {
                changes.push((entry, turn));
            }
        }
        if changes.is_empty() {
            return;
        }
        changes.sort_by_key(|(_, turn)| Reverse(turn.at));
        section(ui, "History");
        for (entry, turn) in self.shown_items(HISTORY, &changes) {
            let state = turn.state.label();
            let when = turn.when(&view.now());
            aside(
                ui,
                sentence(&format!("{state} in {} from {when}", entry.label)),
            );
            ui.add_space(4.0);
        }
        self.fold_link(ui, HISTORY, changes.len());
    }

    fn shown_items<'a, T>(&self, list: Foldable, items: &'a [T]) -> &'a [T] {
        if self.unfolded.contains(&list.name) {
            items
        } else {
            &items[..list.few.min(items.len())]
        }
    }

    /// The link that unfolds a long list, or folds it again.
    fn fold_link(&mut self, ui: &mut Ui, list: Foldable, length: usize) {
        if length <= list.few {
            return;
        }
        if self.unfolded.contains(&list.name) {
            if link(ui, "Show less").clicked() {
                self.unfolded.retain(|name| *name != list.name);
            }
        } else if link(ui, &format!("+{} more", length - list.few)).clicked() {
            self.unfolded.push(list.name);
        }
    }
}

/// One agent's entry, with the path of its config. Returns whether it was clicked.
fn agent_row(ui: &mut Ui, view: &View, entry: &Entry) -> bool {
    let palette = palette(ui);
    let (rect, response) = allocate_row(ui, 30.0, Sense::click());
    let path_colour = if response.hovered() {
        palette.accent
    } else {
        palette.dim
    };
    let spans = [
        Span::new(&entry.label, regular(13.5), palette.text),
        Span::new(&entry.path, regular(12.0), path_colour),
    ];
    let calls = view.call_count(entry);
    let rest = Indicator::of_entry(entry).lead(ui, rect);
    line_with_ending(ui, rest, &spans, &calls);

    let health = entry.health().label();
    let name = format!("{}, {health}, {calls}. Open {}", entry.label, entry.path);
    announce(ui, &response, Role::Button, &name, None);
    let tooltip = format!("{}\n{}", entry.place(None), entry.target);
    response.on_hover_text(tooltip).clicked()
}

/// The last lines of stderr, from the worst entry that has any.
fn stderr_box(ui: &mut Ui, server: &Server) {
    let mut tails = server
        .entries
        .iter()
        .map(|entry| &entry.outcome.stderr_tail);
    let Some(lines) = tails.find(|lines| !lines.is_empty()) else {
        return;
    };
    let palette = palette(ui);
    section(ui, "What it printed");
    boxed(ui, palette.fill, |ui| {
        code(ui, lines.join("\n"), palette.text)
    });
}

fn tool_row(ui: &mut Ui, tool: &Tool, failures: Option<Failures>) {
    let palette = palette(ui);
    let failed = failures.map(|Failures { calls, failed }| format!("{failed} of {calls} failed"));
    let (rect, response) = allocate_row(ui, 25.0, Sense::hover());
    if ui.is_rect_visible(rect) {
        let remark = match &failed {
            Some(failed) => Span::new(failed, regular(12.0), palette.attention),
            None => Span::new(&tool.description, regular(12.0), palette.dim),
        };
        let spans = [Span::new(&tool.name, regular(13.0), palette.text), remark];
        line_with_ending(ui, rect, &spans, &tool.tokens.to_string());
    }
    let mut description = format!("{}, {} tokens", tool.name, tool.tokens);
    if let Some(failed) = &failed {
        description += &format!(", {failed}");
    }
    description += &format!(": {}", tool.description);
    describe(&response, Role::ListItem, &description);
    response.on_hover_text(description);
}
