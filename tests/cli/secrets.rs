//! Secrets in a real GNOME Keyring, on a bus of the test's own.

use std::io::Write;
use std::process::{Command, Stdio};

use mcptend_testkit::{Background, Scene, eventually, require_packages, scene};

use crate::adding::at_a_terminal;
use crate::{Mcptend, Run, STORE};

const MCPTEND: &str = env!("CARGO_BIN_EXE_mcptend");
const VALUE: &str = "madeUp-4f9a77c1";
const CODEX: &str = "~/.codex/config.toml";
const WITH_VARIABLE: &str = r#"{"command": "<server>", "env": {"NOTES_TOKEN": "madeUp-4f9a77c1"}}"#;
const WITH_HEADER: &str =
    r#"{"url": "<url>", "headers": {"Authorization": "Bearer madeUp-4f9a77c1"}}"#;
/// It wants the key in a variable or an argument, and quotes any other.
const NEEDS_KEY: &str = "given = os.getenv('NOTES_TOKEN', '') + ' '.join(sys.argv[1:])
'madeUp-4f9a77c1' in given or sys.exit(f'Error: the service refuses {given}')
serve()";
const NEEDS_HEADER: &str = "serve_http(needs={'Authorization': 'Bearer madeUp-4f9a77c1'})";
/// It names no folder of services, so the bus starts nothing by itself.
const BUS_CONFIG: &str = r#"<busconfig><listen>unix:path=<home>/bus</listen><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"#;

/// The daemons come first, so that they end before the scene's folder goes.
struct Desk {
    _daemons: [Background; 2],
    scene: Scene,
}

fn on_own_bus(scene: Scene) -> Scene {
    scene
        .server(NEEDS_KEY)
        .env("DBUS_SESSION_BUS_ADDRESS", "unix:path=<home>/bus")
        .file("~/bus.conf", BUS_CONFIG)
        .ready()
}

impl Desk {
    fn unlocked(scene: Scene) -> Self {
        require_packages("dbus gnome-keyring");
        let scene = on_own_bus(scene);
        let mut bus = scene.command("dbus-daemon");
        bus.args(["--nofork", "--config-file"])
            .arg(scene.path("~/bus.conf"));
        let bus = Background::start(bus.stderr(Stdio::null()));
        eventually(|| scene.path("~/bus").exists(), |exists| *exists);

        let mut keyring = scene.command("gnome-keyring-daemon");
        keyring.args(["--foreground", "--unlock", "--components=secrets"]);
        keyring
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut keyring = Background::start(keyring.env("XDG_RUNTIME_DIR", scene.home()));
        keyring
            .0
            .stdin
            .take()
            .unwrap()
            .write_all(b"password")
            .unwrap();
        eventually(|| scene.run("secret list").code, |code| *code == 0);
        Self {
            _daemons: [keyring, bus],
            scene,
        }
    }

    fn lock(&self) {
        let call = "--print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets \
            org.freedesktop.Secret.Service.Lock array:objpath:/org/freedesktop/secrets/collection/login";
        let output = self
            .scene
            .command("dbus-send")
            .args(call.split_whitespace())
            .output();
        assert!(output.unwrap().status.success());
    }
}

fn finished(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    Run {
        code: output.status.code().unwrap(),
        text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    }
}

fn set(scene: &Scene, name: &str, value: &str) -> Run {
    let script = r#"echo "$2" | "$0" secret set "$1""#;
    finished(
        scene
            .command("/bin/sh")
            .args(["-c", script, MCPTEND, name, value]),
    )
}

/// The files in the home folder that hold the value, but for the server's own.
fn files_with_value(scene: &Scene) -> String {
    let mut grep = scene.command("grep");
    grep.args(["-rl", "--exclude-dir=notes", VALUE, "."])
        .current_dir(scene.home());
    String::from_utf8(grep.output().unwrap().stdout).unwrap()
}

#[test]
fn a_value_is_never_an_argument() {
    let scene = on_own_bus(Scene::new());
    for line in [
        "secret set NOTES_TOKEN madeUp77",
        "secret set NOTES_TOKEN=madeUp77",
        "run --secret A=madeUp77 -- x",
    ] {
        scene.run(line).exits(64).omits("madeUp77");
    }
}

#[test]
fn without_a_keychain_nothing_is_stored_started_or_changed() {
    let scene = on_own_bus(scene("cursor", WITH_VARIABLE).server("count_start()"));
    set(&scene, "NOTES_TOKEN", VALUE)
        .exits(1)
        .says("no keychain answers");
    scene
        .run("run --secret NOTES_TOKEN -- <server>")
        .exits(78)
        .says("NOTES_TOKEN is not available: no keychain");
    scene
        .run("fix --rule literal-secret-env --yes")
        .exits(1)
        .says("no keychain answers");
    assert_eq!(files_with_value(&scene), "./.cursor/mcp.json\n");
}

