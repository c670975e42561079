//! One row of the list.

use std::sync::Arc;

use egui::{Align2, Id, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};
use mcptend_model::words::count;
use mcptend_model::{Health, Server, Status};

use super::Panel;
use super::list::search_field;
use super::outline::{AgentSummary, Item, Row};
use crate::View;
use crate::look::{palette, regular, strong};
use crate::marks::{after_shape, health_bar, logo};
use crate::text::{line, line_across, sentence};

const MOST_LOGOS: usize = 4;
/// Where the rows inside an agent begin.
const INDENT: f32 = 40.0;

pub(super) fn row_id(key: &str) -> Id {
    Id::unique(("row", key))
}

impl Panel {
    pub(super) fn row(&mut self, ui: &mut Ui, view: &View, row: &Row, rect: Rect) {
        let (status, palette, inside) = (&view.status, palette(ui), rect.shrink2(vec2(8.0, 0.0)));
        if let Item::Heading(title) = row.item {
            let at = line(
                ui,
                inside.left_bottom() - vec2(0.0, 4.0),
                Align2::LEFT_BOTTOM,
                inside.width(),
                &[(title, strong(11.5), palette.dim)],
            );
            return ui
                .interact(at, row_id(&row.key), Sense::hover())
                .widget_info(|| WidgetInfo::labeled(Role::Heading, true, title));
        }
        // Tab stops at the list once, and the arrows move within it.
        let is_selected = self.selected.as_ref() == Some(&row.key);
        let response = ui.interact(
            rect,
            row_id(&row.key),
            if is_selected {
                Sense::click()
            } else {
                Sense::CLICK
            },
        );
        if is_selected
            && self.follows_selection
            && !ui.memory(|memory| memory.has_focus(search_field()))
        {
            response.request_focus();
        }
        if is_selected || response.hovered() {
            ui.painter().rect_filled(
                rect,
                8,
                if is_selected {
                    palette.selected
                } else {
                    palette.fill.gamma_multiply(0.6)
                },
            );
        }
        let nested = inside.with_min_x(inside.left() + INDENT);
        let small = |text: &str, colour| {
            line(
                ui,
                nested.left_center(),
                Align2::LEFT_CENTER,
                nested.width(),
                &[(text, regular(12.0), colour)],
            );
            text.to_owned()
        };
        let name = match &row.item {
            Item::Heading(_) => return,
            Item::Server(index) => server(ui, inside, &status.servers[*index]),
            Item::Fault(index) => {
                let (fault, is_nested) =
                    (&status.files[*index], self.filter.tab == super::Tab::Agents);
                let mark = (fault.health(), false);
                two_lines(
                    ui,
                    if is_nested { nested } else { inside },
                    mark,
                    &fault.path,
                    &sentence(&fault.finding.message),
                )
            }
            Item::Untrusted { path, servers } => {
                let detail = format!(
                    "{} would start. See what, and allow it",
                    count(*servers, "server")
                );
                two_lines(ui, inside, (Health::NotChecked, false), path, &detail)
            }
            Item::Agent(summary) => {
                let is_calm = !summary.counts.keys().any(|health| health.needs_you());
                let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(rect));
                ui.set_opacity(if is_calm && self.filter.problems_only {
                    0.45
                } else {
                    1.0
                });
                agent(&ui, inside, status, summary)
            }
            Item::Entry { server, entry } => {
                let entry = &status.servers[*server].entries[*entry];
                let calls = view.calls(entry).unwrap_or_default();
                let project = entry.project.as_deref().unwrap_or("");
                let runs = [
                    (&*entry.name, regular(13.0), palette.text),
                    (project, regular(12.0), palette.dim),
                ];
                line_across(
                    ui,
                    after_shape(ui, nested, entry.health(), entry.checking),
                    &runs,
                    &calls,
                );
                format!(
                    "{} in {}, {}, {calls}",
                    entry.name,
                    entry.label,
                    entry.health().label()
                )
            }
            Item::More { left: 0, .. } => small("Show less", palette.accent),
            Item::More { left, .. } => small(&format!("+{left} more"), palette.accent),
            Item::Config(path) => format!("Open {}", small(path, palette.dim)),
        };
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, &name));
        if response.clicked() || response.secondary_clicked() {
            self.selected = Some(Arc::clone(&row.key));
        }
        if response.clicked() {
            self.open(&row.item, view);
        }
        if let Item::Server(server) | Item::Entry { server, .. } = row.item {
            self.context_menu(&response, view, &status.servers[server]);
        }
    }
}

