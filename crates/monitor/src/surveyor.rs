//! Reads the configs, and keeps from round to round what is slow to find out.

use std::time::Duration;

use mcptend_checkup::{Checkup, Error, Request, login_variables};
use mcptend_config::{Disk, Host, Listings};
use mcptend_model::Settings;

use crate::plan::Occasion;
use crate::settings::with_projects;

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
            // If the shell was late, the variables that it told before are better than none.
            if !self.is_shell_late || self.host.is_none() {
                self.host = Some(host);
            }
        }

        let host = self.host.as_ref().unwrap_or(&self.own.host);
        let request = Request {
            host: with_projects(settings, host.clone()),
            ..self.own.clone()
        };
        Checkup::prepare(request, Disk::remembering(&self.listings)).await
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
    let login_path = login.get("PATH").unwrap_or("");
    let path = merged_path(host, login_path);
    host.login_path = Some(login_path.into());
    host.env
        .extend(login.iter().chain([("PATH", path.as_str())]));
    true
}

/// The login shell's PATH and the monitor's own, with each folder once.
fn merged_path(host: &Host, login_path: &str) -> String {
    let separator = host.platform.path_separator();
    let own: Vec<&str> = host
        .env
        .get("PATH")
        .unwrap_or("")
        .split(separator)
        .collect();
    let login: Vec<&str> = login_path.split(separator).collect();
    let usual: Vec<&str> = host
        .platform
        .desktop_path()
        .unwrap_or("")
        .split(separator)
        .collect();
    // Whoever started the monitor with more on its PATH, such as a virtual environment, means it to be used first.
    let added = own
        .iter()
        .filter(|folder| !usual.contains(folder) && !login.contains(folder));

    let mut folders: Vec<&str> = Vec::new();
    for folder in added.chain(&login).chain(&own) {
        if !folder.is_empty() && !folders.contains(folder) {
            folders.push(folder);
        }
    }
    folders.join(separator)
}
