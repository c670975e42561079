//! The small windows that stay on the desktop.

use egui::{Align2, Rect, Role, Sense, Ui, ViewportCommand, WidgetInfo, pos2, vec2};
use mcptend_model::Health;

use crate::controls::menu_item;
use crate::look::{MARGIN, palette, regular, strong};
use crate::marks::{after_shape, health_bar, logo, shape};
use crate::panel::outline::{agents, headline};
use crate::text::{line, line_across};
use crate::{Action, View, Widget, dress};

const ROWS: usize = 4;

pub fn show_widget(ui: &mut Ui, widget: Widget, view: &View) -> Vec<Action> {
    dress(ui, view);
    let (whole, mut actions) = (ui.ctx().content_rect(), Vec::new());
    let response = ui.allocate_rect(whole, Sense::click_and_drag());
    let inside = whole.shrink2(vec2(MARGIN, 10.0));
    let said = match widget {
        Widget::Status => status(ui, inside, view),
        Widget::Problems => problems(ui, inside, view),
        Widget::Agents => by_agent(ui, inside, view),
    };
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Button, true, format!("{}: {said}", widget.name()))
    });
    if response.drag_started_by(egui::PointerButton::Primary) {
        ui.ctx().send_viewport_cmd(ViewportCommand::StartDrag);
    }
    actions.extend(response.clicked().then_some(Action::OpenPanel));
    response.context_menu(|ui| {
        actions.extend(
            menu_item(ui, "Remove Widget")
                .clicked()
                .then_some(Action::ShowWidget(widget, false)),
        )
    });
    actions
}

/// Each returns what it shows, for a screen reader.
fn status(ui: &Ui, rect: Rect, view: &View) -> String {
    let (status, palette) = (&view.status, palette(ui));
    let (number, words) = match status.needing_you() {
        0 if status.checked.is_none() => (status.visible().count(), "not checked yet"),
        0 => (
            status.counts().get(&Health::Fine).copied().unwrap_or(0),
            "fine",
        ),
        1 => (1, "needs you"),
        number => (number, "need you"),
    };
    shape(ui, rect.min + vec2(5.0, 11.0), status.worst(), false);
    line(
        ui,
        rect.left_bottom() - vec2(0.0, 24.0),
        Align2::LEFT_BOTTOM,
        rect.width(),
        &[(&number.to_string(), strong(36.0), palette.text)],
    );
    line(
        ui,
        rect.left_bottom() - vec2(0.0, 5.0),
        Align2::LEFT_BOTTOM,
        rect.width(),
        &[(words, regular(12.0), palette.dim)],
    );
    format!("{number} {words}")
}

fn problems(ui: &Ui, rect: Rect, view: &View) -> String {
    let (status, palette) = (&view.status, palette(ui));
    let files = status
        .files
        .iter()
        .map(|fault| (fault.health(), &fault.path));
    let mut all: Vec<_> = files
        .chain(
            status
                .visible()
                .map(|server| (server.health(), &server.name)),
        )
        .collect();
    all.retain(|(health, _)| health.needs_you());
    if all.is_empty() {
        return emptiness(ui, rect, headline(status));
    }
    let mut said = Vec::new();
    for (row, &(health, name)) in rows(ui, rect, all.len()).into_iter().zip(&all) {
        let word = match health {
            Health::Broken => "Broken",
            Health::NeedsSignIn => "Sign-in",
            Health::Slow => "Slow",
            Health::Differs => "Differs",
            Health::Unsteady => "Unsteady",
            _ => "Warning",
        };
        line_across(
            ui,
            after_shape(ui, row, health, false),
            &[(name, regular(13.0), palette.text)],
            word,
        );
        said.push(format!("{name} {}", health.label()));
    }
    said.join(", ")
}

fn by_agent(ui: &Ui, rect: Rect, view: &View) -> String {
    let (all, palette, mut said) = (agents(&view.status), palette(ui), Vec::new());
    if all.is_empty() {
        return emptiness(ui, rect, "No agents found".into());
    }
    for (row, summary) in rows(ui, rect, all.len()).into_iter().zip(&all) {
        let agent = &view.status.agents[summary.index];
        logo(
            ui,
            Align2::LEFT_CENTER.anchor_size(row.left_center(), vec2(19.0, 19.0)),
            &agent.id,
            &agent.name,
        );
        line(
            ui,
            row.left_center() + vec2(28.0, 0.0),
            Align2::LEFT_CENTER,
            row.width() - 108.0,
            &[(&agent.name, regular(13.0), palette.text)],
        );
        health_bar(
            ui,
            Align2::RIGHT_CENTER.anchor_size(row.right_center(), vec2(72.0, 5.0)),
            summary,
        );
        said.push(format!("{} {}", agent.name, summary.tally));
    }
    said.join(", ")
}

fn emptiness(ui: &Ui, rect: Rect, words: String) -> String {
    line(
        ui,
        rect.center(),
        Align2::CENTER_CENTER,
        rect.width(),
        &[(&words, regular(13.0), palette(ui).dim)],
    );
    words
}

/// Room for as many of `wanted` rows as fit. If not all do, the last line says how many are left.
fn rows(ui: &Ui, rect: Rect, wanted: usize) -> Vec<Rect> {
    let height = rect.height() / ROWS as f32;
    let row = |index: usize| {
        Rect::from_min_size(
            pos2(rect.left(), rect.top() + height * index as f32),
            vec2(rect.width(), height),
        )
    };
    let shown = if wanted > ROWS { ROWS - 1 } else { wanted };
    if shown < wanted {
        let more = format!("+{} more", wanted - shown);
        line(
            ui,
            row(shown).left_center(),
            Align2::LEFT_CENTER,
            rect.width(),
            &[(&more, regular(12.0), palette(ui).dim)],
        );
    }
    (0..shown).map(row).collect()
}
