//! Windows on sway, through its IPC socket. The compositor knows each window's process from its connection.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Owned;
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Rect, Window, WindowChange};

const RUN_COMMAND: u32 = 0;
const GET_TREE: u32 = 4;

pub struct Sway {
    socket: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    id: u64,
    name: Option<String>,
    pid: Option<u32>,
    shell: Option<String>,
    rect: Rect,
    /// The content, within `rect`.
    window_rect: Rect,
    /// The title bar, above `rect`.
    deco_rect: Rect,
    visible: bool,
    focused: bool,
    nodes: Vec<Container>,
    floating_nodes: Vec<Container>,
}

#[derive(Deserialize)]
struct Outcome {
    error: Option<String>,
}

impl Sway {
    pub fn at(socket: PathBuf) -> Self {
        Self { socket }
    }

    pub fn windows(&self) -> Result<Vec<Owned>> {
        let owned = |container: Container| {
            let Container {
                id,
                rect,
                window_rect: content,
                ..
            } = container;
            // For an X11 window, sway repeats the pid that the window claims.
            let pid = container
                .pid
                .filter(|_| container.shell.as_deref() == Some("xdg_shell"))?;
            let window = Window {
                id,
                title: container.name.unwrap_or_default(),
                bounds: Rect {
                    x: rect.x + content.x,
                    y: rect.y + content.y,
                    ..content
                },
                is_on_screen: container.visible,
                is_active: container.focused,
                is_modal: false,
                layer: 0,
            };
            Some(Owned {
                pid,
                window,
                is_furniture: false,
            })
        };
        Ok(self.containers()?.into_iter().filter_map(owned).collect())
    }

    pub fn manage(&self, permit: &Permit, window: &Window, change: WindowChange) -> Result<()> {
        // Only a floating window can be placed, and sway counts its frame in.
        let floated = || {
            self.command(window, "floating enable")?;
            // The app answers with a size of its own, which would undo one that is set sooner.
            permit.sleep(Duration::from_millis(300))?;
            let container = self
                .containers()?
                .into_iter()
                .find(|container| container.id == window.id);
            container.ok_or_else(|| failed!("The window has closed."))
        };
        let command = match change {
            WindowChange::Move(to) => {
                let Container {
                    window_rect: content,
                    deco_rect: bar,
                    ..
                } = floated()?;
                format!(
                    "move absolute position {} {}",
                    to.x - content.x,
                    to.y - content.y - bar.height
                )
            }
            WindowChange::Resize { width, height } => {
                let Container {
                    rect,
                    window_rect: content,
                    deco_rect: bar,
                    ..
                } = floated()?;
                let (across, down) = (
                    rect.width - content.width,
                    rect.height + bar.height - content.height,
                );
                format!(
                    "resize set {} px {} px",
                    i32::from(width) + across,
                    i32::from(height) + down
                )
            }
            WindowChange::Minimize => "move scratchpad".into(),
            WindowChange::Unminimize | WindowChange::Raise => "focus".into(),
            // This asks the window to close, and kills nothing.
            WindowChange::Close => "kill".into(),
        };
        self.command(window, &command)
    }

    fn containers(&self) -> Result<Vec<Container>> {
        let (mut unvisited, mut all) = (vec![self.ask::<Container>(GET_TREE, "")?], Vec::new());
        while let Some(mut container) = unvisited.pop() {
            unvisited.extend(
                container
                    .nodes
                    .drain(..)
                    .chain(container.floating_nodes.drain(..)),
            );
            all.push(container);
        }
        Ok(all)
    }

    fn command(&self, window: &Window, command: &str) -> Result<()> {
        let outcomes: Vec<Outcome> =
            self.ask(RUN_COMMAND, &format!("[con_id={}] {command}", window.id))?;
        let refusal = outcomes.into_iter().find_map(|outcome| outcome.error);
        refusal.map_or(Ok(()), |why| Err(failed!("sway refuses: {why}.")))
    }

    fn ask<T: DeserializeOwned>(&self, kind: u32, payload: &str) -> Result<T> {
        let asked = || -> io::Result<T> {
            let mut stream = UnixStream::connect(&self.socket)?;
            stream.set_read_timeout(Some(Duration::from_secs(5)))?;
            let length = payload.len() as u32;
            stream.write_all(
                &[
                    b"i3-ipc",
                    &length.to_ne_bytes()[..],
                    &kind.to_ne_bytes(),
                    payload.as_bytes(),
                ]
                .concat(),
            )?;
            let mut header = [0; 14];
            stream.read_exact(&mut header)?;
            let length = u32::from_ne_bytes([header[6], header[7], header[8], header[9]]);
            Ok(serde_json::from_reader(io::BufReader::new(
                stream.take(length.into()),
            ))?)
        };
        asked().map_err(|error| failed!("sway does not answer: {error}."))
    }
}
