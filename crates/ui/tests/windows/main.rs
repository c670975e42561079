//! The windows, driven through their accessibility tree and drawn without a display.

mod cards;
mod grants;
mod keyboard;
mod lists;
mod managing;
mod painter;
mod pictures;
mod sample;
mod settings;
mod updates;

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
use mcptend_model::{Clean, Widget};
use mcptend_ui::{Action, CopyRequest, PANEL_SIZE, Panel, View, install, show_widget};

use crate::painter::Painter;
use crate::sample::sample;

struct User(Harness<'static, (Panel, Vec<Action>)>);

impl User {
    fn of(view: View) -> Self {
        Self::at_scale(view, 1.0)
    }

    fn at_scale(view: View, scale: f32) -> Self {
        let mut panel = Panel::default();
        panel.set_view(view);
        Self::start(PANEL_SIZE, scale, panel, |ui, panel| panel.show(ui))
    }

    fn of_widget(widget: Widget, view: View) -> Self {
        Self::start(widget.size(), 1.0, Panel::default(), move |ui, _| {
            show_widget(ui, widget, &view)
        })
    }

    fn start(
        size: [f32; 2],
        scale: f32,
        panel: Panel,
        show: impl Fn(&mut egui::Ui, &mut Panel) -> Vec<Action> + 'static,
    ) -> Self {
        let builder = Harness::builder()
            .with_size(size)
            .with_pixels_per_point(scale)
            .with_context_setup(install);
        let frame = move |ui: &mut egui::Ui, (panel, actions): &mut (Panel, Vec<Action>)| {
            // A real window has no margin.
            let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(ui.ctx().content_rect()));
            ui.set_clip_rect(ui.max_rect());
            actions.extend(show(&mut ui, panel));
        };
        Self(
            builder
                .with_render_cursor(false)
                .renderer(Painter::default())
                .build_ui_state(frame, (panel, Vec::new())),
        )
    }

    /// The sample, on the Servers tab.
    fn among_servers() -> Self {
        let mut user = Self::of(sample());
        user.click("Servers");
        user
    }

    /// The one control whose name is `name`, or else begins with it.
    #[track_caller]
    fn find<'a>(&'a self, name: &'a str) -> Node<'a> {
        let starts = move |node: &egui_kittest::kittest::AccessKitNode<'_>| {
            node.label().is_some_and(|label| label.starts_with(name))
        };
        self.0
            .query_all_by_label(name)
            .next()
            .unwrap_or_else(|| self.0.get_by(starts))
    }

    #[track_caller]
    fn click(&mut self, name: &str) -> &mut Self {
        self.find(name).scroll_to_me();
        self.settle().find(name).click();
        self.settle()
    }

    fn press(&mut self, keys: &[Key]) -> &mut Self {
        for &key in keys {
            self.chord(Modifiers::NONE, key);
        }
        self
    }

    fn chord(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.0.key_press_modifiers(modifiers, key);
        self.settle()
    }

    fn told(&mut self, view: View) -> &mut Self {
        self.0.state_mut().0.set_view(view);
        self.settle()
    }

    /// A spinner never stops asking for frames, so they are counted.
    fn settle(&mut self) -> &mut Self {
        self.0.run_steps(3);
        self
    }

    /// Every name and text, from the top.
    fn texts(&self) -> Vec<String> {
        use egui_kittest::kittest::NodeT;
        let nodes = self
            .0
            .root()
            .children_recursive()
            .map(|node| node.accesskit_node());
        nodes
            .filter(|node| node.role() != egui::Role::TextRun)
            .filter_map(|node| node.label().or(node.value()))
            .collect()
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        assert!(
            self.texts().iter().any(|seen| seen.contains(text)),
            "no {text:?} in {:#?}",
            self.texts()
        );
        self
    }

    #[track_caller]
    fn misses(&mut self, text: &str) -> &mut Self {
        assert!(
            !self.texts().iter().any(|seen| seen.contains(text)),
            "{text:?} in {:#?}",
            self.texts()
        );
        self
    }

    /// All since the last time.
    #[track_caller]
    fn asked(&mut self, actions: &[Action]) -> &mut Self {
        assert_eq!(std::mem::take(&mut self.0.state_mut().1), actions);
        self
    }

    #[track_caller]
    fn copied(&mut self, request: CopyRequest) -> &mut Self {
        self.asked(&[Action::Copy(request)])
    }
}

fn clean(text: &str) -> Clean {
    Clean::plain(text)
}
