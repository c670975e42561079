//! The home, the folder and the paths that a command works on.

use std::path::{Component, Path, PathBuf};

use mcptend_checkup::{Request, store_of};
use mcptend_config::Host;
use mcptend_launch::Platform;
use mcptend_store::Store;

use crate::arguments::Scope;

/// For the commands that read no config, and so work in any folder, even one that is gone.
pub(super) fn store() -> anyhow::Result<Store> {
    Ok(store_of(&Host::home()?, Platform::CURRENT))
}

pub(super) fn request(scope: &Scope) -> anyhow::Result<Request> {
    let host = Host::current()?;
    let paths = scope
        .paths
        .iter()
        .map(|path| absolute(&host, path))
        .collect();
    Ok(Request {
        paths,
        agents: scope.agents.clone(),
        ..Request::new(host)
    })
}

/// Links are not resolved, since a file's agent is known by the path that the agent uses.
pub(super) fn absolute(host: &Host, path: &Path) -> PathBuf {
    let whole = match path.strip_prefix("~") {
        Ok(rest) => host.home.join(rest),
        Err(_) => host.cwd.join(path),
    };
    let mut tidy = PathBuf::new();
    for part in whole.components() {
        // After a link, `..` leads to the parent of its target, so it has to stay.
        let goes_up = part == Component::ParentDir && !tidy.is_symlink() && tidy.parent().is_some();
        if goes_up {
            tidy.pop();
        } else {
            tidy.push(part);
        }
    }
    tidy
}
