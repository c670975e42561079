//! `serve status`, which tells an agent how the user's servers are doing. It answers from the status
//! file and starts nothing, though it can ask the monitor for a check.

use std::time::Duration;

use mcptend_model::Server;
use mcptend_redact::Clean;
use mcptend_status::Snapshot;
use mcptend_status::prose::{Prose, Reader};
use mcptend_store::Store;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations, object,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

const INSTRUCTIONS: &str = "When an MCP server or one of its tools is missing, mcptend_problems says why. \
    When a call has failed, mcptend_incidents does.";
/// Agents give up on a call after a minute.
const LONGEST_CHECK: Duration = Duration::from_secs(50);
/// How much of an unknown server's name is quoted back.
const QUOTED_NAME_LIMIT: usize = 100;

/// Reads the store's status file anew for each call.
pub struct StatusServer(pub Store);

impl ServerHandler for StatusServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("mcptend", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // mcpock's names are accepted, and not listed.
        let tool = call.name.replacen("mcpock_", "mcptend_", 1);
        let arguments = call.arguments.unwrap_or_default();
        let name = arguments.get("name").and_then(Value::as_str);
        let checked = if tool == "mcptend_check" {
            self.check(name).await
        } else {
            Ok(())
        };

        let snapshot = Snapshot::load_or_explain(&self.0);
        let prose = Prose {
            snapshot: &snapshot,
            reader: Reader::Model,
        };
        let server = name.map(|name| find_server(&prose, name));
        let answer = match (tool.as_str(), server) {
            ("mcptend_status", _) => Ok(summary(&prose)),
            ("mcptend_problems", _) => Ok(prose.problems()),
            ("mcptend_server", None) => Err("`name` is required, as text.".into()),
            ("mcptend_server", Some(server)) => server.map(|server| prose.server(server)),
            ("mcptend_incidents", server) => {
                server.transpose().map(|server| prose.incidents(server))
            }
            ("mcptend_check", None) => checked.map(|()| prose.problems()),
            ("mcptend_check", Some(server)) => {
                checked.and(server).map(|server| prose.server(server))
            }
            _ => {
                let message = format!("there is no tool named {tool}");
                return Err(ErrorData::invalid_params(message, None));
            }
        };
        let result = match answer {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        };
        Ok(result.into())
    }
}

impl StatusServer {
    /// The monitor starts only what it would at its next round.
    async fn check(&self, server: Option<&str>) -> Result<(), String> {
        let refresh = mcptend_monitor::refresh(&self.0, server);
        match tokio::time::timeout(LONGEST_CHECK, refresh).await {
            Ok(Ok(Some(_))) => Ok(()),
            Ok(Ok(None)) => Err("The monitor is not running. The user can start it with `mcptend app` or `mcptend watch`.".into()),
            Ok(Err(error)) => Err(error.to_string()),
            Err(_) => Err("The check is still under way. mcptend_problems will have its results.".into()),
        }
    }
}

fn tools() -> Vec<Tool> {
    let no_arguments = json!({"type": "object", "properties": {}});
    let name = json!({"type": "string", "description": "The server's name in any agent's config"});
    let optional_name = json!({"type": "object", "properties": {"name": name}});
    vec![
        read_only_tool(
            "mcptend_status",
            "Counts the user's MCP servers by health, and says how old the results are.",
            no_arguments.clone(),
        ),
        read_only_tool(
            "mcptend_problems",
            "Lists the MCP servers and configs that need attention, each with its cause and fix.",
            no_arguments,
        ),
        read_only_tool(
            "mcptend_server",
            "Describes one MCP server: its entry, state and history in each agent, and its tools.",
            json!({"type": "object", "properties": {"name": name}, "required": ["name"]}),
        ),
        read_only_tool(
            "mcptend_incidents",
            "Says why calls of MCP tools have failed of late, from the agents' own records: for one server, or for all.",
            optional_name.clone(),
        ),
        Tool::new(
            "mcptend_check",
            "Has the monitor start one MCP server, or all, to check it afresh, and gives the result.",
            object(optional_name),
        )
        .annotate(ToolAnnotations::new().read_only(false).destructive(false).idempotent(true)),
    ]
}

fn read_only_tool(name: &'static str, description: &'static str, input_schema: Value) -> Tool {
    let annotations = ToolAnnotations::new()
        .read_only(true)
        .idempotent(true)
        .open_world(false);
    Tool::new(name, description, object(input_schema)).annotate(annotations)
}

fn summary(prose: &Prose) -> String {
    let mut text = prose.summary();
    if prose.snapshot.status.needing_you() > 0 {
        text += "\nmcptend_problems has the causes and fixes.\n";
    }
    text
}

/// An error is text for the model too, so that it can correct its call.
fn find_server<'a>(prose: &Prose<'a>, name: &str) -> Result<&'a Server, String> {
    let unknown = || prose.unknown(&Clean::plain(name).shortened(QUOTED_NAME_LIMIT));
    prose.snapshot.status.server(name).ok_or_else(unknown)
}
