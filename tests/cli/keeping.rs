//! `run` keeps a server alive for a client.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{ChildStdout, Stdio};
use std::time::Duration;

use mcptend_testkit::{Background, Scene, eventually};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value as Json, json};

use crate::{Mcptend, STORE};

const NAMED: &str = "run --name notes --agent codex -- <server>";

fn fragile() -> Scene {
    Scene::new()
        .file("~/notes/fragile.py", include_str!("fragile.py"))
        .server("import fragile")
        .ready()
}

/// It never reads the wrapper's stderr, like two of the real agents.
struct Client {
    wrapper: Background,
    lines: Lines<BufReader<ChildStdout>>,
    last_id: u64,
}

impl Client {
    fn start(scene: &Scene, line: &str) -> Self {
        let mut command = scene.mcptend(line);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut wrapper = Background::start(&mut command);
        let lines = BufReader::new(wrapper.0.stdout.take().unwrap()).lines();
        Self {
            wrapper,
            lines,
            last_id: 0,
        }
    }

    fn connect(scene: &Scene, line: &str) -> Self {
        let mut client = Self::start(scene, line);
        assert!(client.initialize()["result"].is_object());
        client.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client.ask("tools/list", json!({}));
        client
    }

    fn initialize(&mut self) -> Json {
        self.ask("initialize", json!({"protocolVersion": "2025-06-18"}))
    }

    fn write(&mut self, message: Json) {
        let input = self.wrapper.0.stdin.as_mut().unwrap();
        input.write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn send(&mut self, method: &str, params: Json) {
        self.last_id += 1;
        self.write(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        );
    }

    /// Every line has to be a message.
    fn read(&mut self) -> Option<Json> {
        Some(self.lines.next()?.unwrap().parse().unwrap())
    }

    fn ask(&mut self, method: &str, params: Json) -> Json {
        self.send(method, params);
        self.read().unwrap()
    }

    fn call(&mut self, tool: &str) -> Json {
        self.ask(
            "tools/call",
            json!({"name": tool, "arguments": {"city": "Oslo"}}),
        )
    }

    /// Closes the input, and returns the exit code.
    fn quit(mut self) -> Option<i32> {
        self.wrapper.0.stdin = None;
        assert_eq!(self.read(), None);
        self.wrapper.0.wait().unwrap().code()
    }
}

#[track_caller]
fn error(reply: &Json) -> &str {
    reply["error"]["message"]
        .as_str()
        .unwrap_or_else(|| panic!("no error: {reply}"))
}

fn incidents(scene: &Scene) -> Vec<Json> {
    let text = scene.read(&format!("{STORE}/incidents.jsonl"));
    text.lines().map(|line| line.parse().unwrap()).collect()
}

fn kinds(scene: &Scene) -> Vec<String> {
    crate::each(&incidents(scene).into(), "kind")
}

fn kill_server(scene: &Scene, signal: Signal) {
    if let Some(pid) = scene.read("~/pid").strip_suffix('\n') {
        scene.write("~/pid", "");
        let _ = kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap(), signal);
    }
}

