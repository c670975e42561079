//! mcptend's own MCP servers, and adding them to agents.

use anyhow::ensure;
use mcptend_checkup::{Checkup, USUAL_CAP};
use mcptend_config::{Disk, Profile};
use mcptend_mcp::{DesktopServer, StatusServer};
use mcptend_redact::Clean;
use mcptend_repair::{Session, Snippet, connecting_prompt, installed_agents, lasting_path, snippet};
use mcptend_report::text::{BOLD, paint};

use super::{request, store};
use crate::WrongCall;
use crate::arguments::{Connect, OwnServer, Scope};
use crate::terminal::{Terminal, print};

pub async fn serve(server: OwnServer) -> anyhow::Result<u8> {
    match server {
        OwnServer::Status => mcptend_mcp::serve(StatusServer(store()?)).await?,
        OwnServer::Desktop => mcptend_mcp::serve(DesktopServer::new(store()?.folder().into())).await?,
    }
    Ok(0)
}

pub async fn connect(call: &Connect) -> anyhow::Result<u8> {
    let request = request(&Scope::default())?;
    let program = lasting_path(std::env::current_exe()?, &request.host);
    let servers: Vec<mcptend_repair::OwnServer> = match (&call.servers[..], call.write) {
        ([], true) => vec![mcptend_repair::OwnServer::Status],
        ([], false) => mcptend_repair::OwnServer::ALL.into(),
        (named, _) => named.iter().map(|&server| server.into()).collect(),
    };
    let agents = match &call.agents[..] {
        [] => installed_agents(&Checkup::examine(request.clone(), Disk::default())?),
        named => named.into(),
    };
    if call.write {
        ensure!(!agents.is_empty(), WrongCall("no agent was found; name one with --agent".into()));
        let terminal = Terminal::answering(&call.writing);
        let mut session = Session::new("connect --write", request, &terminal, USUAL_CAP, call.writing.dry_run);
        return Ok(if session.connect(&agents, &servers, &program).await? { 0 } else { 2 });
    }
    let agents = if agents.is_empty() { Profile::all().iter().collect() } else { agents };
    let block = |Snippet { agent, path, text }| {
        let lines: String = text.lines().map(|line| format!("{}\n", Clean::plain(line))).collect();
        format!("{}  {}\n{lines}\n", paint(BOLD, &agent.name), Clean::plain(&path))
    };
    let blocks: String =
        agents.iter().filter_map(|agent| snippet(&request.host, agent, &servers, &program)).map(block).collect();
    let prompt = Clean::plain(&connecting_prompt(&program));
    print(&format!(
        "{blocks}`mcptend connect --write` adds the status server for you. Or give an agent this prompt:\n\n{prompt}\n"
    ))?;
    Ok(0)
}

impl From<OwnServer> for mcptend_repair::OwnServer {
    fn from(server: OwnServer) -> Self {
        match server {
            OwnServer::Status => Self::Status,
            OwnServer::Desktop => Self::Desktop,
        }
    }
}