#[test]
#[ignore = "needs gnome-keyring"]
fn a_secret_is_stored_handed_over_and_removed() {
    let Desk { scene, .. } = &Desk::unlocked(Scene::new());
    set(scene, "NOTES_TOKEN", "").exits(1).says("empty");
    set(scene, "NOTES_TOKEN", VALUE).exits(0).omits(VALUE);
    scene.run("secret list").says("NOTES_TOKEN").omits(VALUE);
    assert_eq!(scene.run("secret get NOTES_TOKEN").text, VALUE);
    assert_eq!(files_with_value(scene), "");

    // As under Codex, the wrapper has no address of the bus, and the server must not gain it.
    let script = r#"echo "$KEY $1 $DBUS_SESSION_BUS_ADDRESS." >~/got; echo "key $KEY" >&2"#;
    let mut wrapper = scene.mcptend("run --secret NOTES_TOKEN:KEY -- /bin/sh -c");
    wrapper
        .args([script, "sh", "-{secret:NOTES_TOKEN}"])
        .env_remove("DBUS_SESSION_BUS_ADDRESS");
    assert_eq!(
        String::from_utf8(wrapper.output().unwrap().stderr).unwrap(),
        "key ••••\n"
    );
    assert_eq!(scene.read("~/got"), format!("{VALUE} -{VALUE} .\n"));

    scene.run("secret remove NOTES_TOKEN").exits(0);
    scene
        .run("secret remove NOTES_TOKEN")
        .exits(1)
        .says("no secret named");
    scene.run("secret list").says("No secret is stored");
}