/// Each of these returns the row's name for a screen reader.
fn server(ui: &Ui, rect: Rect, server: &Server) -> String {
    let mut agents: Vec<(&str, &str)> = Vec::new();
    for agent in server
        .entries
        .iter()
        .map(|entry| (&*entry.agent, &*entry.label))
    {
        agents.extend((!agents.contains(&agent)).then_some(agent));
    }
    let shown = if agents.len() > MOST_LOGOS {
        MOST_LOGOS - 1
    } else {
        agents.len()
    };
    let slots = agents.len().min(MOST_LOGOS);
    let tile = |slot: usize| {
        Align2::RIGHT_CENTER.anchor_size(
            rect.right_center() - vec2(22.0 * (slots - 1 - slot) as f32, 0.0),
            vec2(19.0, 19.0),
        )
    };
    agents[..shown]
        .iter()
        .enumerate()
        .for_each(|(slot, (id, label))| logo(ui, tile(slot), id, label));
    if shown < agents.len() {
        line(
            ui,
            tile(shown).center(),
            Align2::CENTER_CENTER,
            24.0,
            &[(
                &format!("+{}", agents.len() - shown),
                strong(10.0),
                palette(ui).dim,
            )],
        );
    }
    let (rect, health) = (
        rect.with_max_x(rect.right() - 22.0 * slots as f32 - 6.0),
        server.health(),
    );
    let mark = (health, server.entries.iter().any(|entry| entry.checking));
    let Some(worst) = server.entries.first() else {
        return server.name.to_string();
    };
    let detail = match health {
        Health::NeedsSignIn => "Needs sign-in".into(),
        Health::Differs => format!("Set up differently in {}", worst.label),
        Health::Slow => "Slow to start".into(),
        Health::Checking => "Checking…".into(),
        Health::Fine => count(server.tools().len(), "tool"),
        Health::NotChecked if worst.paused => "Paused".into(),
        _ => sentence(worst.reason()),
    };
    if health.needs_you() {
        return two_lines(ui, rect, mark, &server.name, &detail);
    }
    let rest = after_shape(ui, rect, mark.0, mark.1);
    let runs = [
        (&*server.name, regular(13.5), palette(ui).text),
        (&detail, regular(12.0), palette(ui).dim),
    ];
    line(
        ui,
        rest.left_center(),
        Align2::LEFT_CENTER,
        rest.width(),
        &runs,
    );
    format!("{}, {}: {detail}", server.name, health.label())
}

fn two_lines(
    ui: &Ui,
    rect: Rect,
    (health, is_checking): (Health, bool),
    name: &str,
    detail: &str,
) -> String {
    stacked(ui, after_shape(ui, rect, health, is_checking), name, detail);
    format!("{name}, {}: {detail}", health.label())
}

fn agent(ui: &Ui, rect: Rect, status: &Status, summary: &AgentSummary) -> String {
    let agent = &status.agents[summary.index];
    logo(
        ui,
        Align2::LEFT_CENTER.anchor_size(rect.left_center(), vec2(26.0, 26.0)),
        &agent.id,
        &agent.name,
    );
    health_bar(
        ui,
        Align2::RIGHT_CENTER.anchor_size(rect.right_center(), vec2(72.0, 5.0)),
        summary,
    );
    stacked(
        ui,
        rect.with_min_x(rect.left() + 36.0)
            .with_max_x(rect.right() - 82.0),
        &agent.name,
        &summary.tally,
    );
    format!("{}: {}", agent.name, summary.tally)
}

pub(super) fn stacked(ui: &Ui, rect: Rect, upper: &str, lower: &str) {
    let at = |offset: f32| pos2(rect.left(), rect.center().y + offset);
    line(
        ui,
        at(-8.5),
        Align2::LEFT_CENTER,
        rect.width(),
        &[(upper, regular(13.5), palette(ui).text)],
    );
    line(
        ui,
        at(9.0),
        Align2::LEFT_CENTER,
        rect.width(),
        &[(lower, regular(12.0), palette(ui).dim)],
    );
}
