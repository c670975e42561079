//! Records the user's decisions about a server.

use mcptend_config::{Profile, name_key};
use mcptend_diagnose::{LocalMachine, set_up_mark};
use mcptend_store::{AcceptedTools, Mark, Marks, ServerMarks, Trust};

use crate::{Case, Checkup, Error};

impl Checkup {
    /// `agent` narrows the marks that hold for each agent by itself. A mark can be cleared once its server is gone.
    pub fn mark(
        &self,
        name: &str,
        mark: Mark,
        agent: Option<&Profile>,
        is_set: bool,
    ) -> Result<(), Error> {
        let is_marked = self.marks.servers.contains_key(&name_key(name));
        let cases = if is_set || !is_marked {
            self.cases_named(name)?
        } else {
            Vec::new()
        };
        Ok(self.request.store.update(|marks: &mut Marks| {
            let server = marks.servers.entry(name_key(name)).or_default();
            match mark {
                Mark::Pinned => (server.pinned, server.hidden) = (is_set, server.hidden && !is_set),
                Mark::Hidden => (server.hidden, server.pinned) = (is_set, server.pinned && !is_set),
                Mark::Paused | Mark::SignedIn => {
                    let agents = if mark == Mark::Paused {
                        &mut server.paused
                    } else {
                        &mut server.signed_in
                    };
                    if is_set {
                        agents.insert(
                            agent
                                .map_or(ServerMarks::ALL_AGENTS, |agent| &agent.id)
                                .into(),
                        );
                    } else if let Some(agent) = agent {
                        if agents.remove(ServerMarks::ALL_AGENTS) {
                            agents.extend(Profile::all().iter().map(|other| other.id.clone()));
                        }
                        agents.remove(&agent.id);
                    } else {
                        agents.clear();
                    }
                }
                Mark::Intended => {
                    // The marks of agents that do not have the server just now are kept.
                    server.intended.retain(|old| {
                        is_set
                            && cases
                                .iter()
                                .all(|case| old.split(':').next() != Some(&case.entry.agent.id))
                    });
                    server.intended.extend(
                        cases
                            .iter()
                            .filter_map(|case| set_up_mark(&LocalMachine, &case.entry)),
                    );
                }
            }
            marks
                .servers
                .retain(|_, server| *server != ServerMarks::default());
        })?)
    }

    pub fn trust(&self, cases: &[&Case], is_trusted: bool) -> Result<(), Error> {
        Ok(self.request.store.update(|trust: &mut Trust| {
            for fingerprint in cases.iter().map(|case| case.entry.fingerprint()) {
                if is_trusted {
                    trust.entries.insert(fingerprint);
                } else {
                    trust.entries.remove(&fingerprint);
                }
            }
        })?)
    }

    /// Returns whether any server listed its tools. With none accepted, each of them is reported as new.
    pub fn accept_tools(&self, are_accepted: bool) -> Result<bool, Error> {
        let lists: Vec<_> = self
            .cases
            .iter()
            .filter_map(Case::tool_fingerprints)
            .collect();
        let were_listed = !lists.is_empty();
        let accepted = lists
            .into_iter()
            .map(|(key, tools)| (key, if are_accepted { tools } else { [].into() }));
        self.request
            .store
            .update(|stored: &mut AcceptedTools| stored.servers.extend(accepted))?;
        Ok(were_listed)
    }
}
