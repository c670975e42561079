//! Answers from the status file. It starts nothing and writes nothing.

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
use serde_json::json;

pub struct StatusServer(pub Store);

impl ServerHandler for StatusServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("mcptend", env!("CARGO_PKG_VERSION")))
            .with_instructions("When an MCP server or one of its tools is missing or fails, mcptend_problems says why.")
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let nothing = json!({"type": "object", "properties": {}});
        let name =
            json!({"type": "string", "description": "The server's name in any agent's config"});
        let tools = [
            (
                "mcptend_status",
                "Counts the user's MCP servers by health, and says how old the results are.",
                nothing.clone(),
            ),
            (
                "mcptend_problems",
                "Lists the MCP servers and configs that need attention, each with its cause and fix.",
                nothing,
            ),
            (
                "mcptend_server",
                "Describes one MCP server: its entry, state and history in each agent, and its tools.",
                json!({"type": "object", "properties": {"name": name}, "required": ["name"]}),
            ),
        ];
        let harmless = ToolAnnotations::new()
            .read_only(true)
            .idempotent(true)
            .open_world(false);
        let tool = |(name, description, schema)| {
            Tool::new(name, description, object(schema)).annotate(harmless.clone())
        };
        Ok(ListToolsResult::with_all_items(tools.map(tool).into()))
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
        let name = call
            .arguments
            .as_ref()
            .and_then(|arguments| arguments.get("name")?.as_str());
        // mcpock's names are accepted, and not listed.
        let answer = match (&*call.name.replacen("mcpock_", "mcptend_", 1), name) {
            ("mcptend_status", _) if snapshot.status.needing_you() > 0 => {
                Ok(prose.summary() + "\nmcptend_problems has the causes and fixes.\n")
            }
            ("mcptend_status", _) => Ok(prose.summary()),
            ("mcptend_problems", _) => Ok(prose.problems()),
            ("mcptend_server", Some(name)) => {
                let server = snapshot.status.server(name);
                server
                    .map(|server| prose.server(server))
                    .ok_or_else(|| prose.unknown(&Clean::plain(name).shortened(100)))
            }
            ("mcptend_server", None) => Err("`name` is required, as text.".into()),
            (tool, _) => {
                return Err(ErrorData::invalid_params(
                    format!("there is no tool named {tool}"),
                    None,
                ));
            }
        };
        Ok(match answer {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        }
        .into())
    }
}
