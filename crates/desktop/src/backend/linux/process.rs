//! Who a process is, from what the kernel says about it.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use mcptend_redact::Clean;
use procfs::process::Process;

use super::catalogue;
use crate::model::{Identity, Kind};

/// The package manager may update what is here without ending a grant.
const SYSTEM_FOLDERS: [&str; 3] = ["/usr", "/opt", "/bin"];
const SYSTEM: &str = "system";
const INTERPRETERS: [&str; 12] = [
    "python",
    "pypy",
    "perl",
    "ruby",
    "node",
    "electron",
    "gjs-console",
    "java",
    "mono-sgen",
    "wish",
    "lua",
    "dotnet",
];

pub fn identity(pid: u32) -> Option<Identity> {
    let process = Process::new(pid.try_into().ok()?).ok()?;
    let started = process.stat().ok()?.starttime;
    let link = process.exe().ok()?;
    let program = link
        .to_str()
        .and_then(|path| path.strip_suffix(" (deleted)"))
        .map_or(link.clone(), PathBuf::from);
    let running = fs::metadata(format!("/proc/{pid}/exe")).ok()?;
    let file_name = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let stem = file_name(&program)
        .trim_end_matches(|it: char| it.is_ascii_digit() || it == '.')
        .to_owned();

    let (mut is_lasting, mut is_script) = (true, false);
    let (id, word, fingerprint) = if let Some(app) = flatpak_value(pid, "name") {
        (format!("flatpak:{app}"), app, SYSTEM.into())
    } else if let Some(snap) = program
        .strip_prefix("/snap")
        .ok()
        .and_then(|inside| inside.iter().next())
    {
        (
            format!("snap:{}", snap.display()),
            file_name(&program),
            SYSTEM.into(),
        )
    } else if !INTERPRETERS.contains(&stem.as_str()) && !stem.starts_with("wine") {
        (
            program.display().to_string(),
            file_name(&program),
            fingerprint(&program, &running),
        )
    } else if let Some((script, metadata)) = script(&process) {
        is_script = true;
        let is_system = fingerprint(&program, &running) == SYSTEM;
        let stamp = if is_system {
            fingerprint(&script, &metadata)
        } else {
            stamp(&running) + &stamp(&metadata)
        };
        (
            format!("{stem}:{}", script.display()),
            file_name(&script),
            stamp,
        )
    } else {
        is_lasting = false;
        (
            format!("{stem}:process {pid}"),
            file_name(&program),
            started.to_string(),
        )
    };

    let (name, kind) = catalogue::describe(&word, fingerprint == SYSTEM);
    let is_ourselves = fs::metadata("/proc/self/exe").is_ok_and(|own| is_same_file(&own, &running));
    let kind = if is_ourselves || file_name(&program).starts_with("mcptend") {
        Kind::Own
    } else {
        kind
    };
    Some(Identity {
        id,
        name: Clean::plain(&name).shortened(40),
        kind,
        fingerprint,
        started,
        is_lasting,
        is_script,
    })
}

/// The first argument that is no option. After an option that takes code or a path of its own, there is no telling.
fn script(process: &Process) -> Option<(PathBuf, Metadata)> {
    let is_plain_option =
        |word: &String| ["-u", "-s", "-E", "-I", "-B", "-w", "-jar"].contains(&word.as_str());
    let word = process
        .cmdline()
        .ok()?
        .into_iter()
        .skip(1)
        .find(|word| !is_plain_option(word))?;
    let path = process
        .cwd()
        .ok()?
        .join(Some(word).filter(|word| !word.starts_with('-'))?)
        .canonicalize()
        .ok()?;
    fs::metadata(&path)
        .ok()
        .filter(Metadata::is_file)
        .map(|metadata| (path, metadata))
}

fn fingerprint(path: &Path, running: &Metadata) -> String {
    let is_installed = SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
        && running.uid() == 0
        && running.mode() & 0o022 == 0
        // In a mount namespace, any file can be given this path. One that an update has replaced has no links left.
        && (running.nlink() == 0 || fs::metadata(path).is_ok_and(|named| is_same_file(&named, running)));
    if is_installed {
        SYSTEM.into()
    } else {
        stamp(running)
    }
}

/// No program can set a file's change time, so this differs after any write, and costs less than a hash.
fn stamp(file: &Metadata) -> String {
    format!(
        "{}-{}-{}.{};",
        file.ino(),
        file.size(),
        file.ctime(),
        file.ctime_nsec()
    )
}

fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

fn flatpak_value(pid: u32, key: &str) -> Option<String> {
    let path = PathBuf::from(format!("/proc/{pid}/root/.flatpak-info"));
    let info = fs::read_to_string(Some(path).filter(|path| path.is_file())?).ok()?;
    info.lines()
        .find_map(|line| Some(line.strip_prefix(key)?.strip_prefix('=')?.to_owned()))
}

/// A Flatpak app reaches the accessibility bus through a proxy in its sandbox.
pub fn speaks_for(pid: u32, app: u32) -> bool {
    let sandbox = |pid| flatpak_value(pid, "instance-id");
    pid == app || sandbox(app).is_some_and(|instance| sandbox(pid) == Some(instance))
}

/// A program that the app merely starts is another app. Its helpers run the same program, or share its sandbox.
pub fn is_part_of(pid: u32, app: u32) -> bool {
    let program = |pid: u32| fs::read_link(format!("/proc/{pid}/exe")).ok();
    speaks_for(pid, app)
        || (program(pid).is_some_and(|it| Some(it) == program(app)) && is_helper(pid, app))
}

fn is_helper(pid: u32, app: u32) -> bool {
    let is_same_app = || {
        identity(pid)
            .zip(identity(app))
            .is_some_and(|(one, other)| one.id == other.id)
    };
    ancestors(pid).any(|ancestor| ancestor == app) && is_same_app()
}

pub fn ancestors(pid: u32) -> impl Iterator<Item = u32> {
    let parent = |&pid: &u32| {
        Some(Process::new(pid as i32).ok()?.stat().ok()?.ppid as u32).filter(|&it| it != 0)
    };
    std::iter::successors(parent(&pid), parent).take(1000)
}
