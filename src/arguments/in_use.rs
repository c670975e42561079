//! The arguments of `log` and `call`.

use clap::Args;
use jiff::civil::DateTime;
use jiff::{Span, Timestamp, ZonedDateTime};
use mcptend_config::Profile;
use serde_json::Value as Json;

use super::{Patience, PlainFormat, values};

#[derive(Args)]
pub struct Log {
    /// Only this server
    pub name: Option<String>,
    /// Only this agent, such as claude-code, codex or cursor; may be repeated
    #[arg(long = "agent", value_name = "ID", value_parser = values::agent, value_delimiter = ',')]
    pub agents: Vec<&'static Profile>,
    /// Only what has happened since then: 30m, 2h, 3d, or a date such as 2026-12-24
    #[arg(long, value_name = "TIME", value_parser = past_time)]
    pub since: Option<Timestamp>,
    /// Print the oldest first, and then each new one as it comes. In JSON, each is one line
    #[arg(long, short)]
    pub follow: bool,
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    pub format: PlainFormat,
}

#[derive(Args)]
pub struct Call {
    /// The server, as `mcptend list` names it
    pub name: String,
    /// The tool, as `mcptend show NAME` lists it
    pub tool: String,
    /// The tool's arguments, such as '{"city": "Oslo"}'. `mcptend show NAME --tool TOOL` prints their schema
    #[arg(value_name = "JSON", default_value = "{}", value_parser = object)]
    pub arguments: Json,
    /// Start the server as this agent does; may be repeated. Of several or of all, the first in which it works
    #[arg(long = "agent", value_name = "ID", value_parser = values::agent, value_delimiter = ',')]
    pub agents: Vec<&'static Profile>,
    /// Do not ask before calling a tool that is marked as destructive
    #[arg(long, short)]
    pub yes: bool,
    #[command(flatten)]
    pub patience: Patience,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: PlainFormat,
}

fn past_time(text: &str) -> Result<Timestamp, &'static str> {
    let now = ZonedDateTime::now();
    let time = if let Ok(span) = text.parse::<Span>() {
        now.checked_sub(span.abs())
            .ok()
            .map(|then| then.timestamp())
    } else if let Ok(time) = text.parse::<Timestamp>() {
        Some(time)
    } else {
        text.parse::<DateTime>()
            .ok()
            .and_then(|local| now.time_zone().to_timestamp(local).ok())
    };
    time.ok_or("expected a time such as 30m, 2h or 3d, or a date such as 2026-12-24")
}

fn object(text: &str) -> Result<Json, String> {
    match text.parse() {
        Ok(Json::Object(members)) => Ok(members.into()),
        Ok(_) => Err("expected a JSON object, in braces".into()),
        Err(error) => Err(format!("it is not JSON: {error}")),
    }
}
