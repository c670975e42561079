//! `call` and `show --tool`.

use mcptend_testkit::{Scene, scene};

use crate::{ENTRY, Mcptend};

const TOKEN: &str = "tok-91c4e7a05b2d8f36";

/// `greet` uses its argument and a variable, `crash` dies, `stall` never answers, and `wipe` leaves a mark.
const SERVER: &str = r#"
tools = [tool('greet', who={'type': 'string'}), tool('crash'), tool('stall'), tool('wipe') | {'annotations': {'destructiveHint': True}}]
brain = Brain(tools=tools)
for request in map(json.loads, sys.stdin):
    if request.get('method') != 'tools/call':
        if reply := brain.reply(request):
            print(json.dumps(reply), flush=True)
        continue
    name, who = request['params']['name'], request['params']['arguments'].get('who')
    if name == 'crash':
        sys.exit('Error: the index is corrupt')
    if name == 'wipe':
        count_start()
    if name != 'stall':
        text = f"hello {who}\n\x1b[2J{os.environ.get('NOTES_TOKEN')}"
        send(id=request['id'], result={'content': [{'type': 'text', 'text': text}], 'structuredContent': {'password': 'Tr0ub4dor3x'}, 'isError': name == 'greet' and not who})
"#;

fn with_tools() -> Scene {
    let entry = format!(r#"{{"command": "<server>", "env": {{"NOTES_TOKEN": "{TOKEN}"}}}}"#);
    scene("cursor", &entry)
        .and("codex", ENTRY)
        .server(SERVER)
        .ready()
}

#[test]
fn the_result_is_masked_and_comes_from_the_agents_own_launch() {
    let scene = with_tools();
    let call = r#"call notes greet {"who":"Ada"}"#;
    scene
        .run(&format!("{call} --agent cursor"))
        .exits(0)
        .says("hello Ada\n")
        .says("••••")
        .omits(TOKEN)
        .omits("\x1b");
    scene.run(&format!("{call} --agent codex")).says("None");
    let json = scene.json(&format!("{call} --agent cursor"));
    assert_eq!(json["ok"], true);
    assert!(!json.to_string().contains(TOKEN));
    assert_eq!(json["result"]["structuredContent"]["password"], "••••");
}

#[test]
fn a_failed_call_exits_with_2_and_says_why() {
    let scene = with_tools();
    scene
        .run("call notes greet")
        .exits(2)
        .says("reports an error");
    scene
        .run("call notes crash")
        .exits(2)
        .says("died in the call")
        .says("the index is corrupt");
    scene
        .run("call notes stall --timeout 3")
        .exits(2)
        .says("no answer in 3 s");
    mcptend_testkit::scene("cursor", r#"{"command": "/gone"}"#)
        .ready()
        .run("call notes greet")
        .exits(2)
        .says("/gone");
}

#[test]
fn a_wrong_call_is_refused() {
    let scene = with_tools();
    scene.run("call notes gret").exits(64).says("greet");
    scene
        .run("call notes greet [1]")
        .exits(64)
        .says("JSON object");
}

#[test]
fn a_destructive_tool_needs_a_yes_and_is_called_once() {
    let scene = with_tools();
    scene.run("call notes wipe").exits(1).says("destructive");
    assert_eq!(scene.starts(), 0);
    scene.run("call notes wipe --yes").exits(0);
    assert_eq!(scene.starts(), 1);
}

#[test]
fn show_prints_one_tools_schema() {
    let definition = with_tools().json("show notes --tool greet");
    assert_eq!(
        definition["inputSchema"]["properties"]["who"]["type"],
        "string"
    );
}
