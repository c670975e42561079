//! A log line that is a JSON object, as pino, winston, zap, slog, structlog and Serilog write them.

use mcptend_redact::is_secret_name;
use serde_json::{Map, Value as Json};

use super::wording::Level;

const LEVEL_KEYS: [&str; 6] = ["level", "severity", "levelname", "lvl", "loglevel", "@l"];
const MESSAGE_KEYS: [&str; 5] = ["msg", "message", "event", "@m", "@mt"];
/// Fields that say when and where a line was logged.
const BOOKKEEPING: [&str; 22] = [
    "time",
    "timestamp",
    "ts",
    "asctime",
    "@t",
    "@timestamp",
    "pid",
    "hostname",
    "name",
    "logger",
    "service",
    "caller",
    "target",
    "module",
    "source",
    "v",
    "version",
    "stacktrace",
    "errno",
    "syscall",
    "lineno",
    "thread",
];
/// Fields that hold a stack trace, of which only the unindented lines tell anything.
const TRACE_KEYS: [&str; 5] = ["stack", "exception", "exc_info", "traceback", "@x"];

/// The line's level, and its message followed by its other fields. `None` if it is no JSON object.
pub(super) fn parse(line: &str) -> Option<(Option<Level>, String)> {
    let fields: Map<String, Json> = serde_json::from_str(line).ok()?;
    let mut level = None;
    for (key, value) in &fields {
        if is_among(key, &LEVEL_KEYS) {
            level = level_of(value);
        }
    }
    if level.is_none() && fields.get("error").is_some_and(|error| !error.is_null()) {
        level = Some(Level::Error);
    }
    let mut parts = Vec::new();
    collect(&fields, &mut parts);
    Some((level, parts.join("; ")))
}

fn level_of(value: &Json) -> Option<Level> {
    // pino and bunyan count.
    match value.as_u64() {
        Some(50..) => Some(Level::Error),
        Some(40..) => Some(Level::Warning),
        Some(_) => Some(Level::Info),
        None => Level::named(value.as_str()?),
    }
}

/// Adds the message first, then the other fields, and nothing twice.
fn collect(fields: &Map<String, Json>, parts: &mut Vec<String>) {
    for (key, value) in fields {
        if is_among(key, &MESSAGE_KEYS)
            && let Some(message) = value.as_str()
        {
            let message = on_one_line(message);
            add(parts, &message, message.clone());
        }
    }
    for (key, value) in fields {
        if !is_among(key, &LEVEL_KEYS) && !is_among(key, &BOOKKEEPING) {
            collect_field(key, value, parts);
        }
    }
}

fn collect_field(key: &str, value: &Json, parts: &mut Vec<String>) {
    match value {
        Json::Null => {}
        Json::Object(inner) => collect(inner, parts),
        Json::Array(items) if items.iter().any(Json::is_object) => {
            for item in items {
                collect_field(key, item, parts);
            }
        }
        Json::String(trace) if is_among(key, &TRACE_KEYS) => {
            for line in trace.lines() {
                if !line.starts_with([' ', '\t']) && !line.starts_with("Traceback") {
                    let message = line.split_once(": ").map_or(line, |(_, message)| message);
                    add(parts, message, line.into());
                }
            }
        }
        // The quotes stay, since masking takes a bare word after `password:` for part of a sentence.
        Json::String(text) if is_secret_name(key) => add(parts, text, format!("{key}: {value}")),
        Json::String(text) => {
            let text = on_one_line(text);
            add(parts, &text, format!("{key}: {text}"));
        }
        other => add(parts, &other.to_string(), format!("{key}: {other}")),
    }
}

/// Of a list of the places that were searched, the first shows enough.
fn on_one_line(text: &str) -> String {
    let mut lines: Vec<&str> = text.lines().map(str::trim).collect();
    lines.dedup_by(|later, earlier| later.starts_with('→') && earlier.starts_with('→'));
    lines.join(" ")
}

/// Adds `part`, unless its `substance` has been said.
fn add(parts: &mut Vec<String>, substance: &str, part: String) {
    if !substance.is_empty() && !parts.iter().any(|said| said.contains(substance)) {
        parts.push(part);
    }
}

fn is_among(key: &str, keys: &[&str]) -> bool {
    keys.iter().any(|known| known.eq_ignore_ascii_case(key))
}
