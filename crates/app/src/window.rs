//! The process that shows one window.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{Receiver, channel};

use anyhow::anyhow;
use eframe::egui::{self, Context, Pos2, Ui, Vec2, ViewportBuilder, ViewportCommand, WindowLevel};
use mcptend_launch::Platform;
use mcptend_model::Theme;
use mcptend_ui::{
    Action, PANEL_SIZE, PROMPT_SIZE, Panel, PromptWindow, Subject, View, Widget, show_widget,
};

use crate::desk::{Current, Desktop};
use crate::icon;
use crate::placement::{Screen, beside, position};
use crate::windows::{Kind, Opening, Told};

struct Window {
    kind: Kind,
    lines: Receiver<Told<View>>,
    state: State,
}

#[derive(Default)]
struct State {
    opening: Option<Opening>,
    panel: Panel,
    prompt: PromptWindow,
    view: View,
    had_focus: bool,
    position: Option<Pos2>,
    placed_at_scale: Option<f64>,
    subject: Option<Subject>,
    is_glass: bool,
    is_blurred: bool,
}

pub(crate) fn run() -> anyhow::Result<()> {
    let first = read_line().ok_or_else(|| anyhow!("no view was given"))?;
    let (kind, (sender, lines)) = (first.kind, channel());
    let centered = matches!(kind, Kind::Prompt(_));
    let mut options = eframe::NativeOptions {
        viewport: viewport(&first),
        centered,
        ..Default::default()
    };
    options.event_loop_builder = Some(Box::new(move |builder| {
        Current::prepare_window(kind, builder)
    }));
    sender.send(first)?;
    let start = move |creation: &eframe::CreationContext<'_>| {
        Current::adopt_window(kind, creation);
        let context = creation.egui_ctx.clone();
        mcptend_ui::install(&context);
        std::thread::spawn(move || {
            while read_line().is_some_and(|told| sender.send(told).is_ok()) {
                context.request_repaint();
            }
            // The resident has gone.
            std::process::exit(0);
        });
        Ok(Box::new(Window {
            kind,
            lines,
            state: State::default(),
        }) as Box<dyn eframe::App>)
    };
    eframe::run_native("mcptend", options, Box::new(start))
        .map_err(|error| anyhow!("no window can be opened: {error}"))
}

fn read_line() -> Option<Told<View>> {
    serde_json::from_str(&io::stdin().lock().lines().next()?.ok()?).ok()
}

pub(crate) fn send(action: &Action) {
    let _ = writeln!(io::stdout(), "{}", serde_json::json!(action));
}

fn viewport(
    Told {
        kind,
        opening,
        view,
    }: &Told<View>,
) -> ViewportBuilder {
    let picture = egui::IconData {
        rgba: icon::pixels(icon::Badge::None, 64),
        width: 64,
        height: 64,
    };
    let window = ViewportBuilder::default()
        .with_app_id("mcptend")
        .with_icon(picture)
        .with_resizable(false);
    let is_plain = *kind == Kind::Panel && opening.anchor.is_none();
    let window = window
        .with_transparent(view.desk.is_composited)
        .with_decorations(is_plain)
        .with_taskbar(is_plain);
    let window = if is_plain {
        window
    } else {
        window.with_window_type(egui::X11WindowType::Utility)
    };
    match *kind {
        Kind::Panel if is_plain => window.with_title("mcptend").with_inner_size(PANEL_SIZE),
        // It is moved before it shows. A window manager overrides that unless it was made with some position.
        Kind::Panel => window
            .with_title("mcptend")
            .with_inner_size(PANEL_SIZE)
            .with_position([0.0; 2])
            .with_always_on_top(),
        Kind::Prompt(_) => window
            .with_title("mcptend grant")
            .with_inner_size(PROMPT_SIZE)
            .with_always_on_top(),
        Kind::Widget(widget) => {
            let first_place = [
                40.0,
                60.0 + 140.0
                    * Widget::ALL
                        .iter()
                        .position(|other| *other == widget)
                        .unwrap_or(0) as f32,
            ];
            let place = view
                .memory
                .widgets
                .get(&widget)
                .and_then(|placing| placing.position)
                .unwrap_or(first_place);
            let window = window
                .with_title(format!("mcptend {}", widget.name()))
                .with_inner_size(widget.size());
            window
                .with_position(place)
                .with_active(false)
                .with_window_level(WindowLevel::AlwaysOnBottom)
        }
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        let state = &mut self.state;
        if let Some(Told {
            opening, mut view, ..
        }) = self.lines.try_iter().last()
        {
            view.desk.is_blurred = state.blur(frame, view.settings.theme == Theme::Glass);
            if self.kind == Kind::Panel {
                state.panel.set_view(view);
                state.come_forward(ui.ctx(), opening);
            } else {
                state.view = view;
            }
        }
        state.hang_from_the_icon(frame);
        let mut actions = match self.kind {
            Kind::Panel => state.panel.show(ui),
            Kind::Prompt(_) => state.prompt.show(ui, &state.view),
            Kind::Widget(widget) => show_widget(ui, widget, &state.view),
        };
        actions.extend(state.turn().filter(|_| self.kind == Kind::Panel));
        actions.extend(state.desktop_action(ui.ctx(), self.kind));
        for action in actions {
            match action {
                // Elsewhere a copied text lives only as long as its process, so the resident holds it.
                Action::Copy(text) if std::env::var_os("WAYLAND_DISPLAY").is_some() => {
                    ui.ctx().copy_text(text)
                }
                action => send(&action),
            }
        }
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        [0.0; 4]
    }
}

