//! The process that shows one window.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{Receiver, channel};

use anyhow::anyhow;
use eframe::egui::{self, Context, Pos2, Ui, Vec2, ViewportBuilder, ViewportCommand, WindowLevel, pos2};
use mcptend_ui::{Action, PANEL_SIZE, PROMPT_SIZE, Panel, PromptWindow, View, Widget, show_widget};

use crate::icon;
use crate::windows::{Kind, Opening, Told};

/// Between the panel and the edge of the screen, and between the panel and the click.
const EDGE_GAP: f32 = 8.0;
const CLICK_GAP: f32 = 24.0;

struct Window {
    kind: Kind,
    lines: Receiver<Told<View>>,
    opening: Option<Opening>,
    panel: Panel,
    prompt: PromptWindow,
    view: View,
    had_focus: bool,
    position: Option<Pos2>,
}

pub(crate) fn run() -> anyhow::Result<()> {
    let first = read_line().ok_or_else(|| anyhow!("no view was given"))?;
    let (kind, (sender, lines)) = (first.kind, channel());
    let centered = matches!(kind, Kind::Prompt(_));
    let options = eframe::NativeOptions { viewport: viewport(&first), centered, ..Default::default() };
    sender.send(first)?;
    let start = move |creation: &eframe::CreationContext<'_>| {
        let context = creation.egui_ctx.clone();
        mcptend_ui::install(&context);
        std::thread::spawn(move || {
            while read_line().is_some_and(|told| sender.send(told).is_ok()) {
                context.request_repaint();
            }
            // The resident has gone.
            std::process::exit(0);
        });
        let (panel, prompt, view) = Default::default();
        let window = Window { kind, lines, opening: None, panel, prompt, view, had_focus: false, position: None };
        Ok(Box::new(window) as Box<dyn eframe::App>)
    };
    eframe::run_native("mcptend", options, Box::new(start)).map_err(|error| anyhow!("no window can be opened: {error}"))
}

fn read_line() -> Option<Told<View>> {
    serde_json::from_str(&io::stdin().lock().lines().next()?.ok()?).ok()
}

fn viewport(Told { kind, opening, view }: &Told<View>) -> ViewportBuilder {
    let picture = egui::IconData { rgba: icon::pixels(icon::Badge::None, 64), width: 64, height: 64 };
    let window = ViewportBuilder::default().with_app_id("mcptend").with_icon(picture).with_resizable(false);
    let is_plain = *kind == Kind::Panel && opening.anchor.is_none();
    let window = window.with_transparent(view.desk.is_composited).with_decorations(is_plain).with_taskbar(is_plain);
    let window = if is_plain { window } else { window.with_window_type(egui::X11WindowType::Utility) };
    match *kind {
        Kind::Panel if is_plain => window.with_title("mcptend").with_inner_size(PANEL_SIZE),
        Kind::Panel => window.with_title("mcptend").with_inner_size(PANEL_SIZE).with_always_on_top(),
        Kind::Prompt(_) => window.with_title("mcptend grant").with_inner_size(PROMPT_SIZE).with_always_on_top(),
        Kind::Widget(widget) => {
            let first_place =
                [40.0, 60.0 + 140.0 * Widget::ALL.iter().position(|other| *other == widget).unwrap_or(0) as f32];
            let place = view.memory.widgets.get(&widget).and_then(|placing| placing.position).unwrap_or(first_place);
            let window = window.with_title(format!("mcptend {}", widget.name())).with_inner_size(widget.size());
            window.with_position(place).with_active(false).with_window_level(WindowLevel::AlwaysOnBottom)
        }
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if let Some(Told { opening, view, .. }) = self.lines.try_iter().last() {
            if self.kind == Kind::Panel {
                self.panel.set_view(view);
                self.come_forward(ui.ctx(), opening);
            } else {
                self.view = view;
            }
        }
        let mut actions = match self.kind {
            Kind::Panel => self.panel.show(ui),
            Kind::Prompt(_) => self.prompt.show(ui, &self.view),
            Kind::Widget(widget) => show_widget(ui, widget, &self.view),
        };
        actions.extend(self.desktop_action(ui.ctx()));
        for action in actions {
            match action {
                // Elsewhere a copied text lives only as long as its process, so the resident holds it.
                Action::Copy(text) if std::env::var_os("WAYLAND_DISPLAY").is_some() => ui.ctx().copy_text(text),
                action => drop(writeln!(io::stdout(), "{}", serde_json::json!(action))),
            }
        }
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        [0.0; 4]
    }
}

impl Window {
    fn come_forward(&mut self, context: &Context, opening: Opening) {
        if self.opening.replace(opening) == Some(opening) {
            return;
        } else if opening.at_settings {
            self.panel.open_settings();
        }
        if let Some(([x, y], screen)) = opening.anchor.zip(context.input(|input| input.viewport().monitor_size)) {
            let click = pos2(x as f32, y as f32) / context.pixels_per_point();
            context.send_viewport_cmd(ViewportCommand::OuterPosition(beside(click, screen)));
        }
        context.send_viewport_cmd(ViewportCommand::Focus);
    }

    /// A panel that hangs from the tray goes when the user turns to something else. A widget tells where it was put.
    /// A prompt fits its text.
    fn desktop_action(&mut self, context: &Context) -> Option<Action> {
        let (has_focus, rect) =
            context.input(|input| (input.viewport().focused == Some(true), input.viewport().outer_rect));
        let was_left = std::mem::replace(&mut self.had_focus, has_focus) && !has_focus;
        match self.kind {
            Kind::Panel => {
                (was_left && self.opening?.anchor.is_some() && !self.panel.is_busy()).then_some(Action::Close)
            }
            Kind::Prompt(_) => {
                let size = Vec2::new(PROMPT_SIZE[0], self.prompt.height());
                if size.y > 0.0 && (context.content_rect().height() - size.y).abs() > 1.0 {
                    context.send_viewport_cmd(ViewportCommand::InnerSize(size));
                }
                None
            }
            Kind::Widget(widget) => {
                let now = rect?.min;
                (self.position.replace(now) != Some(now)).then_some(Action::MoveWidget(widget, now.into()))
            }
        }
    }
}

/// Where the panel's corner goes for a click on the tray. Screens side by side are taken to be of one size.
fn beside(click: Pos2, screen: Vec2) -> Pos2 {
    let (origin, size) = ((click.to_vec2() / screen).floor() * screen, Vec2::from(PANEL_SIZE));
    let inside = click - origin;
    let top = if inside.y < screen.y / 2.0 { inside.y + CLICK_GAP } else { inside.y - CLICK_GAP - size.y };
    let furthest = (screen - size - Vec2::splat(EDGE_GAP)).to_pos2();
    pos2(inside.x - size.x / 2.0, top).min(furthest).max(pos2(EDGE_GAP, EDGE_GAP)) + origin
}

#[test]
fn the_panel_stays_on_the_screen_of_the_click() {
    let place = |x, y| <[f32; 2]>::from(beside(pos2(x, y), egui::vec2(1600.0, 1000.0)));
    assert_eq!(
        [place(800.0, 12.0), place(1590.0, 990.0), place(1610.0, 12.0)],
        [[610.0, 36.0], [1212.0, 406.0], [1608.0, 36.0]]
    );
}
