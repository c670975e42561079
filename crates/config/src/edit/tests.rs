use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

fn keys(path: &str) -> Keys {
    path.split('/')
        .map(|key| key.parse::<usize>().map_or(Key::from(key), Key::from))
        .collect()
}

fn edited(format: Format, text: &str, edits: &[Edit]) -> String {
    Document::parse("file".as_ref(), format, text.into())
        .edited(edits)
        .unwrap()
        .text
        .to_string()
}

#[test]
fn json_keeps_its_layout() {
    let text = "{\r\n\t\"a\": {\r\n\t\t\"x\": 1 // why\r\n\t},\r\n\t\"b\": [\"p\", \"q\"]\r\n}\r\n";
    assert_eq!(
        edited(
            Format::Json,
            text,
            &[
                Edit::set(keys("a/env/K"), "v"),
                Edit::Insert(keys("b"), 1, vec![json!("n")]),
                Edit::Remove(keys("b/2"))
            ]
        ),
        "{\r\n\t\"a\": {\r\n\t\t\"x\": 1, // why\r\n\t\t\"env\": {\r\n\t\t\t\"K\": \"v\"\r\n\t\t}\r\n\t},\r\n\t\"b\": [\"p\", \"n\"]\r\n}\r\n"
    );
    assert_eq!(
        edited(Format::Json, "", &[Edit::set(keys("a/b"), 1)]),
        "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n"
    );
}

#[test]
fn toml_keys_go_into_their_own_section() {
    let text = "[s.a] # mine\ncommand = 'x'\n\n[s.a.env]\nK = 'v'\n\n[other]\n";
    assert_eq!(
        edited(
            Format::Toml,
            text,
            &[
                Edit::set(keys("s/a/env_vars"), json!(["R"])),
                Edit::set(keys("s/b"), json!({"url": "u"})),
                Edit::Rename(keys("s"), "t".into())
            ]
        ),
        "[t.a] # mine\ncommand = 'x'\nenv_vars = [\"R\"]\n\n[t.a.env]\nK = 'v'\n\n[t.b]\nurl = \"u\"\n\n[other]\n"
    );
}

#[test]
fn yaml_stays_in_block_style() {
    let text = "s:\n- name: a # first\n  args:\n    - x\ne:\n";
    assert_eq!(
        edited(
            Format::Yaml,
            text,
            &[
                Edit::Insert(keys("s/0/args"), 1, vec![json!("y")]),
                Edit::Insert(keys("s"), 1, vec![json!({"name": "b", "on": true})]),
                Edit::set(keys("e/K"), "v")
            ]
        ),
        "s:\n- name: a # first\n  args:\n    - x\n    - \"y\"\n- name: \"b\"\n  \"on\": true\ne:\n  K: \"v\"\n"
    );
}

#[test]
fn an_edit_that_would_reach_through_an_anchor_is_refused() {
    let document = Document::parse(
        "file".as_ref(),
        Format::Yaml,
        "a: &shared\n  k: 1\nb: *shared\n".into(),
    );
    assert!(document.edited(&[Edit::set(keys("a/k"), 2)]).is_err());
}

/// The ways in which people write one server, `NAME` and `NOTE` being filled in.
fn layouts(format: Format) -> &'static [&'static str] {
    match format {
        Format::Toml => &[
            "# NOTE\n[s.NAME]\ncommand = 'x' # NOTE\nargs = ['a', \"b\"]\nenv = { K = 'v', L = 'w' }\n",
            "[s.NAME] # NOTE\n  command = \"x\"\n  args = [\n    'a', # NOTE\n    'b',\n  ]\n\n[s.NAME.env]\nK = 'v'\nL = '''\nw'''\n",
            "[s.NAME]\nenv.K = 'v'\ncommand = 'x'\nargs = ['a','b']\nenv.L = 'w' # NOTE\n",
        ],
        Format::Yaml => &[
            "  # NOTE\n  NAME:\n    command: x # NOTE\n    args: [a, 'b']\n    env: {K: v, L: w}\n",
            "  NAME:\n      args:\n      - a # NOTE\n      - b\n      env:\n        K: v\n        L: \"w\"\n      command: >-\n        x\n\n",
            "  NAME: {command: x, args: [a, b], env: {K: v, L: w}} # NOTE\n",
        ],
        _ => &[
            "\"NAME\":{\"command\":\"x\",\"args\":[\"a\",\"b\"],\"env\":{\"K\":\"v\",\"L\":\"w\"}},",
            "\n  // NOTE\n  \"NAME\": {\n    \"command\": \"x\", // NOTE\n    \"args\": [\n      \"a\",\n      \"b\" // NOTE\n    ],\n    \"env\": {\n      \"K\": \"v\",\n      \"L\": \"w\", // NOTE\n    }\n  },",
            "\n\t\"NAME\" : { \"command\" : \"x\" /* NOTE */ , \"args\" : [ \"a\" , \"b\" ]\n\t, \"env\" : { \"K\" : \"v\" , \"L\" : \"w\" } },",
        ],
    }
}

