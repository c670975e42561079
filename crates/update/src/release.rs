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
use crate::error::Error;
use crate::fetch::fetch;
use crate::installation::Installation;
use crate::swap::Staging;

const ARCHIVE_LIMIT: u64 = 256 << 20;
const ARCHIVE_TIMEOUT: Duration = Duration::from_mins(15);
/// A virus scanner may hold up a program's first start.
const TRIAL_TIMEOUT: Duration = Duration::from_mins(1);
/// In the store. It is held for the whole of an update.
const LOCK: &str = "update.lock";

/// As the feed describes it.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Archive {
    /// It may be relative to the feed's.
    url: String,
    sha256: String,
    size: u64,
}

/// A release that can be installed. Only a feed with a good signature makes one.
#[derive(Clone, Debug)]
pub struct Release {
    version: Version,
    /// The folder in the archive that holds everything else.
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

    /// Downloads the release, checks it, tries its programs, and swaps them in.
    ///
    /// Dropping the future changes nothing, since the swap does not wait.
    pub async fn install(&self, over: &Installation, store: &Store) -> Result<(), Error> {
        if let Some(manager) = over.manager() {
            return Err(Error::Managed(manager));
        }
        let lock = store.empty_file(LOCK)?;
        lock.try_lock().map_err(|_| Error::Busy)?;

        let parts = over.parts();
        let unwritable = |error| Error::Write(over.root().into(), error);
        let staging = Staging::within(over.root()).map_err(unwritable)?;
        let mut download = tempfile::tempfile_in(staging.path()).map_err(unwritable)?;
        fetch(&self.url, self.archive.size, ARCHIVE_TIMEOUT, &mut download).await?;

        let hash = sha256(&mut download).map_err(unwritable)?;
        if !hash.eq_ignore_ascii_case(&self.archive.sha256) {
            return Err(Error::Tampered);
        }

        let unpacked = staging.new_parts();
        unpack(download, &self.top_folder, &parts, &unpacked).map_err(Error::BadArchive)?;
        for program in over.programs_in_archive() {
            try_out(&unpacked.join(program)).await?;
        }
        staging.swap(&parts, over.platform)
    }
}

/// The hash of the whole file, in hexadecimal. The file is left at its start.
fn sha256(file: &mut File) -> io::Result<String> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 64 << 10];
    file.rewind()?;
    loop {
        let length = file.read(&mut buffer)?;
        if length == 0 {
            break;
        }
        hasher.update(&buffer[..length]);
    }
    file.rewind()?;
    let hash = hasher.finalize();
    Ok(hash.iter().map(|byte| format!("{byte:02x}")).collect())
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
    let why = match tokio::time::timeout(TRIAL_TIMEOUT, command.status()).await {
        Ok(Ok(status)) if status.success() => return Ok(()),
        Ok(Ok(status)) => format!("ends with {status}"),
        Ok(Err(error)) => format!("cannot start: {error}"),
        Err(_) => "hangs".into(),
    };
    let name = program.file_name().unwrap_or_default().display();
    Err(Error::DoesNotRun(format!("{name} {why}")))
}
