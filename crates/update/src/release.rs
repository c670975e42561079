//! A newer release, and the steps that install it. Nothing that is installed is touched before the last.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use mcptend_store::Store;
use semver::Version;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use url::Url;

use crate::archive::unpack;
use crate::fetch::fetch;
use crate::swap::Staging;
use crate::{Error, Installation};

const ARCHIVE_LIMIT: u64 = 256 << 20;
const ARCHIVE_TIME: Duration = Duration::from_mins(15);
/// A virus scanner may hold up a program's first start.
const TRIAL_TIME: Duration = Duration::from_mins(1);
const LOCK: &str = "update.lock";

/// As the feed describes it.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Archive {
    url: String,
    sha256: String,
    size: u64,
}

/// Only a feed with a good signature makes one.
#[derive(Clone, Debug)]
pub struct Release {
    version: Version,
    top_folder: String,
    url: Url,
    archive: Archive,
}

impl Release {
    pub(crate) fn new(
        version: Version,
        target: &str,
        archive: Archive,
        feed: &Url,
    ) -> Result<Self, Error> {
        let url = feed
            .join(&archive.url)
            .map_err(|error| Error::BadFeed(format!("its archive's url: {error}")))?;
        if archive.size > ARCHIVE_LIMIT {
            return Err(Error::BadFeed(format!(
                "its archive is larger than {} MiB",
                ARCHIVE_LIMIT >> 20
            )));
        }
        Ok(Self {
            top_folder: format!("mcptend-{version}-{target}"),
            version,
            url,
            archive,
        })
    }

    pub fn version(&self) -> &Version {
        &self.version
    }

    /// Dropping the future changes nothing, since the swap does not wait.
    pub async fn install(&self, over: &Installation, store: &Store) -> Result<(), Error> {
        if let Some(manager) = over.manager() {
            return Err(Error::Managed(manager));
        }
        let lock = store.empty_file(LOCK)?;
        lock.try_lock().map_err(|_| Error::Busy)?;
        let (parts, unwritable) = (over.parts(), |error| {
            Error::Write(over.root().into(), error)
        });
        let staging = Staging::within(over.root()).map_err(unwritable)?;
        let mut download = tempfile::tempfile_in(staging.path()).map_err(unwritable)?;
        fetch(&self.url, self.archive.size, ARCHIVE_TIME, &mut download).await?;
        if !sha256(&mut download)
            .map_err(unwritable)?
            .eq_ignore_ascii_case(&self.archive.sha256)
        {
            return Err(Error::Tampered);
        }
        unpack(download, &self.top_folder, &parts, &staging.new_parts())
            .map_err(Error::BadArchive)?;
        for program in over.programs() {
            try_out(&staging.new_parts().join(program)).await?;
        }
        staging.swap(&parts, over.platform)
    }
}

/// Of the whole file, which is left at its start.
fn sha256(file: &mut File) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 64 << 10]);
    file.rewind()?;
    while let length @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..length]);
    }
    file.rewind()?;
    Ok(hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect())
}

/// A program that cannot start, as when it needs a later system, could not be updated again either.
async fn try_out(program: &Path) -> Result<(), Error> {
    let mut command = tokio::process::Command::new(program);
    command
        .arg("--version")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .kill_on_drop(true);
    #[cfg(windows)]
    command.creation_flags(windows_sys::Win32::System::Threading::CREATE_NO_WINDOW);
    let why = match tokio::time::timeout(TRIAL_TIME, command.status()).await {
        Ok(Ok(status)) if status.success() => return Ok(()),
        Ok(Ok(status)) => format!("ends with {status}"),
        Ok(Err(error)) => format!("cannot start: {error}"),
        Err(_) => "hangs".into(),
    };
    Err(Error::DoesNotRun(format!(
        "{} {why}",
        program.file_name().unwrap_or_default().display()
    )))
}
