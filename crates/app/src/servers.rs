//! What the panel can ask about one server, and that takes a checkup to do.

use anyhow::ensure;
use mcptend_checkup::{Checkup, Experiments, Probing, Request, USUAL_CAP};
use mcptend_config::Disk;
use mcptend_model::{Clean, Mark};
use mcptend_monitor::{as_in_a_terminal, ask};
use mcptend_ui::{ComparedField, Comparison};

/// The other fields differ in every agent, or rest on an environment that this process does not have.
const COMPARED_FIELDS: [&str; 6] = ["command", "args", "cwd", "env", "url", "headers"];

pub(crate) async fn mark(
    mut request: Request,
    name: Clean,
    mark: Mark,
    is_set: bool,
) -> anyhow::Result<()> {
    // This mark holds what each command resolves to, which must be what the monitor sees.
    if mark == Mark::Intended {
        request.host = as_in_a_terminal(request.host).await;
    }
    let checkup = Checkup::survey(request).await?;
    checkup.mark(&name, mark, None, is_set)?;
    Ok(())
}

/// Starts the server, accepts the tools that it lists now, and has the monitor check it again.
pub(crate) async fn accept_tools(mut request: Request, name: Clean) -> anyhow::Result<()> {
    request.host = as_in_a_terminal(request.host).await;
    request.servers = vec![name.to_string()];
    let probing = Probing {
        cap: USUAL_CAP,
        experiments: Experiments::None,
        observer: &(),
    };
    let checkup = Checkup::diagnose(request, Disk::default(), probing).await?;
    ensure!(checkup.accept_tools(true)?, "{name} did not list its tools");
    ask(&checkup.request.store, Some(&name))?;
    Ok(())
}

/// How each agent sets up the server.
pub(crate) fn compare(request: Request, server: Clean) -> anyhow::Result<Comparison> {
    let checkup = Checkup::examine(request, Disk::default())?;
    let mut comparison = Comparison::default();
    // Every version has the same fields, in the same order.
    for version in checkup.versions(&server)? {
        let fields = version.fields.iter();
        let compared = fields.filter(|(label, _)| COMPARED_FIELDS.contains(label));
        for (index, (label, words)) in compared.enumerate() {
            if index == comparison.fields.len() {
                comparison.fields.push(ComparedField {
                    label: Clean::plain(label),
                    values: Vec::new(),
                });
            }
            let value = Clean::plain(&words.join(" "));
            comparison.fields[index].values.push(value);
        }
        comparison.agents.push(version.label);
    }
    comparison.server = server;
    Ok(comparison)
}
