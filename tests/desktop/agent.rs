//! An agent: the official SDK's client, with a server that is given nothing but the home folder.

use std::process::{Command, Stdio};
use std::thread::JoinHandle;

use base64::Engine;
use rmcp::model::{CallToolRequestParams, CallToolResult, ClientConfig, Implementation};
use rmcp::{Peer, RoleClient, ServiceExt};
use serde_json::{Value as Json, json};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

pub struct Agent {
    runtime: Handle,
    peer: Peer<RoleClient>,
    /// Dropping it disconnects.
    _connected: oneshot::Sender<()>,
}

pub struct Pending(JoinHandle<Result<CallToolResult, rmcp::ServiceError>>);

impl Agent {
    pub fn connect(server: Command) -> Self {
        let (ready, started) = std::sync::mpsc::channel();
        let (connected, disconnected) = oneshot::channel::<()>();
        let converse = async move {
            let mut server = tokio::process::Command::from(server);
            let mut server = server
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let client = ClientConfig::new(
                Default::default(),
                Implementation::new("codex-mcp-client", "1"),
            );
            let client = client
                .serve((server.stdout.take().unwrap(), server.stdin.take().unwrap()))
                .await
                .unwrap();
            ready
                .send((Handle::current(), client.peer().clone()))
                .unwrap();
            let _ = disconnected.await;
            client.cancel().await.unwrap();
            server.wait().await.unwrap();
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        std::thread::spawn(move || runtime.block_on(converse));
        let (runtime, peer) = started.recv().unwrap();
        Self {
            runtime,
            peer,
            _connected: connected,
        }
    }

    /// `app` is left out if it is empty.
    pub fn call(&self, tool: &str, app: &str, mut arguments: Json) -> Pending {
        arguments["bundleId"] = app.into();
        let call = CallToolRequestParams::new(format!("desktop_{tool}"));
        let call = call.with_arguments(serde_json::from_value(arguments).unwrap());
        let (runtime, peer) = (self.runtime.clone(), self.peer.clone());
        Pending(std::thread::spawn(move || {
            runtime.block_on(peer.call_tool(call))
        }))
    }

    #[track_caller]
    pub fn does(&self, tool: &str, app: &str, arguments: Json) -> String {
        self.call(tool, app, arguments).text()
    }

    #[track_caller]
    pub fn json(&self, tool: &str, app: &str) -> Json {
        serde_json::from_str(&self.does(tool, app, json!({}))).unwrap()
    }

    #[track_caller]
    pub fn reference(&self, app: &str, query: &str) -> String {
        let found = self.does("wait_for", app, json!({"query": query, "timeout": 60}));
        found.split(['[', ']']).nth(1).unwrap().into()
    }

    /// An element's left and top on the screen.
    #[track_caller]
    pub fn corner(&self, app: &str, query: &str) -> (i64, i64) {
        let [left, top, ..] = self.place(app, query);
        (left, top)
    }

    /// Also its width and height.
    #[track_caller]
    pub fn place(&self, app: &str, query: &str) -> [i64; 4] {
        let found = self.does("find_element", app, json!({"query": query, "max": 1}));
        let mut numbers = found
            .rsplit(" at ")
            .next()
            .unwrap()
            .split([',', ' ', 'x', '\n']);
        [(); 4].map(|()| numbers.next().unwrap().parse().unwrap())
    }
}

impl Pending {
    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    #[track_caller]
    pub fn text(self) -> String {
        text(&self.outcome(false))
    }

    #[track_caller]
    pub fn fails(self, complaint: &str) -> String {
        let text = text(&self.outcome(true));
        assert!(
            text.contains(complaint),
            "expected {complaint:?} in: {text}"
        );
        text
    }

    #[track_caller]
    pub fn picture(self) -> image::RgbImage {
        let result = self.outcome(false);
        let bytes = base64::engine::general_purpose::STANDARD
            .decode(&result.content[0].as_image().unwrap().data);
        image::load_from_memory(&bytes.unwrap())
            .unwrap()
            .into_rgb8()
    }

    #[track_caller]
    fn outcome(self, is_error: bool) -> CallToolResult {
        let result = self.0.join().unwrap().unwrap();
        assert_eq!(result.is_error, Some(is_error), "{}", text(&result));
        result
    }
}

fn text(result: &CallToolResult) -> String {
    result
        .content
        .last()
        .unwrap()
        .as_text()
        .unwrap()
        .text
        .clone()
}

pub trait Says {
    fn says(self, text: &str) -> Self;
    fn omits(self, text: &str) -> Self;
}

impl Says for String {
    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.contains(text), "expected {text:?} in:\n{self}");
        self
    }

    #[track_caller]
    fn omits(self, text: &str) -> Self {
        assert!(!self.contains(text), "did not expect {text:?} in:\n{self}");
        self
    }
}
