//! Forgives the ways in which models stray from a schema: null or `""` for what they mean to leave
//! out, words in any case, and `5.0` for `5`.

use serde_json::{Map, Number, Value};

/// The arguments whose value is one of a fixed set of words.
const WORD_ARGUMENTS: [&str; 5] = ["do", "action", "direction", "button", "format"];

/// Takes the arguments of a call, or one step of a batch.
pub fn normalize(arguments: &mut Map<String, Value>) {
    arguments.retain(|name, value| !means_absent(name, value));
    for (name, value) in arguments.iter_mut() {
        match value {
            Value::String(word) if WORD_ARGUMENTS.contains(&name.as_str()) => {
                word.make_ascii_lowercase();
            }
            Value::Array(steps) if name == "steps" => {
                for step in steps.iter_mut().filter_map(Value::as_object_mut) {
                    normalize(step);
                }
            }
            Value::Number(number) => make_integer_if_whole(number),
            _ => {}
        }
    }
    // Unlike the `scroll` tool, a step that scrolls may leave out its direction.
    if arguments.get("do").is_some_and(|kind| kind == "scroll") {
        arguments.entry("direction").or_insert("down".into());
    }
}

/// An empty `text` is meant: it clears a field.
fn means_absent(name: &str, value: &Value) -> bool {
    value.is_null() || (value == "" && name != "text")
}

/// A number beyond the range of `i64` becomes the nearest one within it.
fn make_integer_if_whole(number: &mut Number) {
    if !number.is_i64()
        && let Some(float) = number.as_f64()
        && float.fract() == 0.0
    {
        *number = Number::from(float as i64);
    }
}
