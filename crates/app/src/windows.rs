//! The resident's side of its windows: it starts a process for each, and keeps that up to date.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use mcptend_ui::View;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::watch;

use crate::event::{Event, Events};
use crate::protocol::{Message, Opening, WindowKind};

/// What a window should show now. One that hangs only misses views, since none is waited for.
#[derive(Clone)]
struct Content {
    opening: Opening,
    view: Arc<View>,
}

pub(crate) struct Windows {
    program: PathBuf,
    events: Events,
    /// A window closes when it is taken out of here.
    open: HashMap<WindowKind, watch::Sender<Content>>,
}

impl Windows {
    pub fn new(program: PathBuf, events: Events) -> Self {
        Self {
            program,
            events,
            open: HashMap::new(),
        }
    }

    pub fn is_open(&self, kind: WindowKind) -> bool {
        self.living(kind).is_some()
    }

    /// A window that is open already comes to the front.
    pub fn open(&mut self, kind: WindowKind, opening: Opening, view: &View) {
        if let Some(window) = self.living(kind) {
            window.send_modify(|content| {
                let count = content.opening.count + 1;
                content.opening = Opening { count, ..opening };
            });
            return;
        }

        let view = Arc::new(view.clone());
        let (sender, receiver) = watch::channel(Content { opening, view });
        self.open.insert(kind, sender);

        let program = self.program.clone();
        let events = self.events.clone();
        tokio::task::spawn_local(async move {
            if let Err(error) = run_window(&program, kind, receiver, &events).await {
                tracing::warn!("a window was lost: {error}");
            }
            events.send(Event::Closed(kind));
        });
    }

    pub fn close(&mut self, kind: WindowKind) {
        self.open.remove(&kind);
    }

    /// Sends the view to each window that does not have it yet.
    pub fn update(&mut self, view: &View) {
        self.open.retain(|_, window| !window.is_closed());
        let mut shared: Option<Arc<View>> = None;
        for window in self.open.values() {
            if *window.borrow().view == *view {
                continue;
            }
            let shared = shared.get_or_insert_with(|| Arc::new(view.clone()));
            window.send_modify(|content| content.view = Arc::clone(shared));
        }
    }

    fn living(&self, kind: WindowKind) -> Option<&watch::Sender<Content>> {
        self.open.get(&kind).filter(|window| !window.is_closed())
    }
}

/// Runs a window's process until the user or the resident closes it.
async fn run_window(
    program: &Path,
    kind: WindowKind,
    contents: watch::Receiver<Content>,
    events: &Events,
) -> io::Result<()> {
    let mut child = Command::new(program)
        .arg("--window")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    tokio::select! {
        ended = write_views(input, kind, contents) => ended?,
        ended = read_actions(output, kind, events) => ended?,
    }
    child.kill().await
}

/// Ends when the resident closes the window.
async fn write_views(
    mut input: ChildStdin,
    kind: WindowKind,
    mut contents: watch::Receiver<Content>,
) -> io::Result<()> {
    loop {
        let content = contents.borrow_and_update().clone();
        let message = Message {
            kind,
            opening: content.opening,
            view: &*content.view,
        };
        let line = serde_json::to_string(&message)? + "\n";
        if input.write_all(line.as_bytes()).await.is_err() {
            // It is on its way out, and its last actions have yet to be read.
            return std::future::pending().await;
        }
        if contents.changed().await.is_err() {
            return Ok(());
        }
    }
}

/// Ends when the window's process does.
async fn read_actions(output: ChildStdout, kind: WindowKind, events: &Events) -> io::Result<()> {
    let mut lines = BufReader::new(output).lines();
    while let Some(line) = lines.next_line().await? {
        // A graphics driver may print here too.
        if let Ok(action) = serde_json::from_str(&line) {
            events.send(Event::Acted(kind, action));
        }
    }
    Ok(())
}
