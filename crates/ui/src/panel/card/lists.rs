//! The lower part of a server's card.

use egui::{Role, Sense, Ui, WidgetInfo, vec2};
use mcptend_model::time::ago;
use mcptend_model::words::count;
use mcptend_model::{Entry, Server, Tool, Turn};

use crate::View;
use crate::controls::{announce, link};
use crate::look::{palette, regular};
use crate::marks::after_shape;
use crate::panel::Panel;
use crate::text::{aside, boxed, code, line_across, roughly, section, sentence};

impl Panel {
    pub(super) fn lists(&mut self, ui: &mut Ui, view: &View, server: &Server) {
        let checked = server
            .entries
            .iter()
            .filter_map(|entry| entry.checked)
            .max();
        section(
            ui,
            checked.map_or("Agents".into(), |checked| {
                format!("Agents · checked {}", ago(checked, &view.now()))
            }),
        );
        for entry in self.first(&server.entries, "agents", 4) {
            self.agent(ui, view, entry);
        }
        self.more(ui, "agents", server.entries.len(), 4);

        if let Some(entry) = server
            .entries
            .iter()
            .find(|entry| !entry.outcome.stderr_tail.is_empty())
        {
            section(ui, "What it printed");
            boxed(ui, palette(ui).fill, |ui| {
                drop(code(
                    ui,
                    entry.outcome.stderr_tail.join("\n"),
                    palette(ui).text,
                ))
            });
        }

        let tools = server.tools();
        if !tools.is_empty() {
            let tokens = roughly(tools.iter().map(|tool| tool.tokens).sum());
            section(
                ui,
                format!("{} · about {tokens} tokens", count(tools.len(), "tool")),
            );
            self.first(tools, "tools", 5)
                .iter()
                .for_each(|one| tool(ui, one));
            self.more(ui, "tools", tools.len(), 5);
        }

        // The first state that was seen is no change.
        let changes = server
            .entries
            .iter()
            .flat_map(|entry| entry.history.iter().skip(1).map(move |turn| (entry, turn)));
        let mut changes: Vec<(&Entry, &Turn)> = changes.collect();
        changes.sort_by_key(|(_, turn)| std::cmp::Reverse(turn.at));
        if !changes.is_empty() {
            section(ui, "History");
            for (entry, turn) in self.first(&changes, "history", 3) {
                let agent = &entry.label;
                aside(
                    ui,
                    sentence(&format!(
                        "{} in {agent} from {}",
                        turn.state.label(),
                        turn.when(&view.now())
                    )),
                );
                ui.add_space(4.0);
            }
            self.more(ui, "history", changes.len(), 3);
        }
    }

    fn first<'a, T>(&self, items: &'a [T], list: &str, few: usize) -> &'a [T] {
        if self.unfolded.contains(&list) {
            items
        } else {
            &items[..few.min(items.len())]
        }
    }

    fn more(&mut self, ui: &mut Ui, list: &'static str, length: usize, few: usize) {
        let is_unfolded = self.unfolded.contains(&list);
        if length > few
            && link(
                ui,
                &if is_unfolded {
                    "Show less".into()
                } else {
                    format!("+{} more", length - few)
                },
            )
            .clicked()
        {
            self.unfolded.retain(|other| *other != list);
            self.unfolded.extend((!is_unfolded).then_some(list));
        }
    }

    fn agent(&mut self, ui: &mut Ui, view: &View, entry: &Entry) {
        let (palette, (rect, response)) = (
            palette(ui),
            ui.allocate_exact_size(vec2(ui.available_width(), 30.0), Sense::click()),
        );
        let (name, calls) = (&*entry.label, view.calls(entry).unwrap_or_default());
        let runs = [
            (name, regular(13.5), palette.text),
            (
                &*entry.path,
                regular(12.0),
                if response.hovered() {
                    palette.accent
                } else {
                    palette.dim
                },
            ),
        ];
        line_across(
            ui,
            after_shape(ui, rect, entry.health(), entry.checking),
            &runs,
            &calls,
        );
        announce(
            ui,
            &response,
            Role::Button,
            &format!(
                "{name}, {}, {calls}. Open {}",
                entry.health().label(),
                entry.path
            ),
            None,
        );
        if response
            .on_hover_text(format!("{}\n{}", entry.place(None), entry.target))
            .clicked()
        {
            self.file_to_open = Some(entry.path.clone());
        }
    }
}

fn tool(ui: &mut Ui, tool: &Tool) {
    let (palette, (rect, response)) = (
        palette(ui),
        ui.allocate_exact_size(vec2(ui.available_width(), 25.0), Sense::hover()),
    );
    if ui.is_rect_visible(rect) {
        let runs = [
            (&*tool.name, regular(13.0), palette.text),
            (&*tool.description, regular(12.0), palette.dim),
        ];
        line_across(ui, rect, &runs, &tool.tokens.to_string());
    }
    let said = format!(
        "{}, {} tokens: {}",
        tool.name, tool.tokens, tool.description
    );
    response.widget_info(|| WidgetInfo::labeled(Role::ListItem, true, &said));
    response.on_hover_text(said);
}
