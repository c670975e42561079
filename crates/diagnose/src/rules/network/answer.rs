//! What an HTTP answer says, in the words of its JSON, its web page or its text.

use serde_json::Value as Json;

use crate::output::{Ending, ServerError};
use crate::pattern::pattern;

/// How many lines of a text, or pieces of a page, are quoted.
const QUOTED_PIECES: usize = 4;

/// The end of a message, with what a body says. It is empty if that is nothing.
pub(super) fn quote_body(body: &str) -> String {
    match words_of(body) {
        words if words.is_empty() => words,
        words => format!("; it says: {words}"),
    }
}

pub(super) fn words_of(body: &str) -> String {
    let mut pieces = match serde_json::from_str::<Json>(body) {
        Ok(json) => messages(&json).unwrap_or_else(|| vec![json.to_string()]),
        Err(_) if body.starts_with('<') => page_texts(body),
        Err(_) if pattern!(r"(?m)^Traceback|^\s+at ").is_match(body) => {
            Vec::from_iter(ServerError::find(body, Ending::Stopped).map(|error| error.to_string()))
        }
        Err(_) => body.lines().map(|line| line.trim().to_owned()).collect(),
    };
    pieces.retain(|piece| !piece.is_empty());
    pieces.dedup();
    pieces.truncate(QUOTED_PIECES);
    pieces.join(" - ")
}

/// `None` if it has none of the usual fields.
fn messages(json: &Json) -> Option<Vec<String>> {
    let error = &json["error"];
    let fields = [
        error,
        &error["code"],
        &error["message"],
        &error["data"],
        &json["errors"][0]["message"],
        &json["error_description"],
        &json["code"],
        &json["title"],
        &json["message"],
        &json["detail"],
        &json["reason"],
        &json["hint"],
    ];
    let mut found: Vec<String> = fields
        .into_iter()
        .filter_map(Json::as_str)
        .map(str::to_owned)
        .collect();
    let has_only_a_code = found.len() == 1 && json["code"].is_string();
    if has_only_a_code {
        return None;
    }
    if error["data"].is_object() || error["data"].is_array() {
        found.push(error["data"].to_string());
    }
    (!found.is_empty()).then_some(found)
}

/// The title and the first texts of a web page. The body may be cut off anywhere.
fn page_texts(html: &str) -> Vec<String> {
    let markup = pattern!(r"(?is)<(?:script|style)\b.*?(?:</(?:script|style)>|$)|<[^>]*(?:>|$)");
    let texts = markup.split(html);
    texts
        .map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_body_gives_its_words() {
        assert_eq!(
            words_of(r#"{"error": "bad_scope", "error_description": "needs read"}"#),
            "bad_scope - needs read"
        );
        assert_eq!(
            words_of("<title>Down</title><style>a{}</style><p>Back\n at noon</p><a hre"),
            "Down - Back at noon"
        );
        assert_eq!(
            words_of("Traceback (most recent call last):\n  File \"a\", line 1\nOSError: full"),
            "OSError: full"
        );
        assert_eq!(words_of(""), "");
    }
}