fn any_edit() -> impl Strategy<Value = Edit> {
    let text = || "[a-z\"'\\\\#:,é\u{7f}\n ]{0,6}".prop_map(Json::from);
    let field = |field: &str| keys(&format!("s/target/{field}"));
    prop_oneof![
        (
            prop::sample::select(
                ["command", "cwd", "env/K", "env/N", "headers/A b", "args/1"].as_slice()
            ),
            text()
        )
            .prop_map(move |(key, value)| Edit::Set(field(key), value)),
        (0..=2usize, prop::collection::vec(text(), 1..3))
            .prop_map(move |(index, values)| Edit::Insert(field("args"), index, values)),
        prop::sample::select(
            [
                "command", "args", "args/0", "args/1", "env", "env/K", "env/L"
            ]
            .as_slice()
        )
        .prop_map(move |key| Edit::Remove(field(key))),
        Just(Edit::Rename(field("env"), "environment".into())),
        Just(Edit::Remove(keys("s/target"))),
        (
            prop::sample::select(["s/target", "s/new"].as_slice()),
            text()
        )
            .prop_map(|(path, value)| Edit::Set(
                keys(path),
                json!({"url": value, "headers": {"A": "b"}})
            )),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn edits_change_only_their_own_bytes(
        format in prop::sample::select([Format::Json, Format::Toml, Format::Yaml].as_slice()),
        styles in [0..3usize, 0..3usize, 0..3usize],
        (is_crlf, has_mark) in any::<(bool, bool)>(),
        edits in prop::collection::vec(any_edit(), 1..3),
    ) {
        let saved = |text: String| if is_crlf { text.replace('\n', "\r\n") } else { text };
        let server = |index: usize, name| saved(layouts(format)[styles[index]].replace("NAME", name).replace("NOTE", &format!("{name}-note")));
        let (before, target, after) = (server(0, "first"), server(1, "target"), server(2, "last"));
        let (head, tail) = match format {
            Format::Toml => ("# top\nmodel = 'm'\n", "[end]\nx = 1"),
            Format::Yaml => ("# top\ns:\n", "end: 1"),
            _ => ("// top\n{\"s\": {", "}, \"end\": 1}"),
        };
        let head = saved(format!("{}{head}", if has_mark { "\u{feff}" } else { "" }));
        let document = Document::parse("file".as_ref(), format, format!("{head}{before}{target}{after}{}", saved(tail.into())));
        let mut data = document.root().unwrap().to_json();
        prop_assume!(edits.iter().all(|edit| edit.change(&mut data).is_some()));

        let edited = document.edited(&edits);
        prop_assert!(edited.is_ok(), "{}\n{:?}", document.text, document.patch(&edits).map(|patch| patch.apply(&document.text)));
        let text = edited.unwrap().text;
        prop_assert!(text.starts_with(&(head + before.trim_end())) && text.contains(after.trim().trim_end_matches(',')), "{text}");
        prop_assert!(!is_crlf || !text.replace("\r\n", "").contains('\n'), "{text:?}");
        let drops_a_collection = |edit: &Edit| matches!(edit, Edit::Remove(keys) | Edit::Set(keys, _) if ["target", "env", "args"].contains(&keys.name()) && matches!(keys.0.last(), Some(Key::Name(_))));
        if !edits.iter().any(drops_a_collection) {
            prop_assert_eq!(text.matches("target-note").count(), target.matches("target-note").count(), "{}", text);
        }
    }
}
