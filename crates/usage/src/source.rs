//! Where the agents keep their histories.

use std::path::PathBuf;
use std::sync::Arc;

use mcptend_config::profile::HistoryFormat;
use mcptend_config::{Host, Places, Profile};

/// A line, document or row of more bytes is passed over.
pub(crate) const MAX_RECORD: usize = 16 << 20;

/// A place where an agent may keep a history. It need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub agent: String,
    pub format: HistoryFormat,
    /// A folder to walk, or a database.
    pub path: PathBuf,
}

/// Every place that an agent's profile names for this user.
pub fn all_sources(host: &Host) -> Vec<Source> {
    // The generic profile only stands in, until the loop puts each agent in its place.
    let places = Places::new(&Arc::new(host.clone()), Profile::generic(), &host.home);
    let mut sources = Vec::new();
    for agent in Profile::all() {
        for history in &agent.history {
            let paths = history
                .path
                .iter()
                .flat_map(|template| places.for_agent(agent).paths(template));
            for path in paths {
                sources.push(Source {
                    agent: agent.id.clone(),
                    format: history.format,
                    path,
                });
            }
        }
    }
    sources
}