#[test]
#[ignore = "needs gnome-keyring"]
fn a_written_secret_leaves_every_agent_and_is_then_changed_once() {
    let in_args =
        r#"{"type": "local", "command": ["<server>", "postgres://app:madeUp-4f9a77c1@db/app"]}"#;
    let scene = scene("codex", WITH_VARIABLE)
        .and("gemini", WITH_VARIABLE)
        .and("opencode", in_args);
    let desk = Desk::unlocked(scene);
    let scene = &desk.scene;
    scene
        .run("fix --rule literal-secret-env --dry-run")
        .says(r#""--secret", "NOTES_TOKEN""#)
        .omits(VALUE);
    scene.run("secret list").says("No secret is stored");

    let fix = scene.run("fix --rule literal-secret-env --yes");
    fix.exits(0).says("still in 1 backup").omits(VALUE);
    assert_eq!(
        files_with_value(scene),
        "./.local/state/mcptend/backups/1.json\n"
    );
    scene.run("undo --forget --yes").exits(0);
    assert_eq!(files_with_value(scene), "");
    assert_eq!(scene.states("doctor"), ["fine"; 3]);
    scene.run("check").omits("secret");
    scene
        .run("secret list")
        .says("notes in Codex, notes in Gemini CLI, notes in OpenCode");
    scene
        .run("unwrap notes --yes")
        .exits(1)
        .says("from the keychain");

    set(scene, "NOTES_TOKEN", "rotated-8c2e61b0").exits(0);
    assert_eq!(scene.states("doctor"), ["broken"; 3]);
    scene
        .run("doctor --format json")
        .says("refuses")
        .omits("8c2e61b0");

    desk.lock();
    scene.run("doctor").says("locked");
    set(scene, "OTHER", VALUE).exits(1).says("locked");
    assert!(!scene.path(STORE).join("incidents.jsonl").exists());
}

#[test]
#[ignore = "needs gnome-keyring"]
fn another_secret_of_the_same_name_is_not_replaced() {
    let Desk { scene, .. } = &Desk::unlocked(scene("codex", WITH_VARIABLE));
    set(scene, "NOTES_TOKEN", "another").exits(0);
    scene.run("fix --rule literal-secret-env --yes").exits(0);
    assert!(scene.read(CODEX).contains("NOTES_NOTES_TOKEN:NOTES_TOKEN"));
    assert_eq!(scene.run("secret get NOTES_TOKEN").text, "another");

    scene
        .run("secret remove NOTES_NOTES_TOKEN")
        .says("notes in Codex cannot start");
    scene
        .run("doctor")
        .exits(2)
        .says("mcptend secret set NOTES_NOTES_TOKEN");
}

#[test]
#[ignore = "needs gnome-keyring"]
fn a_move_that_is_not_proven_leaves_no_trace() {
    let entry = WITH_VARIABLE.replace("4f9a", "0000");
    let Desk { scene, .. } = &Desk::unlocked(scene("codex", &entry));
    let before = scene.read(CODEX);
    scene
        .run("fix --rule literal-secret-env --yes")
        .says("left out")
        .omits("77c1");
    assert_eq!(scene.read(CODEX), before);
    scene.run("secret get NOTES_TOKEN").exits(1);
}

#[test]
#[ignore = "needs gnome-keyring"]
fn a_header_goes_to_a_helper_or_else_waits_for_a_variable() {
    let scene = scene(
        "claude-code",
        &WITH_HEADER.replacen('{', r#"{"type": "http", "#, 1),
    )
    .and("codex", &WITH_HEADER.replace("headers", "http_headers"))
    .and("cursor", WITH_HEADER)
    .http(NEEDS_HEADER);
    let Desk { _daemons, scene } = Desk::unlocked(scene);
    let fix = "fix --rule literal-secret --yes";
    scene
        .run(fix)
        .exits(1)
        .says("mcptend secret get NOTES_TOKEN")
        .omits(VALUE);
    assert!(
        scene
            .read(CODEX)
            .contains("secret headers 'Authorization: Bearer {secret:NOTES_TOKEN}'")
    );
    scene.run("undo --forget --yes");
    assert_eq!(files_with_value(&scene), "./.cursor/mcp.json\n");

    let scene = scene.env("NOTES_TOKEN", VALUE);
    scene.run(fix).exits(0).says("Bearer ${env:NOTES_TOKEN}");
    assert_eq!(scene.states("doctor"), ["fine"; 3]);
}

#[test]
#[ignore = "needs gnome-keyring"]
fn a_projects_file_gets_a_variable_and_no_wrapper() {
    let entry = crate::servers(&format!(r#""notes": {WITH_VARIABLE}"#));
    let Desk { scene, .. } =
        &Desk::unlocked(Scene::new().file(".mcp.json", &entry).env("MY_KEY", VALUE));
    scene
        .run("fix .mcp.json --rule literal-secret-env --yes")
        .exits(0);
    assert_eq!(
        scene.read(".mcp.json"),
        scene.fill(&entry.replace(VALUE, "${MY_KEY}"))
    );
}

#[test]
#[ignore = "needs gnome-keyring"]
fn at_a_terminal_a_value_is_not_shown_and_the_backup_can_be_dropped() {
    /// Runs its other arguments on a terminal, and types the first at each question.
    const TYPIST: &str = r#"
import os, pty, sys, time
def read(terminal):
    text = os.read(terminal, 4096)
    if text.endswith((b"[y/N] ", b"OTHER: ")):
        time.sleep(0.5)
        os.write(terminal, sys.argv[1].encode() + b"\n")
    return text
sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[2:], read)))"#;
    let Desk { scene, .. } = &Desk::unlocked(scene("codex", WITH_VARIABLE));
    let typing = |answer: &str, line: &str| {
        let mut python = scene.command(scene.fill("<python>"));
        finished(
            python
                .args(["-c", TYPIST, answer, MCPTEND])
                .args(line.split(' ')),
        )
    };
    typing(VALUE, "secret set OTHER").exits(0).omits(VALUE);
    assert_eq!(scene.run("secret get OTHER").text, VALUE);
    typing("", "secret get OTHER").exits(64).omits(VALUE);

    typing("y", "fix --rule literal-secret-env")
        .exits(0)
        .says("give up the undo?");
    assert_eq!(files_with_value(scene), "");
}

#[test]
#[ignore = "needs gnome-keyring"]
fn a_new_servers_secret_goes_to_the_keychain_and_to_no_file() {
    let desk = Desk::unlocked(Scene::new().http(NEEDS_HEADER));
    let scene = &desk.scene;
    scene
        .run("add notes --to codex --keychain --yes -e NOTES_TOKEN=madeUp-wrong -- <server>")
        .exits(2);
    scene.run("secret list").omits("NOTES_TOKEN");

    let dialogue = [
        "NOTES_TOKEN",
        VALUE,
        "Try it",
        "y",
        "in the keychain",
        "y",
        "this change?",
        "y",
    ];
    let line = "mcptend add notes --to codex -e NOTES_TOKEN=YOUR_TOKEN -- <server>";
    at_a_terminal(scene, line, &dialogue).exits(0).omits(VALUE);

    let mut remote =
        scene.mcptend("add tracker --to claude-code gemini --keychain --yes --url <url> --header");
    finished(remote.arg(format!("Authorization: Bearer {VALUE}")))
        .exits(1)
        .says("tracker in Gemini CLI has no way to fetch");
    assert_eq!(scene.states("doctor"), ["fine"; 2]);
    assert_eq!(files_with_value(scene), "");
}
