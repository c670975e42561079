//! The process that shows one window.

use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::anyhow;
use eframe::egui::{
    self, Context, Pos2, Ui, Vec2, ViewportBuilder, ViewportCommand, WindowLevel, X11WindowType,
};
use mcptend_launch::Platform;
use mcptend_model::{Theme, Widget};
use mcptend_ui::{
    Action, PANEL_SIZE, Panel, PromptWindow, Subject, View, prompt_size, show_widget,
};

use crate::clipboard::text_for;
use crate::desk::{Current, Desktop};
use crate::icon::{self, Badge};
use crate::placement::{Screen, beside, position};
use crate::protocol::{self, Message, Opening, WindowKind};

pub(crate) fn run() -> anyhow::Result<()> {
    let first = protocol::receive().ok_or_else(|| anyhow!("no view was given"))?;
    let kind = first.kind;
    let viewport = viewport(&first);
    let level = viewport.window_level;
    let options = eframe::NativeOptions {
        viewport,
        centered: matches!(kind, WindowKind::Prompt(_)),
        event_loop_builder: Some(Box::new(move |builder| {
            Current::prepare_window(kind, builder);
        })),
        ..Default::default()
    };

    let anchor = first.opening.anchor;
    if anchor.is_some() || matches!(kind, WindowKind::Prompt(_)) {
        Current::keep_on_top(anchor);
    }

    let (sender, messages) = channel();
    sender.send(first)?;
    let create: eframe::AppCreator<'_> = Box::new(move |creation| {
        Current::adopt_window(kind, creation);
        let context = creation.egui_ctx.clone();
        mcptend_ui::install(&context);
        std::thread::spawn(move || relay_messages(&sender, &context));
        Ok(Box::new(Window::new(kind, level, messages)))
    });
    eframe::run_native("mcptend", options, create)
        .map_err(|error| anyhow!("no window can be opened: {error}"))
}

/// Wakes the window for each message, and ends the process when the resident has gone.
fn relay_messages(sender: &Sender<Message>, context: &Context) {
    while let Some(message) = protocol::receive() {
        if sender.send(message).is_err() {
            break;
        }
        context.request_repaint();
    }
    std::process::exit(0);
}

/// How the window is made.
fn viewport(first: &Message) -> ViewportBuilder {
    let picture = egui::IconData {
        rgba: icon::pixels(Badge::None, 64),
        width: 64,
        height: 64,
    };
    let window = ViewportBuilder::default()
        .with_app_id("mcptend")
        .with_title("mcptend")
        .with_icon(picture)
        .with_resizable(false)
        .with_transparent(first.view.desk.is_composited);
    // A panel that has no icon to hang from is an ordinary window.
    if first.kind == WindowKind::Panel && first.opening.anchor.is_none() {
        return window
            .with_decorations(true)
            .with_taskbar(true)
            .with_maximize_button(false)
            .with_inner_size(PANEL_SIZE);
    }

    let window = window
        .with_decorations(false)
        .with_taskbar(false)
        .with_window_type(X11WindowType::Utility);
    match first.kind {
        // It is moved before it shows. A window manager overrides that unless it was made with some position.
        WindowKind::Panel => window
            .with_inner_size(PANEL_SIZE)
            .with_position([0.0; 2])
            .with_always_on_top(),
        WindowKind::Prompt(_) => window
            .with_title("mcptend grant")
            .with_inner_size(prompt_size(&first.view))
            .with_always_on_top(),
        WindowKind::Widget(widget) => window
            .with_title(format!("mcptend {}", widget.name()))
            .with_inner_size(widget.size())
            .with_position(widget_position(widget, &first.view))
            .with_active(false)
            .with_window_level(WindowLevel::AlwaysOnBottom),
    }
}

/// Where the user left it. Until then the widgets are stacked at the screen's left edge.
fn widget_position(widget: Widget, view: &View) -> [f32; 2] {
    if let Some(placing) = view.memory.widgets.get(&widget)
        && let Some(position) = placing.position
    {
        return position;
    }
    let above = Widget::ALL.iter().take_while(|it| **it != widget).count();
    [40.0, 60.0 + 140.0 * above as f32]
}

fn resize(context: &Context, size: Vec2) {
    // On Wayland, a window that the user cannot resize has its first size as both limits, and GNOME holds it to them.
    if is_wayland() {
        context.send_viewport_cmd(ViewportCommand::MinInnerSize(size));
        context.send_viewport_cmd(ViewportCommand::MaxInnerSize(size));
    }
    context.send_viewport_cmd(ViewportCommand::InnerSize(size));
}

/// On X11 the level that a window is made with is lost, since a window manager takes it only from one that shows. That
/// is after its first frame.
fn restore_level(context: &Context, level: WindowLevel) {
    let is_x11 = cfg!(target_os = "linux") && !is_wayland();
    if is_x11 && context.cumulative_frame_nr() < 3 {
        context.send_viewport_cmd(ViewportCommand::WindowLevel(level));
    }
}

fn is_wayland() -> bool {
    std::env::var_os("WAYLAND_DISPLAY").is_some()
}

struct Window {
    kind: WindowKind,
    level: Option<WindowLevel>,
    messages: Receiver<Message>,
    view: View,
    panel: Panel,
    prompt: PromptWindow,

    // The rest is as it was in the last frame, so that a change can be told.
    opening: Option<Opening>,
    subject: Option<Subject>,
    had_focus: bool,
    position: Option<Pos2>,
    placed_at_scale: Option<f64>,
    is_glass: bool,
    is_blurred: bool,
}

