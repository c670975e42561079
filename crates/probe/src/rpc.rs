//! The parts of a JSON-RPC message that the session and the transports both read.

use mcptend_process::excerpt;
use serde_json::Value;
use tracing::debug;

use crate::observation::RpcError;

/// The key in a request's `_meta` that names the protocol revision.
pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

/// Whether a JSON value is meant as a message, rather than being a log line that happens to be JSON.
pub(crate) fn is_message(value: &Value) -> bool {
    let has = |key| value.get(key).is_some();
    let is_call = has("jsonrpc") && has("method");
    let is_reply = (has("jsonrpc") || has("id")) && (has("result") || has("error"));
    is_call || is_reply
}

/// Reads the `error` of a reply, whatever shape it has.
pub(crate) fn rpc_error(error: &Value) -> RpcError {
    let message = match error["message"].as_str() {
        Some(message) => excerpt(message.as_bytes()),
        None => excerpt(error.to_string().as_bytes()),
    };
    let data = match &error["data"] {
        Value::Null => String::new(),
        Value::String(text) => excerpt(text.as_bytes()),
        other => excerpt(other.to_string().as_bytes()),
    };
    RpcError {
        data: (!data.is_empty()).then_some(data),
        code: error["code"].as_i64().unwrap_or(0),
        message,
        supported: strings(&error["data"]["supported"]),
    }
}

/// The strings in a list. Any other value holds none.
pub(crate) fn strings(list: &Value) -> Vec<String> {
    let Some(items) = list.as_array() else {
        return Vec::new();
    };
    items
        .iter()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect()
}

pub(crate) fn log_sent(message: &Value) {
    debug!("sent {}", describe(message));
}

pub(crate) fn log_received(message: &Value) {
    debug!("received {}", describe(message));
}

/// A message's kind, method, id and size as compact JSON. Its body may hold secrets, and is left out.
fn describe(message: &Value) -> String {
    let id = excerpt(message["id"].to_string().as_bytes());
    let kind = if let Some(method) = message["method"].as_str() {
        let method = excerpt(method.as_bytes());
        if message["id"].is_null() {
            format!("notification {method}")
        } else {
            format!("request {id} {method}")
        }
    } else if message["error"].is_null() {
        format!("reply to {id}")
    } else {
        let code = rpc_error(&message["error"]).code;
        format!("error {code} in reply to {id}")
    };
    format!("{kind} ({} bytes)", message.to_string().len())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_message_is_described_without_its_body() {
        for (message, expected) in [
            (
                json!({"id": 1, "method": "ping", "params": "body"}),
                "request 1 ping (40 bytes)",
            ),
            (json!({"method": "note"}), "notification note (17 bytes)"),
            (json!({"id": 1, "result": "body"}), "reply to 1 (24 bytes)"),
            (
                json!({"id": 1, "error": {"code": -1, "message": "body"}}),
                "error -1 in reply to 1 (45 bytes)",
            ),
        ] {
            assert_eq!(describe(&message), expected);
        }
    }
}
