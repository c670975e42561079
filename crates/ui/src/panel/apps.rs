//! The Apps tab: what agents may do with each desktop app, and what they have done.

use egui::{Align2, Rect, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};
use jiff::Timestamp;
use mcptend_desktop::view::{AppRow, CallOutcome, Decision, Level, LoggedCall};
use mcptend_model::Health;
use mcptend_model::time::ago;
use mcptend_model::words::count;

use super::Panel;
use super::frame::{Title, body, emptiness, footer, inset};
use super::list::TABS;
use super::rows::stacked;
use crate::controls::{at_the_right, button, quiet_button, segments, tick};
use crate::look::{palette, regular};
use crate::marks::{after_shape, logo};
use crate::text::{line_across, section, sentence, warning};
use crate::{Action, View};

const LEVELS: [(Level, &str); 3] = [
    (Level::None, "Off"),
    (Level::View, "View"),
    (Level::Full, "Full"),
];
const CHOICE_WIDTH: f32 = 132.0;

impl Panel {
    pub(super) fn apps(&mut self, ui: &mut Ui, view: &View) {
        let (overview, is_paused) = (&view.overview, view.broker.is_paused);
        let headline = match overview
            .apps
            .iter()
            .filter(|app| app.level > Level::None)
            .count()
        {
            _ if is_paused => "Desktop control is paused".into(),
            0 => "Agents can use no app".into(),
            granted => format!("Agents can use {}", count(granted, "app")),
        };
        let below = match overview.activity.first() {
            _ if view.broker.is_acting => "An agent is acting now".into(),
            Some(call) => format!("Last used {}", when(call, view)),
            None => "An agent asks you before it uses one".into(),
        };
        self.title(
            ui,
            &Title {
                text: &headline,
                below: &below,
                health: None,
                has_back: false,
            },
        );
        inset(ui, |ui| {
            ui.add_space(2.0);
            self.filter.tab = segments(ui, "", self.filter.tab, &TABS).unwrap_or(self.filter.tab);
            ui.add_space(7.0);
        });
        body(ui, "apps", |ui| {
            if let Some(problem) = &overview.problem {
                note(ui, problem);
            } else if overview.apps.is_empty() && overview.activity.is_empty() {
                emptiness(
                    ui,
                    None,
                    "No app is open",
                    "Apps appear here while they run, for you to grant to agents.",
                );
            }
            for app in &overview.apps {
                let level = ui.push_id(&app.id, |ui| app_row(ui, app)).inner;
                self.actions.extend(level.map(|level| {
                    Action::Decide(Decision::Set {
                        app_id: app.id.clone(),
                        level,
                    })
                }));
            }
            if !overview.activity.is_empty() {
                section(ui, "Recent activity");
            }
            overview
                .activity
                .iter()
                .for_each(|call| activity_row(ui, call, view));
        });
        footer(ui, |ui| {
            if tick(ui, "Pause all", is_paused) {
                self.actions
                    .push(Action::Decide(Decision::Pause(!is_paused)));
            }
            at_the_right(ui, |ui| {
                if quiet_button(ui, "Settings").clicked() {
                    self.open_settings();
                }
            });
        });
    }
}

/// Returns the level that the user chose.
fn app_row(ui: &mut Ui, app: &AppRow) -> Option<Level> {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 46.0), Sense::hover());
    let detail = match app.level {
        Level::None if app.is_denied => "Denied".into(),
        Level::None => "Asks first".into(),
        _ if app.is_running => sentence(&app.term),
        level => format!("{} · not running", sentence(level.label())),
    };
    logo(
        ui,
        Align2::LEFT_CENTER.anchor_size(rect.left_center(), vec2(26.0, 26.0)),
        "",
        &app.name,
    );
    stacked(
        ui,
        rect.with_min_x(rect.left() + 36.0)
            .with_max_x(rect.right() - CHOICE_WIDTH - 8.0),
        &app.name,
        &detail,
    );
    response
        .widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{}: {detail}", app.name)));
    response.on_hover_text(
        [Some(&app.id), app.warning.as_ref()]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join("\n"),
    );

    let room: Rect =
        Align2::RIGHT_CENTER.anchor_size(rect.right_center(), vec2(CHOICE_WIDTH, 30.0));
    let mut right = ui.new_child(UiBuilder::new().max_rect(room));
    let mut chosen = None;
    if app.is_running && !app.is_denied {
        chosen = segments(&mut right, &app.name, app.level, &LEVELS);
    } else {
        let label = if app.level == Level::None {
            "Ask again"
        } else {
            "Revoke"
        };
        at_the_right(&mut right, |ui| {
            chosen = button(ui, label).clicked().then_some(Level::None)
        });
    }
    if let Some(warning) = app.warning.as_ref().filter(|_| app.level == Level::Full) {
        note(ui, warning);
    }
    chosen
}

fn activity_row(ui: &mut Ui, call: &LoggedCall, view: &View) {
    let (palette, (rect, response)) = (
        palette(ui),
        ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::hover()),
    );
    let (health, outcome) = match call.outcome {
        CallOutcome::Done => (Health::Fine, String::new()),
        CallOutcome::Refused => (Health::Broken, "refused · ".into()),
        CallOutcome::Failed => (Health::Slow, "failed · ".into()),
    };
    let tool = call.tool.replace('_', " ");
    let what = call
        .app
        .as_ref()
        .map_or(tool.clone(), |app| format!("{tool} in {app}"));
    let end = outcome + &when(call, view);
    let runs = [
        (&*call.agent, regular(13.0), palette.text),
        (&what, regular(12.0), palette.dim),
    ];
    line_across(ui, after_shape(ui, rect, health, false), &runs, &end);
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Label, true, format!("{}: {what}, {end}", call.agent))
    });
}

fn note(ui: &mut Ui, text: &str) {
    warning(ui, text);
    ui.add_space(4.0);
}

fn when(call: &LoggedCall, view: &View) -> String {
    ago(
        Timestamp::from_second(call.time).unwrap_or_default(),
        &view.now(),
    )
}
