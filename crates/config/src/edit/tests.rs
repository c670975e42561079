//! Edits in each format: some by example, and many made up at random.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

use super::Edit;
use crate::syntax::{Document, Format, Key, Keys};

/// Keys joined by `/`, of which a number is an index.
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

fn target_field(path: &str) -> Keys {
    keys(&format!("s/target/{path}"))
}

/// A short text with the characters that need quoting in some format.
fn any_text() -> impl Strategy<Value = Json> {
    "[a-z\"'\\\\#:,é\u{7f}\n ]{0,6}".prop_map(Json::from)
}

fn one_of(paths: &'static [&'static str]) -> impl Strategy<Value = &'static str> {
    prop::sample::select(paths)
}

/// An edit of the server `target`, or one that adds a server.
fn any_edit() -> impl Strategy<Value = Edit> {
    let settable = one_of(&["command", "cwd", "env/K", "env/N", "headers/A b", "args/1"]);
    let set_field =
        (settable, any_text()).prop_map(|(path, value)| Edit::Set(target_field(path), value));

    let insert_args = (0..=2usize, prop::collection::vec(any_text(), 1..3))
        .prop_map(|(index, values)| Edit::Insert(target_field("args"), index, values));

    let removable = one_of(&[
        "command", "args", "args/0", "args/1", "env", "env/K", "env/L",
    ]);
    let remove_field = removable.prop_map(|path| Edit::Remove(target_field(path)));

    let set_server = (one_of(&["s/target", "s/new"]), any_text())
        .prop_map(|(path, url)| Edit::Set(keys(path), json!({"url": url, "headers": {"A": "b"}})));

    prop_oneof![
        set_field,
        insert_args,
        remove_field,
        Just(Edit::Rename(target_field("env"), "environment".into())),
        Just(Edit::Remove(keys("s/target"))),
        set_server,
    ]
}

/// A file with three servers, in its parts.
struct Sample {
    head: String,
    first: String,
    target: String,
    last: String,
    tail: String,
}

impl Sample {
    /// Each of the `styles` picks the layout of one server.
    fn new(format: Format, styles: [usize; 3], is_crlf: bool, has_mark: bool) -> Self {
        let newline = if is_crlf { "\r\n" } else { "\n" };
        let mark = if has_mark { "\u{feff}" } else { "" };
        let server = |style: usize, name: &str| {
            layouts(format)[style]
                .replace("NAME", name)
                .replace("NOTE", &format!("{name}-note"))
                .replace('\n', newline)
        };
        let (head, tail) = match format {
            Format::Toml => ("# top\nmodel = 'm'\n", "[end]\nx = 1"),
            Format::Yaml => ("# top\ns:\n", "end: 1"),
            _ => ("// top\n{\"s\": {", "}, \"end\": 1}"),
        };
        Self {
            head: format!("{mark}{head}").replace('\n', newline),
            first: server(styles[0], "first"),
            target: server(styles[1], "target"),
            last: server(styles[2], "last"),
            tail: tail.replace('\n', newline),
        }
    }

    fn text(&self) -> String {
        let parts = [
            &self.head,
            &self.first,
            &self.target,
            &self.last,
            &self.tail,
        ];
        parts.map(String::as_str).concat()
    }
}

/// Such an edit takes the comments inside the collection with it.
fn drops_a_collection(edit: &Edit) -> bool {
    let (Edit::Remove(keys) | Edit::Set(keys, _)) = edit else {
        return false;
    };
    let last = keys.0.last().and_then(Key::as_name);
    matches!(last, Some("target" | "env" | "args"))
}

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn edits_change_only_their_own_bytes(
        format in prop::sample::select([Format::Json, Format::Toml, Format::Yaml].as_slice()),
        styles in [0..3usize, 0..3usize, 0..3usize],
        (is_crlf, has_mark) in any::<(bool, bool)>(),
        edits in prop::collection::vec(any_edit(), 1..3),
    ) {
        let sample = Sample::new(format, styles, is_crlf, has_mark);
        let document = Document::parse("file".as_ref(), format, sample.text());
        let mut data = document.root().unwrap().to_json();
        prop_assume!(edits.iter().all(|edit| edit.change(&mut data).is_some()));

        let edited = document.edited(&edits);
        let unchecked = || document.patch(&edits).map(|patch| patch.apply(&document.text));
        prop_assert!(edited.is_ok(), "{}\n{:?}", document.text, unchecked());
        let text = edited.unwrap().text;

        let before = format!("{}{}", sample.head, sample.first.trim_end());
        let after = sample.last.trim().trim_end_matches(',');
        prop_assert!(text.starts_with(&before), "{text}");
        prop_assert!(text.contains(after), "{text}");
        if is_crlf {
            prop_assert!(!text.replace("\r\n", "").contains('\n'), "{text:?}");
        }
        if !edits.iter().any(drops_a_collection) {
            let comments = |text: &str| text.matches("target-note").count();
            prop_assert_eq!(comments(&text), comments(&sample.target), "{}", text);
        }
    }
}
