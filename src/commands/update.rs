//! Replaces mcptend with a newer release.

use mcptend_repair::Console;
use mcptend_update::{Build, Channel, Error, Installation};

use super::store;
use crate::arguments::Update;
use crate::terminal::{Terminal, print};

pub async fn update(call: &Update) -> anyhow::Result<u8> {
    let (installation, build) = (Installation::current()?, Build::current());
    let channel = match (installation.manager(), Channel::built_in()) {
        (Some(manager), channel) if !call.check || channel.is_err() => Err(Error::Managed(manager)),
        (_, channel) => channel,
    };
    let Some(release) = channel?.check(&build).await? else {
        print(&format!(
            "mcptend {} is the newest release.\n",
            build.version
        ))?;
        return Ok(0);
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
        return Ok(0);
    }
    let terminal = Terminal::answering(call.yes);
    if !terminal.confirm("Install it?") {
        return terminal.require_answers().map(|()| 1);
    }
    release.install(&installation, &store()?).await?;
    print(&format!(
        "mcptend {new} is installed. The tray app restarts when you next open its panel.\n"
    ))?;
    Ok(0)
}