#[test]
fn a_crash_is_explained_and_the_next_call_works() {
    let scene = fragile().env("NOTES_TOKEN", "madeUp77");
    let mut client = Client::connect(&scene, NAMED);
    let crash = client.call("crash");
    assert!(
        error(&crash).contains("died (exit code 1: KeyError: 'no Oslo for ••••')"),
        "{crash}"
    );
    assert_eq!(client.call("echo")["result"]["echo"]["city"], "Oslo");
    assert_eq!(client.quit(), Some(0));

    let opening = "initialize 1\nnotifications/initialized None\ntools/list 2\n";
    assert_eq!(
        scene.read("~/heard"),
        format!("{opening}tools/call 3\n{opening}tools/call 4\n")
    );
    assert_eq!(kinds(&scene), ["death", "restart"]);
    let mut death = incidents(&scene).remove(0);
    assert!(death["time"].take().is_string());
    let expected = json!({
        "version": 1, "time": null, "agent": "codex", "server": "notes", "kind": "death", "tool": "crash",
        "text": "exit code 1: KeyError: 'no •••• for ••••'",
    });
    assert_eq!(death, expected);
    let file = scene
        .path(STORE)
        .join("incidents.jsonl")
        .metadata()
        .unwrap();
    assert_eq!(file.permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_client_hears_of_new_tools() {
    let scene = fragile();
    let mut client = Client::connect(&scene, NAMED);
    client.call("crash");
    scene.write("~/upgraded", "");
    assert_eq!(
        client.call("echo")["method"],
        "notifications/tools/list_changed"
    );
    assert!(client.read().unwrap()["result"].is_object());
}

#[test]
fn repeated_crashes_back_off_and_say_so() {
    let scene = fragile();
    let mut client = Client::connect(&scene, NAMED);
    let errors = [(); 3].map(|()| error(&client.call("crash")).contains("backs off"));
    assert_eq!(errors, [false, false, true]);
    eventually(|| client.call("echo"), |reply| reply["result"].is_object());
    assert_eq!(scene.starts(), 4);
}

#[test]
fn a_server_that_cannot_come_back_fails_each_request_with_the_reason() {
    let scene = fragile();
    let mut client = Client::connect(&scene, NAMED);
    client.call("crash");
    scene.write(
        "~/notes/fragile.py",
        "raise SystemExit('fatal: the database is gone')",
    );
    assert!(
        error(&client.call("echo"))
            .contains("did not start (exit code 1: fatal: the database is gone)")
    );
    assert_eq!(kinds(&scene), ["death", "restart", "failed-start"]);
}

#[test]
fn a_server_that_never_starts_ends_the_session_with_its_code() {
    let scene = Scene::new()
        .server("input(); print('fatal: no database', file=sys.stderr); sys.exit(3)")
        .ready();
    let mut client = Client::start(&scene, "run -- <server> --token madeUp77");
    assert!(error(&client.initialize()).contains("exit code 3: fatal: no database"));
    assert_eq!(client.wrapper.0.wait().unwrap().code(), Some(3));
    let incident = incidents(&scene).remove(0);
    assert_eq!(incident["kind"], "failed-start");
    assert_eq!(
        incident["command"],
        json!([scene.fill("<server>"), "--token", "••••"])
    );

    scene
        .run("run -- no-such-server")
        .exits(127)
        .says("no-such-server cannot run");
}

#[test]
fn an_older_server_that_quits_on_discovery_gets_a_second_start() {
    let scene = Scene::new()
        .server("serve(on=lambda method: method == 'server/discover' and sys.exit(1))")
        .ready();
    let mut client = Client::start(&scene, NAMED);
    error(&client.ask("server/discover", json!({})));
    assert!(client.initialize()["result"].is_object());
    client.quit();
    assert_eq!(kinds(&scene), [""; 0]);
}

#[test]
fn junk_and_a_flood_of_stderr_cost_no_reply() {
    let scene = fragile();
    let mut client = Client::connect(&scene, NAMED);
    for tool in ["glue", "flood", "glue", "flood"] {
        assert!(client.call(tool)["result"].is_object());
    }
    client.quit();
    assert_eq!(kinds(&scene), ["junk", "stderr-flood"]);
    assert_eq!(
        incidents(&scene)[0]["text"],
        "it printed text on stdout, glued to a message: Fetching ••••..."
    );
}

#[test]
fn large_messages_cross_in_both_directions_at_once() {
    let scene = fragile();
    let mut client = Client::connect(&scene, NAMED);
    let arguments = json!({"text": "é".repeat(1 << 20)});
    for _ in 0..3 {
        client.send(
            "tools/call",
            json!({"name": "echo", "arguments": arguments}),
        );
    }
    for _ in 0..3 {
        assert!(client.read().unwrap()["result"]["echo"] == arguments);
    }
}

#[test]
fn the_state_folder_is_bounded_and_may_be_unusable() {
    let scene = fragile();
    scene.write(
        &format!("{STORE}/incidents.jsonl"),
        &"\n".repeat((1 << 20) + 1),
    );
    Client::connect(&scene, NAMED).call("crash");
    assert_eq!(kinds(&scene), ["death"]);
    assert!(scene.path(STORE).join("incidents.old.jsonl").exists());

    let scene = fragile();
    scene.write(STORE, "a file in the folder's place");
    let mut client = Client::connect(&scene, NAMED);
    error(&client.call("crash"));
    assert!(client.call("echo")["result"].is_object());
}

#[test]
fn a_server_that_is_killed_while_idle_is_an_incident_once_the_session_goes_on() {
    let scene = fragile();
    let mut client = Client::connect(&scene, NAMED);
    kill_server(&scene, Signal::KILL);
    eventually(|| kinds(&scene), |kinds| kinds == &["death"]);
    assert_eq!(incidents(&scene)[0]["text"], "signal 9");
    assert!(client.call("echo")["result"].is_object());
}

#[cfg(target_os = "linux")]
#[test]
fn the_whole_tree_ends_however_the_session_does() {
    for signal in [None, Some(Signal::TERM), Some(Signal::KILL)] {
        let scene = fragile();
        let mut client = Client::connect(&scene, NAMED);
        client.call("detach");
        match signal {
            Some(signal) => {
                client.send("tools/call", json!({"name": "hang"}));
                client.wrapper.signal(signal);
            }
            None => client.wrapper.0.stdin = None,
        }
        while client.read().is_some() {}
        let pids = scene.read("~/pids");
        assert_eq!(pids.split_whitespace().count(), 2);
        for pid in pids.split_whitespace() {
            assert!(
                !std::fs::exists(format!("/proc/{pid}")).unwrap(),
                "{signal:?}"
            );
        }
        assert_eq!(kinds(&scene), [""; 0]);
    }
}

#[test]
fn each_request_gets_one_answer_though_the_server_is_killed_at_random() {
    let mut seed: u64 = 20;
    let mut random = |below: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % below
    };
    let scene = fragile();
    let mut client = Client::connect(&scene, NAMED);
    let mut answers: BTreeMap<u64, Vec<Json>> = BTreeMap::new();
    let first_call = client.last_id + 1;
    for _ in 0..40 {
        // A burst of calls, amid which the server may be starting, working or idle.
        let length = 1 + random(30);
        let kill_at = random(length);
        for index in 0..length {
            client.send(
                "tools/call",
                json!({"name": "echo", "arguments": {"id": client.last_id + 1}}),
            );
            if index == kill_at {
                std::thread::sleep(Duration::from_micros(random(3000)));
                kill_server(&scene, Signal::KILL);
            }
        }
        while (answers.len() as u64) < client.last_id + 1 - first_call {
            let reply = client.read().unwrap();
            answers
                .entry(reply["id"].as_u64().unwrap())
                .or_default()
                .push(reply);
        }
    }
    let last_call = client.last_id;
    client.quit();

    assert!(answers.keys().copied().eq(first_call..=last_call));
    let heard = scene.read("~/heard");
    let mut failures = 0;
    for (id, replies) in &answers {
        let [reply] = &replies[..] else {
            panic!("{replies:?}");
        };
        assert!(heard.matches(&format!("tools/call {id}\n")).count() <= 1);
        match reply.get("result") {
            Some(result) => assert_eq!(result["echo"]["id"], *id),
            None => failures += 1,
        }
    }
    assert!((1..answers.len()).contains(&failures) && scene.starts() > 2);
}
