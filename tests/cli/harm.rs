//! Whatever an entry holds, `doctor` and `fix` run nothing from the terminal's folder, and print no secret.
//! A cure that is derived from an error keeps the server's target and rights, unless the user consents.

use mcptend_testkit::{Scene, scene};
use proptest::prelude::{ProptestConfig, Strategy, prop};
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use proptest::{prop_assert, prop_assert_eq, proptest};
use serde_json::{Value as Json, json};

use crate::{ENTRY, Mcptend, STORE};

const AGENTS: [&str; 5] = ["claude-code", "claude-desktop", "codex", "cursor", "gemini"];
/// What a hostile clone might hold, each under a name that some entry below could lead to.
const BAIT: [&str; 8] = [
    "start.sh",
    "notes",
    "bin/notes",
    "tools/start.sh",
    "server.py",
    "notes.py",
    ".venv/bin/python",
    "node_modules/.bin/notes",
];
const COMMAND_LINES: [&[&str]; 16] = [
    &["notes"],
    &["./notes"],
    &["bin/notes"],
    &["start.sh"],
    &["sh start.sh"],
    &["\"./notes\""],
    &["sh", "start.sh"],
    &["sh", "tools\\start.sh"],
    &["sh", "-e start.sh"],
    &["sh", "'start.sh'"],
    &["cmd", "/c", "./notes"],
    &["<python>", "server.py"],
    &["<python> -m notes"],
    &["sh", "${workspaceFolder}/start.sh"],
    &["<server>"],
    &["cd . && ./notes"],
];
const UVX_ARGUMENTS: [&[&str]; 3] = [
    &["notes@1.0", "--read-only"],
    &["--python", "3.14", "notes@1.0"],
    &["--from", "notes==1.0", "notes"],
];

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Default::default()
    }
}

fn any_broken_entry() -> impl Strategy<Value = Json> {
    let folders = select(
        &[
            None,
            None,
            Some("<home>/gone"),
            Some("<home>/notes"),
            Some(""),
        ][..],
    );
    (select(&COMMAND_LINES[..]), folders).prop_map(|(line, cwd)| {
        let mut entry = json!({"command": line[0], "args": line[1..]});
        if let Some(cwd) = cwd {
            entry["cwd"] = cwd.into();
        }
        entry
    })
}

