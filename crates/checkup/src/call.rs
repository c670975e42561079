//! Calls one tool of a server, started as its agent starts it.

use std::time::Duration;

use mcptend_diagnose::{ServerError, tool_name};
use mcptend_launch::Call;
use mcptend_model::Clean;
use mcptend_probe::{Failure, Load, Observation, probe};
use mcptend_redact::{MASK, Masker, could_be_secret, is_secret_name, without_private_keys};
use serde_json::Value as Json;

use crate::case::Case;
use crate::checkup::Checkup;
use crate::names::did_you_mean;
use crate::probing::capped;

pub enum Called {
    Reply(CallReply),
    /// Why no result came.
    Failed(Clean),
}

/// A tool's result, with its secrets masked.
pub struct CallReply {
    pub is_error: bool,
    /// What a person would read.
    pub lines: Vec<Clean>,
    pub json: Json,
}

impl Case {
    /// The definition of one of the tools that its probe saw, or else what to tell the user.
    pub fn tool(&self, name: &str) -> Result<&Json, Clean> {
        let tools = self.seen.as_ref().map_or(&[][..], |seen| &seen.tools);
        if let Some(tool) = tools.iter().find(|tool| tool_name(tool) == name) {
            return Ok(tool);
        }
        let server = &self.entry.name;
        let advice = did_you_mean(name, tools.iter().map(tool_name));
        let advice = advice.unwrap_or_else(|| format!("`mcptend show {server}` lists its tools"));
        Err(Clean::plain(&format!(
            "{server} has no tool named {name}; {advice}"
        )))
    }
}

impl Checkup {
    /// Starts the server anew. `None` if its entry names nothing to start.
    pub async fn call(
        &self,
        case: &Case,
        tool: &str,
        arguments: Json,
        cap: Duration,
    ) -> Option<Called> {
        let launch = capped(case.entry.launch()?, cap).with_client(|client| {
            client.call = Some(Call {
                tool: tool.into(),
                arguments,
                limit: cap,
            });
        });
        let mut seen = Box::pin(probe(&launch, Load::full())).await;

        let mut secrets = self.secrets();
        for secret in &seen.secrets {
            secrets.add_header("Authorization", secret.expose());
        }
        let masker = secrets.masker();
        Some(match seen.result.take() {
            Some(result) => Called::Reply(CallReply::of(&result, &masker)),
            None => Called::Failed(masker.text(&why_no_result(&seen))),
        })
    }

    /// A tool's definition as it may be shown.
    pub fn masked(&self, definition: &Json) -> Json {
        masked(definition, &self.masker())
    }
}

impl CallReply {
    fn of(result: &Json, masker: &Masker) -> Self {
        let blocks = result["content"].as_array().map_or(&[][..], Vec::as_slice);
        let mut texts: Vec<String> = blocks.iter().map(text_of_block).collect();
        if texts.is_empty() {
            texts.push(format!(
                "{:#}",
                result.get("structuredContent").unwrap_or(result)
            ));
        }
        Self {
            is_error: result["isError"] == true,
            lines: masked_lines(&texts.join("\n"), masker),
            json: masked(result, masker),
        }
    }
}

fn text_of_block(block: &Json) -> String {
    if let Some(text) = block["text"]
        .as_str()
        .or(block["resource"]["text"].as_str())
    {
        return text.into();
    }
    let kind = block["type"].as_str().unwrap_or("content");
    let detail = block["uri"].as_str().or(block["mimeType"].as_str());
    format!("[{kind} {}]", detail.unwrap_or("that is not text"))
}

fn masked_lines(text: &str, masker: &Masker) -> Vec<Clean> {
    let text = without_private_keys(text);
    text.lines().map(|line| masker.text(line)).collect()
}

fn masked(value: &Json, masker: &Masker) -> Json {
    match value {
        Json::String(text) => {
            let lines: Vec<String> = masked_lines(text, masker)
                .iter()
                .map(Clean::to_string)
                .collect();
            lines.join("\n").into()
        }
        Json::Array(items) => items.iter().map(|item| masked(item, masker)).collect(),
        Json::Object(members) => members
            .iter()
            .map(|(key, member)| {
                let is_secret = is_secret_name(key)
                    && member
                        .as_str()
                        .is_some_and(|text| could_be_secret(key, text));
                let shown = if is_secret {
                    MASK.into()
                } else {
                    masked(member, masker)
                };
                (masker.text(key).to_string(), shown)
            })
            .collect(),
        other => other.clone(),
    }
}

fn why_no_result(seen: &Observation) -> String {
    let what = match &seen.failure {
        _ if seen.step != "tools/call" => {
            format!("it failed at {} this time, before the call", seen.step)
        }
        Some(Failure::Refused(error)) => format!("it answered with the error {}", error.code),
        Some(Failure::Exited(exit)) => format!("it died in the call, with {exit}"),
        Some(Failure::Silent(silence)) => {
            format!("it gave no answer in {:.0} s", silence.waited.as_secs_f32())
        }
        Some(Failure::Status(status)) if status.code == 401 => {
            format!(
                "it refused the credential with HTTP {}: {}",
                status.code, status.body
            )
        }
        Some(Failure::Status(status)) => {
            format!("it answered with HTTP {}: {}", status.code, status.body)
        }
        Some(Failure::Malformed(reason) | Failure::Network(_, reason)) => reason.clone(),
        Some(Failure::Flooded) => "its result is larger than mcptend takes".into(),
        _ => "it closed the connection in the call".into(),
    };
    match ServerError::of(seen) {
        Some(error) => format!("{what}; it says: {error}"),
        None => what,
    }
}
