//! The resident's side of its windows.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use mcptend_ui::{View, Widget};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::sync::watch;

use crate::event::{Event, Events};
use crate::placement::Anchor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Kind {
    Panel,
    Widget(Widget),
    /// The grant prompt with this number.
    Prompt(u64),
}

/// How a window was last asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Opening {
    /// Goes up each time, so that a window which is open comes to the front.
    pub count: u32,
    pub anchor: Option<Anchor>,
    pub at_settings: bool,
}

/// One line to a window.
#[derive(Serialize, Deserialize)]
pub(crate) struct Told<V> {
    pub kind: Kind,
    pub opening: Opening,
    pub view: V,
}

/// A window closes when it is taken out of here. One that hangs only misses views, since none is waited for.
pub(crate) struct Windows {
    program: PathBuf,
    open: HashMap<Kind, watch::Sender<(Opening, Arc<View>)>>,
}

impl Windows {
    pub fn of(program: PathBuf) -> Self {
        Self {
            program,
            open: HashMap::new(),
        }
    }

    pub fn is_open(&self, kind: Kind) -> bool {
        self.open
            .get(&kind)
            .is_some_and(|window| !window.is_closed())
    }

    pub fn open(&mut self, kind: Kind, opening: Opening, view: &View, events: &Events) {
        if let Some(window) = self.open.get(&kind).filter(|window| !window.is_closed()) {
            return window.send_modify(|(last, _)| {
                *last = Opening {
                    count: last.count + 1,
                    ..opening
                }
            });
        }
        let ((sender, receiver), events) = (
            watch::channel((opening, Arc::new(view.clone()))),
            events.clone(),
        );
        self.open.insert(kind, sender);
        let command = Command::new(&self.program);
        tokio::task::spawn_local(async move {
            if let Err(error) = attend(command, kind, receiver, &events).await {
                eprintln!("mcptend-app: a window was lost: {error}");
            }
            let _ = events.send(Event::Closed(kind));
        });
    }

    pub fn close(&mut self, kind: Kind) {
        self.open.remove(&kind);
    }

    pub fn tell(&mut self, view: &View) {
        self.open.retain(|_, window| !window.is_closed());
        let mut shared = None;
        for window in self
            .open
            .values()
            .filter(|window| *window.borrow().1 != *view)
        {
            let view = Arc::clone(shared.get_or_insert_with(|| Arc::new(view.clone())));
            window.send_modify(|(_, last)| *last = view);
        }
    }
}

async fn attend(
    mut command: Command,
    kind: Kind,
    mut views: watch::Receiver<(Opening, Arc<View>)>,
    events: &Events,
) -> io::Result<()> {
    let mut child = command
        .arg("--window")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let (mut input, output) = child
        .stdin
        .take()
        .zip(child.stdout.take())
        .ok_or(io::ErrorKind::BrokenPipe)?;
    let telling = async {
        loop {
            let (opening, view) = views.borrow_and_update().clone();
            let line = serde_json::to_string(&Told {
                kind,
                opening,
                view: &*view,
            })? + "\n";
            if input.write_all(line.as_bytes()).await.is_err() {
                // It is on its way out, and its last actions have yet to be read.
                std::future::pending::<()>().await;
            } else if views.changed().await.is_err() {
                return io::Result::Ok(());
            }
        }
    };
    let listening = async {
        let mut lines = BufReader::new(output).lines();
        while let Some(line) = lines.next_line().await? {
            // A graphics driver may print here too.
            if let Ok(action) = serde_json::from_str(&line) {
                let _ = events.send(Event::Acted(kind, action));
            }
        }
        Ok(())
    };
    tokio::select! { ended = telling => ended, ended = listening => ended }?;
    child.kill().await
}
