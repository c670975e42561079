//! The small windows that stay on the desktop.
//!
//! The function that paints each one returns what it shows, for a screen reader.

use egui::{Align2, PointerButton, Rect, Role, Sense, Ui, ViewportCommand, pos2, vec2};
use mcptend_model::{Health, Status, Widget};

use crate::action::Action;
use crate::controls::{describe, menu_item};
use crate::look::{MARGIN, begin_frame, palette, regular, strong};
use crate::marks::{Indicator, health_bar, leading_logo};
use crate::summary::{agent_summaries, fine_count, headline};
use crate::text::{Span, line, line_from, line_in, line_with_ending};
use crate::view::View;

const MAX_ROWS: usize = 4;

/// Draws one frame of a widget. A click opens the panel, and a drag moves the widget.
pub fn show_widget(ui: &mut Ui, widget: Widget, view: &View) -> Vec<Action> {
    begin_frame(ui, view);
    let window = ui.ctx().content_rect();
    let response = ui.allocate_rect(window, Sense::click_and_drag());
    let inside = window.shrink2(vec2(MARGIN, 10.0));
    let description = match widget {
        Widget::Status => status_widget(ui, inside, &view.status),
        Widget::Problems => problems_widget(ui, inside, &view.status),
        Widget::Agents => agents_widget(ui, inside, &view.status),
    };
    let name = format!("{}: {description}", widget.name());
    describe(&response, Role::Button, &name);

    if response.drag_started_by(PointerButton::Primary) {
        ui.ctx().send_viewport_cmd(ViewportCommand::StartDrag);
    }
    let mut actions = Vec::new();
    if response.clicked() {
        actions.push(Action::OpenPanel);
    }
    response.context_menu(|ui| {
        if menu_item(ui, "Remove Widget").clicked() {
            actions.push(Action::ShowWidget(widget, false));
        }
    });
    actions
}

/// One large number, and what it counts.
fn status_widget(ui: &Ui, rect: Rect, status: &Status) -> String {
    let (number, caption) = match status.needing_you() {
        0 if status.checked.is_none() => (status.visible().count(), "not checked yet"),
        0 => (fine_count(status), "fine"),
        1 => (1, "needs you"),
        number => (number, "need you"),
    };
    let number = number.to_string();
    let palette = palette(ui);
    let line_above_bottom = |distance: f32, span: Span<'_>| {
        let at = rect.left_bottom() - vec2(0.0, distance);
        line(ui, at, Align2::LEFT_BOTTOM, rect.width(), &[span]);
    };
    Indicator::of(status.worst()).paint(ui, rect.min + vec2(5.0, 11.0));
    line_above_bottom(24.0, Span::new(&number, strong(36.0), palette.text));
    line_above_bottom(5.0, Span::new(caption, regular(12.0), palette.dim));
    format!("{number} {caption}")
}

/// The files and servers that need the user.
fn problems_widget(ui: &Ui, rect: Rect, status: &Status) -> String {
    let files = status
        .files
        .iter()
        .map(|fault| (fault.health(), &fault.path));
    let servers = status
        .visible()
        .map(|server| (server.health(), &server.name));
    let problems: Vec<_> = files
        .chain(servers)
        .filter(|(health, _)| health.needs_you())
        .collect();
    if problems.is_empty() {
        return placeholder(ui, rect, headline(status));
    }
    let rows = rows(ui, rect, problems.len());
    let mut descriptions = Vec::new();
    for (row, (health, name)) in rows.into_iter().zip(problems) {
        let rest = Indicator::of(health).lead(ui, row);
        let span = Span::new(name, regular(13.0), palette(ui).text);
        line_with_ending(ui, rest, &[span], short_label(health));
        descriptions.push(format!("{name} {}", health.label()));
    }
    descriptions.join(", ")
}

fn short_label(health: Health) -> &'static str {
    match health {
        Health::Broken => "Broken",
        Health::NeedsSignIn => "Sign-in",
        Health::Slow => "Slow",
        Health::Differs => "Differs",
        Health::Unsteady => "Unsteady",
        _ => "Warning",
    }
}

/// Each agent, with its bar of health.
fn agents_widget(ui: &Ui, rect: Rect, status: &Status) -> String {
    let summaries = agent_summaries(status);
    if summaries.is_empty() {
        return placeholder(ui, rect, "No agents found".into());
    }
    let rows = rows(ui, rect, summaries.len());
    let mut descriptions = Vec::new();
    for (row, summary) in rows.into_iter().zip(&summaries) {
        let agent = &status.agents[summary.index];
        leading_logo(ui, row, 19.0, &agent.id, &agent.name);
        let after_logo = row.left_center() + vec2(28.0, 0.0);
        let name = Span::new(&agent.name, regular(13.0), palette(ui).text);
        line_from(ui, after_logo, row.width() - 108.0, &[name]);
        health_bar(ui, row, summary);
        descriptions.push(format!("{} {}", agent.name, summary.tally));
    }
    descriptions.join(", ")
}

/// A few words in place of an empty list.
fn placeholder(ui: &Ui, rect: Rect, text: String) -> String {
    let span = Span::new(&text, regular(13.0), palette(ui).dim);
    line(
        ui,
        rect.center(),
        Align2::CENTER_CENTER,
        rect.width(),
        &[span],
    );
    text
}

/// The room for as many of `wanted` rows as fit. If not all do, this paints a last line that says how many are left.
fn rows(ui: &Ui, rect: Rect, wanted: usize) -> Vec<Rect> {
    let height = rect.height() / MAX_ROWS as f32;
    let row = |index: usize| {
        let corner = pos2(rect.left(), rect.top() + height * index as f32);
        Rect::from_min_size(corner, vec2(rect.width(), height))
    };
    if wanted <= MAX_ROWS {
        return (0..wanted).map(row).collect();
    }
    let shown = MAX_ROWS - 1;
    let more = format!("+{} more", wanted - shown);
    let span = Span::new(&more, regular(12.0), palette(ui).dim);
    line_in(ui, row(shown), &[span]);
    (0..shown).map(row).collect()
}
