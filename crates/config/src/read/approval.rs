//! What the user has approved in the agent: the start folder, and the servers of a project.

use std::cell::OnceCell;

use crate::disk::Disk;
use crate::entry::Entry;
use crate::places::Places;
use crate::profile::{Approval, Layer, Scope};
use crate::records::any_holds;

/// Asks the agent's records about the folder only when an answer is needed, and then only once.
pub(super) struct Approvals<'a> {
    facts: &'static Approval,
    places: &'a Places,
    disk: &'a Disk,
    is_folder_trusted: OnceCell<bool>,
    agent_asks: OnceCell<bool>,
}

impl<'a> Approvals<'a> {
    pub fn new(places: &'a Places, disk: &'a Disk) -> Self {
        Self {
            facts: &places.agent.approval,
            places,
            disk,
            is_folder_trusted: OnceCell::new(),
            agent_asks: OnceCell::new(),
        }
    }

    pub fn is_folder_trusted(&self) -> bool {
        *self
            .is_folder_trusted
            .get_or_init(|| any_holds(&self.facts.folder, self.places, self.disk))
    }

    /// Whether the agent asks for trust, and the user has not given it to this folder.
    pub fn awaits_folder_trust(&self) -> bool {
        self.agent_asks() && !self.is_folder_trusted()
    }

    /// Whether the folder is trusted, and the server too if the agent asks about each one.
    pub fn is_approved(&self, entry: &Entry) -> bool {
        let conditions = &self.facts.server;
        self.is_folder_trusted()
            && (conditions.is_empty() || any_holds(conditions, &entry.places, self.disk))
    }

    /// Whether the agent waits for the user before it starts a server of `layer`.
    pub fn is_awaited(&self, layer: &Layer, is_approved: bool) -> bool {
        if !self.agent_asks() {
            return false;
        }
        if layer.scope == Scope::Project {
            return !is_approved;
        }
        *self.facts.covers_user_servers && !self.is_folder_trusted()
    }

    fn agent_asks(&self) -> bool {
        *self.agent_asks.get_or_init(|| {
            !self.facts.folder.is_empty() && !any_holds(&self.facts.waived, self.places, self.disk)
        })
    }
}
