//! mcptend's own MCP servers, and adding them to agents.

use anyhow::ensure;
use mcptend_checkup::{Checkup, USUAL_CAP};
use mcptend_config::{Disk, Profile};
use mcptend_mcp::{DesktopServer, StatusServer};
use mcptend_redact::Clean;
use mcptend_repair::{Snippet, connecting_prompt, installed_agents, lasting_path, snippet};
use mcptend_report::text::{BOLD, DIM, paint};

use super::write::in_session;
use super::{request, store};
use crate::WrongCall;
use crate::arguments::{Connect, OwnServer, Scope};
use crate::terminal::print;

pub async fn serve(server: OwnServer) -> anyhow::Result<u8> {
    match server {
        OwnServer::Status => mcptend_mcp::serve(StatusServer(store()?)).await?,
        OwnServer::Desktop => {
            mcptend_mcp::serve(DesktopServer::new(store()?.folder().into())).await?
        }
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
        ensure!(
            !agents.is_empty(),
            WrongCall("no agent was found; name one with --agent".into())
        );
        return in_session(
            "connect --write",
            request,
            &call.writing,
            USUAL_CAP,
            async |session| {
                Ok(if session.connect(&agents, &servers, &program).await? {
                    0
                } else {
                    2
                })
            },
        )
        .await;
    }
    let agents = if agents.is_empty() {
        Profile::all().iter().collect()
    } else {
        agents
    };
    let snippets = agents
        .iter()
        .filter_map(|agent| snippet(&request.host, agent, &servers, &program));
    let blocks: String = snippets.map(block).collect();
    let ending = if call.servers.is_empty() {
        let prompt = Clean::plain(&connecting_prompt(&program));
        format!(
            "`mcptend connect --write` adds the status server for you. Or give an agent this prompt:\n\n{prompt}"
        )
    } else {
        "With --write, mcptend makes these changes for you.".into()
    };
    print(&format!("{blocks}{ending}\n"))?;
    Ok(0)
}

/// Nothing is indented, so that each part can be pasted as it is.
fn block(
    Snippet {
        agent,
        path,
        text,
        commands,
    }: Snippet,
) -> String {
    let clean = |line: &str| format!("{}\n", Clean::plain(line));
    let mut block = format!("{}  {}\n", paint(BOLD, &agent.name), Clean::plain(&path));
    block.extend(text.lines().map(clean));
    if !commands.is_empty() {
        block += &format!(
            "\n{}\n",
            paint(DIM, format!("Or have {} add it:", agent.name))
        );
        block.extend(commands.iter().map(|command| clean(command)));
    }
    block + "\n"
}

impl From<OwnServer> for mcptend_repair::OwnServer {
    fn from(server: OwnServer) -> Self {
        match server {
            OwnServer::Status => Self::Status,
            OwnServer::Desktop => Self::Desktop,
        }
    }
}