impl State {
    fn turn(&mut self) -> Option<Action> {
        let subject = self.panel.subject();
        (self.subject.replace(subject) != Some(subject)).then_some(Action::TurnTo(subject))
    }

    fn blur(&mut self, frame: &eframe::Frame, is_glass: bool) -> bool {
        if std::mem::replace(&mut self.is_glass, is_glass) != is_glass {
            self.is_blurred = Current::blur_behind(frame, is_glass);
        }
        self.is_blurred
    }

    /// A window that comes to a screen of another scale is resized and moved by the system, so it is placed again.
    fn hang_from_the_icon(&mut self, frame: &eframe::Frame) {
        let Some((window, anchor)) = frame
            .winit_window()
            .zip(self.opening.and_then(|it| it.anchor))
        else {
            return;
        };
        if self.placed_at_scale.replace(window.scale_factor()) == Some(window.scale_factor()) {
            return;
        }
        let screens = window.available_monitors().map(|monitor| {
            Screen::new(
                monitor.position().into(),
                monitor.size().into(),
                monitor.scale_factor(),
                Platform::CURRENT,
            )
        });
        if let Some(corner) = beside(anchor, &Vec::from_iter(screens)) {
            window.set_outer_position(position(corner, Platform::CURRENT));
        }
    }

    fn come_forward(&mut self, context: &Context, opening: Opening) {
        if self.opening.replace(opening) == Some(opening) {
            return;
        } else if opening.at_settings {
            self.panel.open_settings();
        }
        self.placed_at_scale = None;
        context.send_viewport_cmd(ViewportCommand::Focus);
    }

    /// A panel that hangs from the tray goes when the user turns to something else. A widget tells where it was put.
    /// A prompt fits its text.
    fn desktop_action(&mut self, context: &Context, kind: Kind) -> Option<Action> {
        let (has_focus, rect) = context.input(|input| {
            (
                input.viewport().focused == Some(true),
                input.viewport().outer_rect,
            )
        });
        let was_left = std::mem::replace(&mut self.had_focus, has_focus) && !has_focus;
        match kind {
            Kind::Panel => (was_left && self.opening?.anchor.is_some() && !self.panel.is_busy())
                .then_some(Action::Close),
            Kind::Prompt(_) => {
                let size = Vec2::new(PROMPT_SIZE[0], self.prompt.height());
                if size.y > 0.0 && (context.content_rect().height() - size.y).abs() > 1.0 {
                    context.send_viewport_cmd(ViewportCommand::InnerSize(size));
                }
                None
            }
            Kind::Widget(widget) => {
                let now = rect?.min;
                (self.position.replace(now) != Some(now))
                    .then_some(Action::MoveWidget(widget, now.into()))
            }
        }
    }
}