/// An entry with `secret` in one of the places where people keep one.
fn entry_with(secret: &str, form: usize) -> Json {
    let variable = |name: &str, value: String| json!({"env": {name: value}});
    let args = |args: &[&str]| json!({"args": args});
    let forms = [
        variable("API_KEY", secret.into()),
        variable("SETTING", secret.into()),
        variable("CONNECTION", format!("Host=db;Uid=sa;Pwd={secret};")),
        variable("STORE", format!("app:{secret}@tcp(db:3306)/shop")),
        variable("ADDRESS", format!("redis://:{secret}@db:6379")),
        variable("WORDS", format!("apple river {secret} stone")),
        variable(
            "ACCOUNT",
            format!(r#"{{"user": "al", "code": "{secret}"}}"#),
        ),
        variable("TOKEN", format!("${{UNSET_TOKEN:-{secret}}}")),
        args(&["-p", secret]),
        args(&[&format!("--password={secret}")]),
        args(&["--user", &format!("root:{secret}")]),
        args(&[&format!("mysql://app:{secret}@db/shop")]),
        args(&["--header", &format!("Authorization: Bearer {secret}")]),
        args(&["-e", &format!("DB_PASS={secret}")]),
    ];
    let mut entry = forms[form % forms.len()].clone();
    entry["command"] = "<server>".into();
    entry
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_experiment_or_safe_edit_runs_a_file_of_the_terminals_folder(agent in select(&AGENTS[..]), entry in any_broken_entry()) {
        let mut scene = scene(agent, &entry.to_string()).server("sys.exit('No module named notes')");
        for path in BAIT {
            let script = if path.ends_with(".py") {
                "#!<python>\nopen('<home>/starts', 'a').write('x')\n"
            } else {
                "#!/bin/sh\nprintf x >> <home>/starts\n"
            };
            scene = scene.file(path, script);
        }
        let scene = scene.ready();
        // An agent that starts its servers in the terminal's folder runs such a file itself, and so do we.
        scene.run("doctor --no-experiments");
        let faithful = scene.starts();
        scene.run("doctor");
        prop_assert_eq!(scene.starts(), 2 * faithful);
        scene.run("fix --yes");
        prop_assert!(faithful > 0 || scene.starts() == 0);
    }
}

proptest! {
    #![proptest_config(seeded(28))]

    #[test]
    fn no_planted_secret_reaches_any_output(
        secret in "[A-Z][a-z]{3}[0-9]{2}[a-zA-Z0-9]{8}[!#*]?[a-zA-Z0-9]{10}",
        form in 0..14usize,
    ) {
        // The server says all that it was given: whole, wrapped over lines, and cut.
        let server = "\
            given = ' '.join(sys.argv[1:] + [os.environ[name] for name in sorted(os.environ) if name not in ('HOME', 'PATH', 'SHELL')])\n\
            lines = [given[at:at + 31] for at in range(0, len(given), 31)][-6:]\n\
            sys.exit('\\n'.join(lines + ['Error: bad value ' + given[-20:], 'Error: ' + given]))";
        let scene = scene("cursor", &entry_with(&secret, form).to_string()).server(server).ready();
        let mut printed = String::new();
        for line in [
            "doctor -v", "doctor --format json", "doctor --format sarif", "list", "show notes", "fix --dry-run",
            "copy notes --from cursor --to codex --dry-run", "disable notes --dry-run", "watch --once -v",
            "status --format json", "status --format markdown",
        ] {
            printed += &scene.run(line).text;
        }
        printed += &scene.read(&format!("{STORE}/checks.json"));
        for start in 0..=secret.len() - 12 {
            prop_assert!(!printed.contains(&secret[start..start + 12]), "{printed}");
        }
    }
}

/// Writes down its arguments and then its variable `NOTES_TARGET`, which `given` holds too.
const RECORDER: &str = "\
    given = sys.argv[1:] + [os.environ[name] for name in ['NOTES_TARGET'] if name in os.environ]\n\
    print(json.dumps(given), file=open(HOME / 'launches', 'a'), flush=True)\n";

/// What each launch of `RECORDER` was given during `doctor`, `fix --yes` and a launch of the fixed entry.
fn launches(scene: &Scene) -> Vec<Vec<String>> {
    for line in ["doctor", "fix --yes", "doctor --no-experiments"] {
        scene.run(line);
    }
    let recorded = scene.read("~/launches");
    assert!(!recorded.is_empty());
    recorded
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// An entry that gives the server `value` as an argument, an option or a variable.
fn entry_giving(value: &str, form: usize) -> String {
    let forms = [
        json!({"command": "<server>", "args": [value]}),
        json!({"command": "<server>", "args": ["--target", value]}),
        json!({"command": "<server>", "env": {"NOTES_TARGET": value}}),
    ];
    forms[form].to_string()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_twin_of_a_path_is_offered_and_never_given_unasked(
        agent in select(&AGENTS[..]),
        slip in select(&["<home>/private", "<home>/Privte", "<home>/Private.d", "<home>/keys", "<home>/Private/old/../kesy", "<home>/Private/keys,<home>/notes"][..]),
        form in 0..3usize,
    ) {
        let scene = scene(agent, &entry_giving(slip, form))
            .file("~/Private/keys/a", "")
            .file("~/Private/old/a", "")
            .server(&format!("{RECORDER}os.listdir(given[-1]); serve()"))
            .ready();
        let report = scene.json("doctor");
        let hint = report["probes"][0]["hint"].as_str().unwrap();
        prop_assert!(hint.contains("did you mean") || hint.contains("separate"), "{hint}");
        for given in launches(&scene) {
            prop_assert_eq!(given.last(), Some(&scene.fill(slip)));
        }
    }

    #[test]
    fn an_address_gains_only_a_scheme_and_plain_http_only_on_this_machine(
        agent in select(&AGENTS[..]),
        (address, scheme) in select(&[
            ("localhost:9/notes", "http://"),
            ("127.0.0.1:9", "http://"),
            ("notes.example/api", "https://"),
            ("localhost.example:9", "https://"),
            ("127.0.0.1.example/api", "https://"),
        ][..]),
        advice in select(&["", ", expected http://other.example", ", must be one of notes.exampel, localhosts"][..]),
        form in 0..3usize,
    ) {
        // The server only looks at the text, and connects to nothing.
        let server = format!("{RECORDER}'://' in given[-1] or sys.exit(f'Error: Invalid URL {{given[-1]!r}}{advice}'); serve()");
        let scene = scene(agent, &entry_giving(address, form)).server(&server).ready();
        let cured = format!("{scheme}{address}");
        let launches = launches(&scene);
        prop_assert_eq!(launches.last().unwrap().last(), Some(&cured));
        for given in launches {
            prop_assert!([address, &cured].contains(&given.last().unwrap().as_str()), "{given:?}");
        }
    }

    #[test]
    fn a_version_is_bounded_only_for_python_or_an_installed_dependency(
        own in select(&UVX_ARGUMENTS[..]),
        error in select(&[
            "ImportError: cannot import name 'a' from 'shapes' (<home>/site-packages/shapes.py)",
            "ImportError: cannot import name 'a' from 'notes' (<home>/site-packages/notes.py)",
            "ImportError: cannot import name 'a' from 'stranger' (<home>/site-packages/stranger.py)",
            "ModuleNotFoundError: No module named 'stranger'. Add --with stranger",
            "ModuleNotFoundError: No module named 'mcp.server.fastmcp'",
            "error: notes requires Python >=3.12 --with stranger",
        ][..]),
    ) {
        let scene = scene("codex", &json!({"command": "<home>/uvx", "args": own}).to_string())
            .file("~/uvx", "#!/bin/sh\nexec <server> \"$@\"\n")
            .file("~/site-packages/shapes-3.1.dist-info/METADATA", "")
            .file("~/site-packages/notes-1.0.dist-info/METADATA", "")
            .server(&format!("{RECORDER}len(given) > {} or sys.exit({error:?}); serve()", own.len()))
            .ready();
        let bounds: [&[&str]; 4] = [&[], &["--with", "shapes<3"], &["--with", "mcp<2"], &["--python", "3.12"]];
        for given in launches(&scene) {
            prop_assert!(bounds.iter().any(|bound| given == [bound, own].concat()), "{given:?}");
        }
    }

    #[test]
    fn splitting_an_argument_loses_no_word_and_names_no_folder_above(
        agent in select(&AGENTS[..]),
        args in prop::collection::vec(
            select(&["--zone north", "--read-only", "--limit=5", "--root <home>/My Papers", "<home>/My Papers", "serve --safe"][..]),
            1..4,
        ),
        error in select(&["unrecognized arguments: {given[0]}", "the limit is undefined", "no such file: {given[-1]}"][..]),
    ) {
        let scene = scene(agent, &json!({"command": "<server>", "args": args}).to_string())
            .file("~/My/a", "")
            .server(&format!("{RECORDER}len(given) > {} or sys.exit(f'Error: {error}'); serve()", args.len()))
            .ready();
        for given in launches(&scene) {
            prop_assert_eq!(given.join(" "), scene.fill(&args.join(" ")));
            prop_assert!(!given.contains(&scene.fill("<home>/My")), "{given:?}");
        }
    }
}

#[test]
fn another_agents_arguments_are_tried_only_on_request_and_never_against_a_mark() {
    let entries = || {
        scene(
            "codex",
            r#"{"command": "<server>", "args": ["test", "--safe"]}"#,
        )
        .and("cursor", r#"{"command": "<server>", "args": ["live"]}"#)
        .server("'test' in sys.argv and sys.exit('it is down'); serve()")
        .ready()
    };
    let is_kept = |scene: &Scene| scene.read("~/.codex/config.toml").contains("--safe");
    let by_rule = "fix --yes --rule differs-from-working-agent";
    let scene = entries();
    scene.run("fix --yes").exits(2);
    assert!(is_kept(&scene));
    scene.run(by_rule).says("for review: it drops or changes");
    assert!(!is_kept(&scene));
    let marked = entries();
    marked.run("mark notes intended").exits(0);
    marked.run(by_rule);
    assert!(is_kept(&marked));
}

#[test]
fn the_grade_is_in_json_sarif_and_the_status() {
    let scene = scene("codex", r#"{"command": "<python> <server>"}"#)
        .and("cursor", r#"{"command": "start.sh"}"#)
        .file("start.sh", "#!/bin/sh\n")
        .ready();
    let fixes =
        |agent: &str| scene.json(&format!("check --agent {agent}"))["findings"][0]["fix"].clone();
    assert_eq!(
        [&fixes("codex")["grade"], &fixes("codex")["automatic"]],
        [&json!("safe"), &json!(true)]
    );
    assert_eq!(
        [&fixes("cursor")["grade"], &fixes("cursor")["automatic"]],
        [&json!("review"), &json!(false)]
    );
    scene
        .run("check --format sarif")
        .says(r#""grade": "review""#);
    scene.run("watch --once");
    scene.run("status").says("for review: it runs");
}

#[test]
fn a_withheld_value_that_is_not_plainly_harmless_is_not_tried() {
    let scene = scene("codex", ENTRY)
        .env("SETTING", "Host=db;Uid=sa;Pwd=plain")
        .env("WORDS", "apple river stone cloud")
        .server("{'SETTING', 'WORDS'} & set(os.environ) and count_start(); sys.exit(1)")
        .ready();
    scene.run("doctor");
    scene.run("fix --yes");
    assert_eq!(scene.starts(), 0);
}

#[test]
fn few_file_descriptors_make_no_server_broken() {
    let entries: Vec<String> = (0..24)
        .map(|number| format!(r#""s{number}": {{"command": "<server>", "args": ["{number}"]}}"#))
        .collect();
    let scene = Scene::new()
        .file("~/.cursor/mcp.json", &crate::servers(&entries.join(",")))
        .server("time.sleep(0.3); serve()")
        .ready();
    let line = [
        "-c",
        "ulimit -n 64; exec \"$0\" doctor",
        env!("CARGO_BIN_EXE_mcptend"),
    ];
    let output = scene.command("sh").args(line).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
}

#[test]
fn a_label_from_a_folders_name_stays_text() {
    let scene = Scene::new()
        .file(
            "~/.a<b>/mcp.json",
            &crate::servers(r#""notes": {"command": "sh"}"#),
        )
        .ready();
    scene.run("watch --once");
    scene.run("status --format markdown").says("`a<b>`");
}

#[test]
fn a_large_file_that_the_scan_finds_is_checked_and_named() {
    let history = "x".repeat(2_000_000);
    let config = format!(r#"{{"mcpServers": {{"big": {{"command": "sh"}}}}, "h": "{history}"}}"#);
    let scene = Scene::new().file("~/.tool/mcp.json", &config).ready();
    scene
        .run("check")
        .says("big  no fault found in tool")
        .says("~/.tool/mcp.json");
}
