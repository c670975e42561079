//! Windows on sway, through its IPC socket. The compositor knows each window's process from its connection.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Owned;
use crate::error::{Result, failed};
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
        let (mut unvisited, mut windows) = (vec![self.ask::<Container>(GET_TREE, "")?], Vec::new());
        while let Some(container) = unvisited.pop() {
            let Container { id, rect, window_rect: content, .. } = container;
            // For an X11 window, sway repeats the pid that the window claims.
            if let Some(pid) = container.pid.filter(|_| container.shell.as_deref() == Some("xdg_shell")) {
                let window = Window {
                    id,
                    title: container.name.unwrap_or_default(),
                    bounds: Rect { x: rect.x + content.x, y: rect.y + content.y, ..content },
                    is_on_screen: container.visible,
                    is_active: container.focused,
                    is_modal: false,
                };
                windows.push(Owned { pid, window, is_furniture: false });
            }
            unvisited.extend(container.nodes.into_iter().chain(container.floating_nodes));
        }
        Ok(windows)
    }

    pub fn manage(&self, window: &Window, change: WindowChange) -> Result<()> {
        let command = match change {
            WindowChange::Move(to) => format!("floating enable, move absolute position {} {}", to.x, to.y),
            WindowChange::Resize { width, height } => format!("floating enable, resize set {width} px {height} px"),
            WindowChange::Minimize => "move scratchpad".into(),
            WindowChange::Unminimize | WindowChange::Raise => "focus".into(),
            // This asks the window to close, and kills nothing.
            WindowChange::Close => "kill".into(),
        };
        let outcomes: Vec<Outcome> = self.ask(RUN_COMMAND, &format!("[con_id={}] {command}", window.id))?;
        outcomes
            .into_iter()
            .find_map(|outcome| outcome.error)
            .map_or(Ok(()), |why| Err(failed!("sway refuses: {why}.")))
    }

    fn ask<T: DeserializeOwned>(&self, kind: u32, payload: &str) -> Result<T> {
        let asked = || -> io::Result<T> {
            let mut stream = UnixStream::connect(&self.socket)?;
            stream.set_read_timeout(Some(Duration::from_secs(5)))?;
            let length = payload.len() as u32;
            stream
                .write_all(&[b"i3-ipc", &length.to_ne_bytes()[..], &kind.to_ne_bytes(), payload.as_bytes()].concat())?;
            let mut header = [0; 14];
            stream.read_exact(&mut header)?;
            let length = u32::from_ne_bytes([header[6], header[7], header[8], header[9]]);
            Ok(serde_json::from_reader(io::BufReader::new(stream.take(length.into())))?)
        };
        asked().map_err(|error| failed!("sway does not answer: {error}."))
    }
}
