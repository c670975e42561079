//! Replaces mcptend with a newer release.

use mcptend_repair::Console;
use mcptend_update::{Build, Channel, Error, Installation};

use super::context::store;
use crate::arguments::Update;
use crate::exit;
use crate::terminal::{Terminal, print};

pub async fn update(call: &Update) -> anyhow::Result<u8> {
    let installation = Installation::current()?;
    let build = Build::current();
    let channel = Channel::built_in();
    // A copy that a package manager installed may look for a release, but must not replace itself.
    if let Some(manager) = installation.manager()
        && (!call.check || channel.is_err())
    {
        return Err(Error::Managed(manager).into());
    }
    let Some(release) = channel?.check(&build).await? else {
        print(&format!(
            "mcptend {} is the newest release.\n",
            build.version
        ))?;
        return Ok(exit::SUCCESS);
    };
    let new = release.version();
    print(&format!(
        "mcptend {new} is out, and this is {}.\n",
        build.version
    ))?;
    if call.check {
        let how = installation
            .manager()
            .map_or("`mcptend update` installs it".into(), |manager| {
                manager.to_string()
            });
        print(&format!("{}.\n", mcptend_model::words::capitalized(&how)))?;
        return Ok(exit::SUCCESS);
    }
    let terminal = Terminal::answering(call.yes);
    if !terminal.confirm("Install it?") {
        terminal.require_answers()?;
        return Ok(exit::FAULT);
    }
    release.install(&installation, &store()?).await?;
    print(&format!(
        "mcptend {new} is installed. The tray app restarts when you next open its panel.\n"
    ))?;
    Ok(exit::SUCCESS)
}