impl eframe::App for Window {
    /// Unlike `ui`, it is also called for a window that is covered or minimized.
    fn logic(&mut self, context: &Context, frame: &mut eframe::Frame) {
        if let Some(newest) = self.messages.try_iter().last() {
            self.take(newest, context, frame);
        }
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        if let Some(level) = self.level {
            restore_level(ui.ctx(), level);
        }
        let actions = match self.kind {
            WindowKind::Panel => self.show_panel(ui, frame),
            WindowKind::Prompt(_) => self.show_prompt(ui),
            WindowKind::Widget(widget) => self.show_widget(ui, widget),
        };
        for action in actions {
            match action {
                // On Wayland only the window with the focus may copy.
                Action::Copy(request) if is_wayland() => {
                    if let Some(text) = text_for(request, &self.view) {
                        ui.ctx().copy_text(text);
                    }
                }
                action => protocol::send(&action),
            }
        }
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        [0.0; 4]
    }
}

impl Window {
    fn new(kind: WindowKind, level: Option<WindowLevel>, messages: Receiver<Message>) -> Self {
        Self {
            kind,
            level,
            messages,
            view: View::default(),
            panel: Panel::default(),
            prompt: PromptWindow::default(),
            opening: None,
            subject: None,
            had_focus: false,
            position: None,
            placed_at_scale: None,
            is_glass: false,
            is_blurred: false,
        }
    }

    fn take(&mut self, message: Message, context: &Context, frame: &eframe::Frame) {
        self.view = message.view;
        let is_glass = self.view.settings.theme == Theme::Glass;
        if is_glass != self.is_glass {
            self.is_glass = is_glass;
            self.is_blurred = Current::blur_behind(frame, is_glass);
        }
        self.view.desk.is_blurred = self.is_blurred;
        // Round corners would leave gaps under a title bar.
        let has_title_bar = self.kind == WindowKind::Panel && message.opening.anchor.is_none();
        if has_title_bar && !is_glass {
            self.view.desk.is_composited = false;
        }

        if self.kind != WindowKind::Panel {
            return;
        }
        self.panel.set_view(self.view.clone());
        if self.opening != Some(message.opening) {
            // A new window is not shown before its first frame.
            if self.opening.is_some() {
                context.send_viewport_cmd(ViewportCommand::Minimized(false));
                Current::raise(frame);
            }
            // What happened while it was covered must not close it now.
            Current::take_click_outside();
            self.had_focus = false;
            self.opening = Some(message.opening);
            self.placed_at_scale = None;
            if message.opening.at_settings {
                self.panel.open_settings();
            }
            context.send_viewport_cmd(ViewportCommand::Focus);
        }
    }

    fn show_panel(&mut self, ui: &mut Ui, frame: &eframe::Frame) -> Vec<Action> {
        self.hang_from_the_icon(frame);
        let mut actions = self.panel.show(ui);

        let subject = self.panel.subject();
        if self.subject != Some(subject) {
            self.subject = Some(subject);
            actions.push(Action::TurnTo(subject));
        }

        // A panel that hangs from the icon goes when the user turns to something else.
        let has_focus = ui.input(|input| input.viewport().focused == Some(true));
        let was_left = Current::take_click_outside() || (self.had_focus && !has_focus);
        self.had_focus = has_focus;
        let hangs = self.opening.is_some_and(|opening| opening.anchor.is_some());
        if was_left && hangs && !self.panel.is_busy() {
            actions.push(Action::Close);
        }
        actions
    }

    /// A window that comes to a screen of another scale is resized and moved by the system, so it is placed again.
    fn hang_from_the_icon(&mut self, frame: &eframe::Frame) {
        let Some(anchor) = self.opening.and_then(|opening| opening.anchor) else {
            return;
        };
        let Some(window) = frame.winit_window() else {
            return;
        };
        if self.placed_at_scale == Some(window.scale_factor()) {
            return;
        }
        self.placed_at_scale = Some(window.scale_factor());

        let mut screens = Vec::new();
        for monitor in window.available_monitors() {
            let corner = monitor.position().into();
            let size = monitor.size().into();
            let scale = monitor.scale_factor();
            screens.push(Screen::new(corner, size, scale, Platform::CURRENT));
        }
        if let Some(corner) = beside(anchor, &screens) {
            window.set_outer_position(position(corner, Platform::CURRENT));
        }
    }

    /// The window takes the height of the prompt's text.
    fn show_prompt(&mut self, ui: &mut Ui) -> Vec<Action> {
        let actions = self.prompt.show(ui, &self.view);
        let size = Vec2::new(prompt_size(&self.view)[0], self.prompt.height());
        let misfit = (ui.ctx().content_rect().height() - size.y).abs();
        if size.y > 0.0 && misfit > 1.0 {
            resize(ui.ctx(), size);
        }
        actions
    }

    /// A widget also tells where it was put.
    fn show_widget(&mut self, ui: &mut Ui, widget: Widget) -> Vec<Action> {
        let mut actions = show_widget(ui, widget, &self.view);
        if let Some(rect) = ui.input(|input| input.viewport().outer_rect)
            && self.position != Some(rect.min)
        {
            self.position = Some(rect.min);
            actions.push(Action::MoveWidget(widget, rect.min.into()));
        }
        actions
    }
}
