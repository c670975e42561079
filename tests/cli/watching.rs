//! The monitor, as a running program.

use std::fs;
use std::process::Stdio;

use mcptend_testkit::{Background, Scene, eventually, scene};
use rustix::process::Signal;
use serde_json::Value as Json;

use crate::{COUNTED, ENTRY, Mcptend, STORE, each, servers};

const CURSOR: &str = "~/.cursor/mcp.json";

fn first(status: &Json) -> &Json {
    &status["servers"][0]["entries"][0]
}

fn is(state: &str) -> impl Fn(&Json) -> bool {
    move |status| status["servers"][0]["state"] == state
}

#[test]
fn only_the_entry_that_changed_is_checked_and_the_change_is_named() {
    let config = |other: &str, rest: &str| {
        format!(r#"{{{rest} "mcpServers": {{"notes": {ENTRY}, "other": {other}}}}}"#)
    };
    let works = r#"{"command": "<python>", "args": ["-Bc", "import sys; sys.path += ['<home>/notes']; import scripted; scripted.serve()"]}"#;
    let scene = Scene::new()
        .file("~/.claude.json", &config(works, ""))
        .server(COUNTED)
        .ready();
    let _monitor = scene.watch("");
    scene.write(
        "~/new",
        &config(r#"{"command": "/gone/python"}"#, "\"numStartups\": 2,\n\n"),
    );
    fs::rename(scene.path("~/new"), scene.path("~/.claude.json")).unwrap();
    let status = scene.status_when(is("broken"));
    assert_eq!(
        (each(&status["servers"], "name"), scene.starts()),
        (vec!["other".into(), "notes".into()], 1)
    );
    scene
        .run("status")
        .says("/gone/python")
        .says("broken since")
        .says("when its command changed")
        .says(".claude.json:3");

    // The agent rewrites its file, and the entry moves.
    scene.write(
        "~/.claude.json",
        &config(r#"{"command": "/gone/python"}"#, "\n\n\n\n"),
    );
    let moved = scene.status_when(|status| first(status)["findings"][0]["line"] == 5);
    assert_eq!(
        (&first(&moved)["checked"], scene.starts()),
        (&first(&status)["checked"], 1)
    );
}

#[test]
fn new_files_are_noticed_in_new_folders_behind_links_and_in_listed_projects() {
    let scene = Scene::new()
        .file("~/dotfiles/gemini.json", "{}")
        .file("~/.config/mcptend/settings.toml", "projects = ['~/work']")
        .shell("cd && mkdir .gemini work && ln -s ../dotfiles/gemini.json .gemini/settings.json")
        .ready();
    let _monitor = scene.watch("");
    let files = [
        CURSOR,
        "~/dotfiles/gemini.json",
        "~/.gemini/extensions/new/gemini-extension.json",
        "~/work/.mcp.json",
    ];
    for (index, file) in files.iter().enumerate() {
        scene.write(file, &servers(&format!(r#""s{index}": {ENTRY}"#)));
        scene.status_when(|status| status["servers"].as_array().unwrap().len() == index + 1);
    }
    fs::remove_dir_all(scene.path("~/.cursor")).unwrap();
    scene.status_when(|status| status["counts"]["fine"] == 2);
    scene.write(CURSOR, "{\"mcpServers\": {");
    scene.status_when(|status| status["files"][0]["code"] == "invalid-json");
}

#[test]
fn a_paused_server_never_starts_and_a_hidden_one_does() {
    let scene = scene("cursor", ENTRY).server(COUNTED).ready();
    scene.run("mark notes paused").exits(0);
    let _monitor = scene.watch("");
    scene.run("status --refresh").says("it is paused");
    assert_eq!(scene.starts(), 0);
    scene.run("mark notes hidden");
    scene.run("mark notes paused --clear");
    scene.status_when(is("fine"));
    scene.run("status").says("Hidden: notes");
}

#[test]
fn pausing_ends_a_check_that_is_under_way() {
    let scene = scene("cursor", ENTRY)
        .server("print(os.getpid(), file=open(HOME / 'pid', 'w')); time.sleep(600)")
        .ready();
    let _monitor = Background::start(scene.mcptend("watch").stdout(Stdio::null()));
    let pid = eventually(|| scene.read("~/pid"), |pid| !pid.is_empty());
    scene.run("mark notes paused");
    scene.status_when(|status| first(status)["paused"] == true);
    eventually(
        || fs::exists(format!("/proc/{}", pid.trim())).unwrap(),
        |is_there| !is_there,
    );
}

#[test]
fn a_first_timeout_is_slow_and_a_second_is_broken_even_after_a_restart() {
    let scene = scene("cursor", ENTRY).server("time.sleep(600)").ready();
    scene
        .run("watch --once --timeout 0.5")
        .says("notes slow in Cursor")
        .exits(0);
    scene
        .run("watch --once --timeout 0.5")
        .says("notes broken in Cursor")
        .exits(2);
}

#[test]
fn experiments_run_once_for_a_failure_and_their_proof_stays() {
    let needy = "count_start(); os.environ.get('NOTES_REGION') or sys.exit('NOTES_REGION is not set'); serve()";
    let scene = scene("codex", ENTRY)
        .server(needy)
        .file("~/.profile", "export NOTES_REGION=north-7")
        .ready();
    let _monitor = scene.watch("");
    let first_round = scene.starts();
    scene.run("doctor --no-experiments");
    let faithful = scene.starts() - first_round;
    scene
        .run("status --refresh")
        .says("fix (tried, and the server started)")
        .says("env_vars");
    assert!(first_round > faithful);
    assert_eq!(scene.starts(), first_round + 2 * faithful);
    assert_eq!(
        first(&scene.json("status"))["findings"][0]["fix"][0],
        r#"+ env_vars = ["NOTES_REGION"]"#
    );
    scene
        .command(env!("CARGO_BIN_EXE_mcptend"))
        .args(["fix", "--yes"])
        .env("NOTES_REGION", "north-7")
        .output()
        .unwrap();
    scene.status_when(is("fine"));
}

#[test]
fn in_manual_mode_nothing_starts_until_it_is_asked_for() {
    let scene = scene("cursor", ENTRY)
        .server(COUNTED)
        .file("~/.config/mcptend/settings.toml", "interval = 'manual'")
        .ready();
    let _monitor = Background::start(scene.mcptend("watch").stdout(Stdio::null()));
    scene.status_when(is("not-checked"));
    scene.run("status").says("has not checked yet");
    assert_eq!(scene.starts(), 0);
    scene.run("status --refresh NOTES").says("fine in Cursor");
    scene.run("status --refresh nobody").exits(64);
    scene
        .run("status --refresh ntoes")
        .exits(64)
        .says("did you mean notes?");
    scene.write("~/.config/mcptend/settings.toml", "interval = '5 seconds'");
    scene.status_when(|status| {
        status["notices"][0]
            .as_str()
            .is_some_and(|notice| notice.contains("line 1"))
    });
    scene.write("~/.config/mcptend/settings.toml", "interval = '5m'");
    scene.status_when(|status| status["interval_seconds"] == 300 && status["checked"].is_string());
}

#[test]
fn a_round_with_nothing_to_show_says_why() {
    Scene::new()
        .ready()
        .run("watch --once")
        .says("No MCP server was found")
        .exits(0);
    let scene = scene("cursor", ENTRY).ready();
    scene.run("mark notes hidden").exits(0);
    scene
        .run("watch --once")
        .says("Every server is hidden")
        .exits(0);
}

#[test]
fn a_second_monitor_says_so_and_a_killed_one_leaves_room() {
    let scene = scene("cursor", ENTRY).ready();
    let mut monitor = scene.watch("");
    scene
        .run("watch")
        .says(&format!(
            "already running for this user, as process {}",
            monitor.0.id()
        ))
        .exits(1);
    monitor.0.kill().and_then(|()| monitor.0.wait()).unwrap();
    scene
        .run("status")
        .says("The monitor is not running")
        .says("fine in Cursor");
    scene.run("status --refresh").says("not running").exits(1);
    scene.run("watch --once").exits(0);
}

#[test]
fn a_check_that_sleep_falls_into_is_thrown_away() {
    let scene = scene("cursor", ENTRY)
        .server("count_start(); (HOME / 'hang').exists() and time.sleep(600); serve()")
        .ready();
    let monitor = scene.watch("--timeout 5");
    scene.write("~/hang", "");
    let _asking = Background::start(scene.mcptend("status --refresh").stdout(Stdio::null()));
    eventually(|| scene.starts(), |starts| *starts == 2);
    monitor.signal(Signal::STOP);
    std::thread::sleep(std::time::Duration::from_secs(7));
    fs::remove_file(scene.path("~/hang")).unwrap();
    monitor.signal(Signal::CONT);
    let status = scene.status_when(|status| status["answered"] == 1);
    assert_eq!(each(&first(&status)["history"], "state"), ["fine"]);
    assert_eq!(
        scene.starts(),
        3,
        "the request is answered only by a check that counts"
    );
}

/// The address is one for documentation, and the namespace has no route to it.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a network namespace"]
fn without_a_network_remote_servers_are_not_called_broken() {
    let scene = scene("cursor", r#"{"url": "http://192.0.2.1/mcp"}"#).ready();
    let mut offline = scene.command("unshare");
    offline.args([
        "--net",
        "--map-root-user",
        env!("CARGO_BIN_EXE_mcptend"),
        "watch",
        "--once",
    ]);
    assert!(offline.output().unwrap().status.success());
    scene
        .run("status")
        .says("not checked in Cursor")
        .says("the network seems to be down");
}

#[test]
fn damaged_results_are_renewed_and_later_ones_are_left_alone() {
    for file in
        ["status.json", "checks.json", "requests.json"].map(|file| format!("{STORE}/{file}"))
    {
        let scene = scene("cursor", ENTRY).ready();
        scene.run("mark notes pinned");
        scene.write(&file, "{\"version\": 1, \"serv");
        scene
            .run("watch --once")
            .says("was damaged")
            .says("notes fine");
        assert_eq!(scene.json("status")["servers"][0]["pinned"], true);
        scene.write(&file, "{\"version\": 99}");
        scene.run("watch").says("later release").exits(1);
        assert_eq!(scene.read(&file), "{\"version\": 99}");
    }
}

#[test]
fn with_damaged_marks_nothing_starts_until_they_are_mended() {
    let scene = scene("cursor", ENTRY).server(COUNTED).ready();
    let marks = format!("{STORE}/marks.json");
    scene.write(&marks, "{");
    let _monitor = Background::start(scene.mcptend("watch").stdout(Stdio::null()));
    scene.status_when(|status| {
        status["notices"][0]
            .as_str()
            .is_some_and(|notice| notice.contains("marks.json is damaged"))
    });
    assert_eq!((scene.starts(), scene.read(&marks)), (0, "{".into()));
    scene.write(&marks, r#"{"version": 1, "servers": {}}"#);
    scene.status_when(is("fine"));
}

#[test]
fn kills_at_any_moment_leave_every_file_whole() {
    let scene = scene("cursor", r#"{"command": "/gone"}"#).ready();
    scene.run("mark notes pinned");
    for round in 0..25 {
        let mut programs = ["watch", "mark notes intended"]
            .map(|line| scene.mcptend(line).stdout(Stdio::null()).spawn().unwrap());
        std::thread::sleep(std::time::Duration::from_millis(round * 12));
        for program in &mut programs {
            let _ = program.kill().and_then(|()| program.wait());
        }
        scene.run("status").exits(0);
    }
    scene.run("watch --once").omits("damaged").exits(2);
    assert_eq!(scene.json("status")["servers"][0]["pinned"], true);
}

#[test]
fn a_swapped_folder_and_a_link_that_was_dangling_are_still_followed() {
    let config = |name: &str| format!(r#"{{"servers": {{"{name}": {ENTRY}}}}}"#);
    let scene = Scene::new()
        .file("~/.config/Code/User/mcp.json", &config("a"))
        .file("~/new/User/mcp.json", &config("b"))
        .ready();
    let _monitor = scene.watch("");
    let has = |name: &str| scene.status_when(|status| each(&status["servers"], "name") == [name]);
    let shell = |script: &str| {
        let mut command = scene.command("sh");
        command.args(["-c", script]).current_dir(scene.home());
        assert!(command.status().unwrap().success());
    };
    shell("mv .config/Code old && mv new .config/Code");
    has("b");
    scene.write("~/.config/Code/User/mcp.json", &config("c"));
    has("c");
    shell("mkdir dotfiles && ln -sf ../../../dotfiles/mcp.json .config/Code/User/mcp.json");
    scene.status_when(|status| status["files"][0]["code"] == "config-unreadable");
    scene.write("~/dotfiles/mcp.json", &config("d"));
    has("d");
}

#[test]
fn slips_in_the_file_do_not_make_a_server_unsteady_and_an_entry_that_returns_is_checked() {
    let scene = scene("claude-code", ENTRY).server(COUNTED).ready();
    let _monitor = scene.watch("");
    let whole = scene.read("~/.claude.json");
    for _ in 0..2 {
        scene.write("~/.claude.json", &format!("// a slip\n{whole}"));
        scene.status_when(is("broken"));
        scene.write("~/.claude.json", &whole);
        scene.status_when(|status| status["counts"]["fine"] == 1);
    }
    scene.write("~/.claude.json", "{}");
    scene.status_when(|status| status["servers"][0].is_null());
    scene.write("~/.claude.json", &whole);
    scene.status_when(is("fine"));
    assert_eq!(scene.starts(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn it_outlives_its_terminal_under_nohup_and_the_loss_of_its_folder() {
    let scene = scene("cursor", ENTRY).ready();
    let monitor = Background::start(
        scene
            .command("nohup")
            .args([env!("CARGO_BIN_EXE_mcptend"), "watch"])
            .stdout(Stdio::null()),
    );
    scene.status_when(is("fine"));
    monitor.signal(Signal::HUP);
    scene.run("status --refresh").exits(0);
    fs::rename(scene.path(STORE), scene.path("~/gone")).unwrap();
    scene.status_when(|status| status["running"] == true && status["pid"] == monitor.0.id());
}
