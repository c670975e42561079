//! Reads the configs, and keeps from round to round what is slow to find out.

use std::time::Duration;

use mcptend_checkup::{Checkup, Error, Request, login_variables};
use mcptend_config::{Disk, Host, Listings};

use crate::Settings;
use crate::plan::Occasion;

/// A shell with version managers in its start-up files is slow just after login or sleep.
const SHELL_LIMIT: Duration = Duration::from_secs(20);

pub(crate) struct Surveyor {
    own: Request,
    /// With the variables that the login shell last told.
    host: Option<Host>,
    pub is_shell_late: bool,
    listings: Listings,
}

impl Surveyor {
    pub fn new(own: Request) -> Self {
        Self {
            own,
            host: None,
            is_shell_late: false,
            listings: Listings::default(),
        }
    }

    pub async fn read(
        &mut self,
        occasion: &Occasion,
        settings: &Settings,
    ) -> Result<Checkup, Error> {
        if occasion.is_for_all() {
            self.listings = Listings::default();
        }
        if occasion.is_for_all() || !occasion.servers.is_empty() || self.host.is_none() {
            let mut host = self.own.host.clone();
            self.is_shell_late = !add_login_variables(&mut host).await;
            self.host = self
                .host
                .take()
                .filter(|_| self.is_shell_late)
                .or(Some(host));
        }

        let host = settings.with_projects(self.host.as_ref().unwrap_or(&self.own.host).clone());
        Checkup::prepare(
            Request {
                host,
                ..self.own.clone()
            },
            Disk::remembering(&self.listings),
        )
        .await
    }
}

/// A service or a tray app lacks the variables that the user's terminal agents have, so the login shell is asked.
pub async fn as_in_a_terminal(mut host: Host) -> Host {
    add_login_variables(&mut host).await;
    host
}

/// Returns whether the shell ended in time.
async fn add_login_variables(host: &mut Host) -> bool {
    let Some(login) = login_variables(host, SHELL_LIMIT).await else {
        host.login_path = Some(String::new());
        return false;
    };
    let separator = host.platform.path_separator();
    let mut folders: Vec<&str> = Vec::new();
    let is_usual = |folder: &&str| {
        host.platform
            .desktop_path()
            .unwrap_or("")
            .split(separator)
            .any(|usual| usual == *folder)
    };
    // Whoever started the monitor with more on its PATH, such as a virtual environment, means it to be used.
    let own = host.env.get("PATH").unwrap_or("").split(separator);
    let of_login = login.get("PATH").unwrap_or("");
    let added = own.clone().filter(|folder| {
        !is_usual(folder) && !of_login.split(separator).any(|known| known == *folder)
    });
    for folder in added.chain(of_login.split(separator)).chain(own) {
        folders.extend((!folder.is_empty() && !folders.contains(&folder)).then_some(folder));
    }
    let path = folders.join(separator);
    host.login_path = Some(of_login.into());
    host.env
        .extend(login.iter().chain([("PATH", path.as_str())]));
    true
}
