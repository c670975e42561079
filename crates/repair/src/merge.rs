//! Carries one change of a file over to a version that someone else has changed too.

use mcptend_config::{Document, Edit, Keys};
use serde_json::Value as Json;
use similar::{DiffTag, TextDiff};

/// Makes the change from `base` to `ours` in `theirs`. `None` if both changed the same thing.
pub(crate) fn merge(base: &Document, ours: &Document, theirs: &Document) -> Option<Document> {
    if theirs.text == base.text {
        return Some(theirs.with_text(ours.text.to_string()));
    }
    let by_lines =
        merge_lines(&base.text, &ours.text, &theirs.text).map(|text| theirs.with_text(text));
    let data = |file: &Document| file.root().map(|root| root.to_json());
    let Some(((base, ours), current)) = data(base).zip(data(ours)).zip(data(theirs)) else {
        return by_lines.filter(|_| theirs.root().is_some());
    };
    // Lines keep the layout best, but only the data can tell whether they fit together.
    let mut edits = Vec::new();
    differences(
        &Keys::default(),
        Some(&base),
        Some(&ours),
        Some(&current),
        &mut edits,
    )?;
    let by_data = theirs.edited(&edits).ok()?;
    Some(
        by_lines
            .filter(|merged| data(merged) == data(&by_data))
            .unwrap_or(by_data),
    )
}

fn merge_lines(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let lines: Vec<&str> = base.split_inclusive('\n').collect();
    let mut changes = Vec::new();
    for changed in [ours, theirs] {
        let new: Vec<&str> = changed.split_inclusive('\n').collect();
        let diff = TextDiff::configure()
            .timeout(std::time::Duration::from_secs(2))
            .diff_slices(&lines, &new);
        changes.extend(
            diff.ops()
                .iter()
                .filter(|change| change.tag() != DiffTag::Equal)
                .map(|change| (change.old_range(), new[change.new_range()].concat())),
        );
    }
    changes.sort_by_key(|(old, _)| (old.start, old.end));
    let (mut merged, mut copied_to) = (String::new(), 0);
    for (old, new) in changes {
        merged = merged + &lines.get(copied_to..old.start)?.concat() + &new;
        copied_to = old.end;
    }
    Some(merged + &lines[copied_to..].concat())
}

fn differences(
    keys: &Keys,
    base: Option<&Json>,
    ours: Option<&Json>,
    theirs: Option<&Json>,
    edits: &mut Vec<Edit>,
) -> Option<()> {
    match (base, ours, theirs) {
        _ if base == ours || ours == theirs => {}
        (Some(Json::Object(base)), Some(Json::Object(ours)), Some(Json::Object(theirs))) => {
            for key in base
                .keys()
                .chain(ours.keys().filter(|key| !base.contains_key(*key)))
            {
                differences(
                    &keys.and(key.as_str()),
                    base.get(key),
                    ours.get(key),
                    theirs.get(key),
                    edits,
                )?;
            }
        }
        _ if base != theirs => return None,
        _ => edits.push(ours.map_or_else(
            || Edit::Remove(keys.clone()),
            |value| Edit::Set(keys.clone(), value.clone()),
        )),
    }
    Some(())
}

#[test]
fn their_change_survives_ours_even_in_a_rewritten_file() {
    let file =
        |text: &str| Document::parse("file".as_ref(), mcptend_config::Format::Json, text.into());
    let merged = |theirs| {
        merge(
            &file("{\n\"a\": 1,\n\"b\": 1\n}"),
            &file("{\n\"a\": 2, // ours\n\"b\": 1\n}"),
            &file(theirs),
        )
        .map(|merged| merged.text.to_string())
    };
    assert_eq!(
        merged("{\n\"a\": 1,\n\"b\": 3\n}").unwrap(),
        "{\n\"a\": 2, // ours\n\"b\": 3\n}"
    );
    assert_eq!(
        merged(r#"{"c":4,"b":1,"a":1}"#).unwrap(),
        r#"{"c":4,"b":1,"a":2}"#
    );
    assert_eq!(merged(r#"{"a":5,"b":1}"#), None);
    assert_eq!(merged("{\n\"a\": 1,\n"), None);
}
