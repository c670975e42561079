//! The first run, which says what will be started before anything is.

use egui::{Align2, Role, Sense, Ui, vec2};
use mcptend_model::words::count;
use mcptend_model::{Health, Server};

use super::Panel;
use super::frame::{Title, emptiness, footer, inset, notices, scrolling};
use super::menu::is_paused;
use crate::controls::{announce, at_the_right, primary_button, quiet_button};
use crate::look::{palette, regular};
use crate::text::{body, line, section};
use crate::{Action, Mark, View};

const ROW_HEIGHT: f32 = 42.0;

impl Panel {
    pub(super) fn welcome(&mut self, ui: &mut Ui, view: &View) {
        let would_start = |server: &&Server| {
            server
                .entries
                .iter()
                .any(|entry| entry.starts || entry.paused)
        };
        let mut servers: Vec<&Server> = view.status.servers.iter().filter(would_start).collect();
        servers.sort_by_key(|server| &server.name);
        self.title(
            ui,
            &Title {
                text: "Welcome to mcptend",
                below: "Nothing has been started yet",
                health: None,
                has_back: false,
            },
        );
        inset(ui, |ui| {
            body(
                ui,
                "To check a server, mcptend starts it as your agent would, asks for its tools and stops it. It \
                 never calls a tool. Pause any that opens a window or a sign-in page when it starts.",
            );
            notices(ui, &view.status);
            let starting = servers
                .iter()
                .filter(|server| server.entries.iter().any(|entry| entry.starts))
                .count();
            if !servers.is_empty() {
                section(
                    ui,
                    format!("{} will be started or contacted", count(starting, "server")),
                );
            }
        });
        match (servers.is_empty(), view.status.pid) {
            (true, 0) if !view.status.notices.is_empty() => {}
            (true, 0) => emptiness(
                ui,
                Some((Health::Checking, true)),
                "Looking for your servers",
                "",
            ),
            (true, _) => emptiness(
                ui,
                None,
                "No MCP servers found",
                "Those that you add later are checked as they appear.",
            ),
            (false, _) => drop(scrolling(ui, "welcome").show_rows(
                ui,
                ROW_HEIGHT,
                servers.len(),
                |ui, range| {
                    inset(ui, |ui| {
                        servers[range]
                            .iter()
                            .for_each(|server| self.server_to_start(ui, server))
                    });
                },
            )),
        }
        footer(ui, |ui| {
            if quiet_button(ui, "Only when I ask").clicked() {
                self.actions.push(Action::Welcome {
                    only_on_request: true,
                });
            }
            // Until the list is there, there is nothing to agree to.
            ui.add_enabled_ui(view.status.pid != 0, |ui| {
                at_the_right(ui, |ui| {
                    self.actions
                        .extend(primary_button(ui, "Start checking").clicked().then_some(
                            Action::Welcome {
                                only_on_request: false,
                            },
                        ))
                });
            });
        });
    }

    fn server_to_start(&mut self, ui: &mut Ui, server: &Server) {
        let (palette, (rect, response)) = (
            palette(ui),
            ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click()),
        );
        let mut targets = Vec::from_iter(
            server
                .entries
                .iter()
                .filter(|entry| entry.starts || entry.paused)
                .map(|entry| &*entry.target),
        );
        targets.sort();
        targets.dedup();
        let (paused, width) = (is_paused(server), rect.width() - 62.0);
        let (word, ink) = if paused {
            ("Resume", palette.dim)
        } else {
            ("Pause", palette.text)
        };
        line(
            ui,
            rect.left_center() - vec2(0.0, 8.0),
            Align2::LEFT_CENTER,
            width,
            &[(&server.name, regular(13.5), ink)],
        );
        line(
            ui,
            rect.left_center() + vec2(0.0, 9.0),
            Align2::LEFT_CENTER,
            width,
            &[(
                &targets.join("  ·  "),
                egui::FontId::monospace(10.5),
                palette.dim,
            )],
        );
        line(
            ui,
            rect.right_center(),
            Align2::RIGHT_CENTER,
            60.0,
            &[(word, regular(12.5), palette.accent)],
        );
        announce(
            ui,
            &response,
            Role::Button,
            &format!("{word} {}: {}", server.name, targets.join(", ")),
            None,
        );
        if response.on_hover_text(targets.join("\n")).clicked() {
            self.mark(server, Mark::Paused, !paused);
        }
    }
}
