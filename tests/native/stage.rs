//! A broker, an agent on its socket, and an editor with one file open. The test stands in for the prompt's window.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use mcptend_desktop::Broker;
use mcptend_desktop::view::{Answer, Decision, Level};
use mcptend_ipc::{Client, Output, Reply, Request};
use serde_json::{Value, json};

const EDITOR: &str = if cfg!(windows) { "notepad" } else { "textedit" };
const TITLE: &str = "mcptend-note";

pub struct Stage {
    pub broker: Broker,
    client: Client,
    runtime: tokio::runtime::Runtime,
    folder: tempfile::TempDir,
    prompts: AtomicU64,
    pid: Option<u64>,
}

impl Stage {
    pub fn open(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let broker = Broker::start(folder.path(), || {}).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let client = runtime
            .block_on(Client::connect(folder.path()))
            .unwrap()
            .unwrap();
        let mut stage = Self {
            broker,
            client,
            runtime,
            folder,
            prompts: AtomicU64::new(0),
            pid: None,
        };
        assert_eq!(
            stage.editor(),
            None,
            "the editor is already open, and may hold someone's work"
        );

        // The mark tells both editors to keep the file in UTF-8.
        std::fs::write(stage.file(), format!("\u{feff}{text}")).unwrap();
        // Each hands the file to another process, so the editor is found by its window.
        let starter: &[&str] = if cfg!(windows) {
            &["cmd", "/c", "start", "notepad"]
        } else {
            &["open", "-F", "-a", "TextEdit"]
        };
        assert!(
            Command::new(starter[0])
                .args(&starter[1..])
                .arg(stage.file())
                .status()
                .unwrap()
                .success()
        );
        stage.pid = Some(eventually("the editor starts", || stage.editor()));
        stage.window();
        stage
    }

    /// A prompt that comes up meanwhile is answered with full control.
    pub fn call(&self, tool: &str, mut arguments: Value) -> Result<Output, String> {
        if let Some(pid) = self.pid {
            arguments["pid"] = pid.into();
        }
        let (tool, arguments) = (
            format!("desktop_{tool}"),
            serde_json::from_value(arguments).unwrap(),
        );
        let person = async {
            loop {
                tokio::time::sleep(Duration::from_millis(20)).await;
                let Some(prompt) = self.broker.status().prompt else {
                    continue;
                };
                assert_eq!(
                    (prompt.app.to_lowercase().as_str(), prompt.warnings.len()),
                    (EDITOR, 1),
                    "{prompt:?}"
                );
                self.prompts.fetch_add(1, Relaxed);
                let answer = Answer::Allow {
                    level: Level::Full,
                    always: false,
                };
                self.broker.decide(Decision::Answer {
                    prompt: prompt.number,
                    answer,
                });
            }
        };
        let request = Request::Call {
            agent: "test".into(),
            tool,
            arguments,
        };
        let reply = self.runtime.block_on(async {
            tokio::select! { reply = self.client.ask(request) => reply, reply = person => reply }
        });
        match reply {
            Some(Reply::Done(output)) => Ok(output),
            other => Err(format!("{other:?}")),
        }
    }

    pub fn prompts(&self) -> u64 {
        self.prompts.load(Relaxed)
    }

    pub fn window(&self) -> Value {
        let is_note = |window: &Value| {
            window["title"]
                .as_str()
                .is_some_and(|title| title.contains(TITLE))
        };
        eventually("the note's window shows", || {
            self.listed("list_windows", "windows")
                .into_iter()
                .find(is_note)
        })
    }

    pub fn saved(&self) -> String {
        std::fs::read_to_string(self.file())
            .unwrap_or_default()
            .trim_start_matches('\u{feff}')
            .into()
    }

    fn file(&self) -> PathBuf {
        self.folder.path().join(format!("{TITLE}.txt"))
    }

    fn editor(&self) -> Option<u64> {
        let is_editor = |app: &Value| {
            app["name"]
                .as_str()
                .is_some_and(|name| name.eq_ignore_ascii_case(EDITOR))
        };
        self.listed("list_apps", "apps")
            .into_iter()
            .find(is_editor)?["pid"]
            .as_u64()
    }

    fn listed(&self, tool: &str, key: &str) -> Vec<Value> {
        let mut answer: Value =
            serde_json::from_str(&self.call(tool, json!({})).unwrap().text).unwrap();
        serde_json::from_value(answer[key].take()).unwrap()
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let killer: &[&str] = if cfg!(windows) {
            &["taskkill", "/f", "/pid"]
        } else {
            &["kill"]
        };
        self.pid.map(|pid| {
            Command::new(killer[0])
                .args(&killer[1..])
                .arg(pid.to_string())
                .status()
        });
    }
}

pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let end = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < end, "it never came to pass that {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}
