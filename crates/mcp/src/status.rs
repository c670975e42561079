//! `serve status`, which tells an agent how the user's servers are doing. It answers from the status
//! file, and starts nothing and writes nothing.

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

const INSTRUCTIONS: &str =
    "When an MCP server or one of its tools is missing or fails, mcptend_problems says why.";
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
        let snapshot = Snapshot::load_or_explain(&self.0);
        let prose = Prose {
            snapshot: &snapshot,
            reader: Reader::Model,
        };
        // mcpock's names are accepted, and not listed.
        let tool = call.name.replacen("mcpock_", "mcptend_", 1);
        let answer = match tool.as_str() {
            "mcptend_status" => Ok(summary(&prose)),
            "mcptend_problems" => Ok(prose.problems()),
            "mcptend_server" => describe_server(&prose, &call),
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

fn tools() -> Vec<Tool> {
    let no_arguments = json!({"type": "object", "properties": {}});
    let name = json!({"type": "string", "description": "The server's name in any agent's config"});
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
fn describe_server(prose: &Prose, call: &CallToolRequestParams) -> Result<String, String> {
    let name = call
        .arguments
        .as_ref()
        .and_then(|arguments| arguments.get("name")?.as_str())
        .ok_or("`name` is required, as text.")?;
    match prose.snapshot.status.server(name) {
        Some(server) => Ok(prose.server(server)),
        None => Err(prose.unknown(&Clean::plain(name).shortened(QUOTED_NAME_LIMIT))),
    }
}
