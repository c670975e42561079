//! Carries one change of a file over to a version that someone else has changed too.

use std::ops::Range;
use std::time::Duration;

use mcptend_config::{Document, Edit, Keys};
use serde_json::Value as Json;
use similar::{DiffTag, TextDiff};

/// After this, the search for the smallest diff settles for a larger one.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

/// Makes the change from `base` to `ours` in `theirs`. `None` if both changed the same thing.
pub(crate) fn merge(base: &Document, ours: &Document, theirs: &Document) -> Option<Document> {
    if theirs.text == base.text {
        return Some(theirs.with_text(ours.text.to_string()));
    }
    let merged_text = merge_lines(&base.text, &ours.text, &theirs.text);
    let by_lines = merged_text.map(|text| theirs.with_text(text));

    let their_data = data(theirs)?;
    let (Some(base_data), Some(our_data)) = (data(base), data(ours)) else {
        return by_lines;
    };
    let mut edits = Vec::new();
    collect_edits(
        &Keys::default(),
        Some(&base_data),
        Some(&our_data),
        Some(&their_data),
        &mut edits,
    )?;
    let by_data = theirs.edited(&edits).ok()?;

    // Lines keep the layout best, but only the data can tell whether they fit together.
    match by_lines {
        Some(merged) if data(&merged) == data(&by_data) => Some(merged),
        _ => Some(by_data),
    }
}

/// `None` for a file that does not parse.
fn data(file: &Document) -> Option<Json> {
    file.root().map(|root| root.to_json())
}

/// A run of the base's lines, and the text that takes its place.
struct Hunk {
    lines: Range<usize>,
    text: String,
}

/// `None` if the two sides changed lines that overlap.
fn merge_lines(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let lines: Vec<&str> = base.split_inclusive('\n').collect();
    let mut all_hunks = hunks(&lines, ours);
    all_hunks.extend(hunks(&lines, theirs));
    all_hunks.sort_by_key(|hunk| (hunk.lines.start, hunk.lines.end));

    let mut merged = String::new();
    let mut copied_to = 0;
    for hunk in all_hunks {
        // The range runs backwards if this hunk starts inside the last.
        let unchanged = lines.get(copied_to..hunk.lines.start)?;
        merged.push_str(&unchanged.concat());
        merged.push_str(&hunk.text);
        copied_to = hunk.lines.end;
    }
    merged.push_str(&lines[copied_to..].concat());
    Some(merged)
}

fn hunks(base: &[&str], changed: &str) -> Vec<Hunk> {
    let changed: Vec<&str> = changed.split_inclusive('\n').collect();
    let diff = TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_slices(base, &changed);
    diff.ops()
        .iter()
        .filter(|operation| operation.tag() != DiffTag::Equal)
        .map(|operation| Hunk {
            lines: operation.old_range(),
            text: changed[operation.new_range()].concat(),
        })
        .collect()
}

/// Collects the edits that make our change to the value at `keys` in their version. A version in which that value is
/// absent is `None`. It returns `None` if both sides changed the same value in different ways.
fn collect_edits(
    keys: &Keys,
    base: Option<&Json>,
    ours: Option<&Json>,
    theirs: Option<&Json>,
    edits: &mut Vec<Edit>,
) -> Option<()> {
    if ours == base || ours == theirs {
        return Some(());
    }
    if let Some(Json::Object(base)) = base
        && let Some(Json::Object(ours)) = ours
        && let Some(Json::Object(theirs)) = theirs
    {
        let added = ours.keys().filter(|key| !base.contains_key(*key));
        for key in base.keys().chain(added) {
            let inner = keys.and(key.as_str());
            collect_edits(&inner, base.get(key), ours.get(key), theirs.get(key), edits)?;
        }
        return Some(());
    }
    if let Some(Json::Array(base)) = base
        && let Some(Json::Array(ours)) = ours
        && let Some(Json::Array(theirs)) = theirs
        && let Some(listed) = names(base)
        && names(ours).as_ref() == Some(&listed)
        && names(theirs) == Some(listed)
    {
        for index in 0..base.len() {
            let inner = keys.and(index);
            collect_edits(
                &inner,
                base.get(index),
                ours.get(index),
                theirs.get(index),
                edits,
            )?;
        }
        return Some(());
    }
    if theirs != base {
        return None;
    }
    edits.push(match ours {
        Some(value) => Edit::Set(keys.clone(), value.clone()),
        None => Edit::Remove(keys.clone()),
    });
    Some(())
}

/// The names in a list of servers. `None` for any other list, whose items may depend on one another.
fn names(list: &[Json]) -> Option<Vec<&Json>> {
    list.iter().map(|item| item.get("name")).collect()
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
