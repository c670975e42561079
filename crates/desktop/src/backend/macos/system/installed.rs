//! Lists the apps in the system's Applications folders, and starts them through Launch Services.

use std::path::{Path, PathBuf};
use std::process::Command;

use objc2::rc::autoreleasepool;
use objc2_foundation::{NSBundle, NSString};

use crate::backend::macos::apps::KINDS;
use crate::backend::shared::identity::kind;
use crate::backend::{files_in, launch};
use crate::error::Result;
use crate::model::{Installed, Kind};

const FOLDERS: [&str; 4] = [
    "/Applications",
    "/Applications/Utilities",
    "/System/Applications",
    "/System/Applications/Utilities",
];

pub fn all() -> Vec<Installed> {
    let paths = files_in(&FOLDERS);
    autoreleasepool(|_| paths.into_iter().filter_map(describe).collect())
}

fn describe(entry: PathBuf) -> Option<Installed> {
    let name = entry
        .file_name()?
        .to_str()?
        .strip_suffix(".app")?
        .to_owned();
    let bundle = NSBundle::bundleWithPath(&NSString::from_str(entry.to_str()?))?;
    let id = bundle.bundleIdentifier()?.to_string();
    let is_own = name.to_lowercase().starts_with("mcptend");
    Some(Installed {
        name,
        kind: if is_own { Kind::Own } else { kind(&KINDS, &id) },
        other_names: vec![id],
        entry,
    })
}

pub fn start(app: &Installed, file: Option<&Path>) -> Result<()> {
    // With `-g`, the app starts behind the one that the user is in.
    launch(
        Command::new("/usr/bin/open")
            .args(["-g", "-a"])
            .arg(&app.entry)
            .args(file),
    )
}
