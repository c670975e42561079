//! What is remembered of the tools that servers list. A home that cannot be written to is no reason to withhold the
//! report, so a write here may fail in silence.

use mcptend_diagnose::{estimate_tokens, offered_tools, raised};
use mcptend_store::{AcceptedTools, Costs};

use crate::{Checkup, Error, Noted};

impl Checkup {
    pub(crate) fn compare_tools(&mut self, indices: &[usize]) -> Result<(), Error> {
        let accepted: AcceptedTools = self.request.store.load()?;
        let mut first_seen = Vec::new();
        for &index in indices {
            let case = &mut self.cases[index];
            let Some((key, now)) = case.tool_fingerprints() else {
                continue;
            };
            match accepted.servers.get(&key) {
                Some(before) => case
                    .notes
                    .extend(raised::tools_changed(&case.entry, before, &now).map(Noted::of_probe)),
                None => first_seen.push((key, now)),
            }
        }
        if !first_seen.is_empty() {
            let _ = self
                .request
                .store
                .update(|accepted: &mut AcceptedTools| accepted.servers.extend(first_seen));
        }
        Ok(())
    }

    pub(crate) fn record_costs(&self, indices: &[usize]) {
        let record = |costs: &mut Costs| {
            for case in indices
                .iter()
                .map(|&index| &self.cases[index])
                .filter(|case| case.works())
            {
                let tools = case
                    .seen
                    .iter()
                    .flat_map(|seen| offered_tools(&case.entry, seen));
                let of_agent = costs.agents.entry(case.entry.agent.id.clone()).or_default();
                of_agent.insert(case.entry.name.clone(), tools.map(estimate_tokens).sum());
            }
        };
        let Ok(before) = self.request.store.load::<Costs>() else {
            return;
        };
        let mut after = before.clone();
        record(&mut after);
        if after != before {
            let _ = self.request.store.update(record);
        }
    }
}
