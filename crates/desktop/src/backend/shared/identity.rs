//! Works out which app a process is, from what the system says about it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::sync::Mutex;

use mcptend_redact::Clean;
use sha2::{Digest, Sha256};

use crate::locks::lock;
use crate::model::{Identity, Kind};

/// Programs that run others' code, so that their signature says nothing about the app. The format is
/// that of [`is_among`].
const INTERPRETERS: &str = "python pythonw pypy perl ruby rubyw node deno bun electron java javaw \
    mono dotnet wish lua osascript applet droplet wscript cscript mshta rundll dllhost \
    autohotkey* wine*";
const NAME_LENGTH: usize = 40;
/// Ends the walk up the process tree even if the parents form a loop.
const ANCESTOR_LIMIT: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub pid: u32,
    pub started: u64,
    /// The path of its program, with forward slashes.
    pub path: String,
}

/// What is known of where a program comes from.
pub enum Origin {
    /// The system has checked who made it, so an update keeps its grant.
    Vouched { id: String, maker: String },
    /// It is known by its path and, if the file can be read, by its digest.
    Unsigned { digest: Option<String> },
}

/// Each kind of app with the names that give it away, in the format of [`is_among`].
pub type Kinds = [(Kind, &'static str); 4];

/// The part of an [`Identity`] that a grant is tied to.
struct GrantKey {
    id: String,
    fingerprint: String,
    is_lasting: bool,
}

impl Process {
    /// The name of its program, without `.exe`.
    pub fn program(&self) -> &str {
        let file = self.path.rsplit('/').next().unwrap_or_default();
        match file.rsplit_once('.') {
            Some((stem, extension)) if extension.eq_ignore_ascii_case("exe") => stem,
            _ => file,
        }
    }

    /// `kind` is overruled for mcptend's own programs, and `origin` for interpreters.
    pub fn identity(&self, name: &str, kind: Kind, origin: Origin) -> Identity {
        let key = self.grant_key(origin);
        Identity {
            id: key.id,
            name: Clean::plain(name).shortened(NAME_LENGTH),
            kind: if self.is_own() { Kind::Own } else { kind },
            fingerprint: key.fingerprint,
            started: self.started,
            is_lasting: key.is_lasting,
            is_script: false,
        }
    }

    fn is_own(&self) -> bool {
        self.pid == std::process::id() || self.program().to_lowercase().starts_with("mcptend")
    }

    fn grant_key(&self, origin: Origin) -> GrantKey {
        if is_among(&self.program_without_version(), INTERPRETERS) {
            return self.key_for_this_process_only();
        }
        match origin {
            Origin::Vouched { id, maker } => GrantKey {
                id,
                fingerprint: format!("by {maker}"),
                is_lasting: true,
            },
            Origin::Unsigned {
                digest: Some(digest),
            } => GrantKey {
                id: self.path.clone(),
                fingerprint: digest,
                is_lasting: true,
            },
            Origin::Unsigned { digest: None } => self.key_for_this_process_only(),
        }
    }

    fn key_for_this_process_only(&self) -> GrantKey {
        GrantKey {
            id: format!("{}:process {}", self.program_without_version(), self.pid),
            fingerprint: self.started.to_string(),
            is_lasting: false,
        }
    }

    /// `python` for `Python3.13`.
    fn program_without_version(&self) -> String {
        let is_of_version = |character: char| character.is_ascii_digit() || character == '.';
        self.program()
            .to_lowercase()
            .trim_end_matches(is_of_version)
            .into()
    }
}

/// Whether a name, in any case, is in a list. The list is in lower case and separated by spaces,
/// and an entry that ends in `*` is a prefix.
pub fn is_among(name: &str, names: &str) -> bool {
    let name = name.to_lowercase();
    names
        .split_whitespace()
        .any(|entry| match entry.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix),
            None => name == entry,
        })
}

/// The first kind that lists the name.
pub fn kind(kinds: &Kinds, name: &str) -> Kind {
    kinds
        .iter()
        .find(|(_, names)| is_among(name, names))
        .map_or(Kind::Ordinary, |(kind, _)| *kind)
}

/// The parent of a process, its parent, and so on.
pub fn ancestors(pid: u32, parent: impl Fn(u32) -> Option<u32>) -> impl Iterator<Item = u32> {
    std::iter::successors(parent(pid), move |&pid| parent(pid)).take(ANCESTOR_LIMIT)
}

/// A cache of identities, by pid. A permit asks at every step, and checking a signature can take a
/// second.
#[derive(Default)]
pub struct Identities(Mutex<HashMap<u32, (Process, Identity)>>);

impl Identities {
    /// Calls `work_out` unless the cache has this very process, with the same start and program.
    pub fn of(&self, process: Process, work_out: impl FnOnce(&Process) -> Identity) -> Identity {
        if let Some(identity) = self.cached(&process) {
            return identity;
        }
        let identity = work_out(&process);
        lock(&self.0).insert(process.pid, (process, identity.clone()));
        identity
    }

    fn cached(&self, process: &Process) -> Option<Identity> {
        match lock(&self.0).get(&process.pid) {
            Some((known, identity)) if known == process => Some(identity.clone()),
            _ => None,
        }
    }
}

impl Origin {
    /// Reads the whole program, to take its digest.
    pub fn unsigned(path: &str) -> Self {
        Self::Unsigned {
            digest: digest(path).ok(),
        }
    }
}

/// The SHA-256 of a file, in hexadecimal.
fn digest(path: &str) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut hasher = Sha256::new();
    let mut block = vec![0; 64 * 1024];
    loop {
        let length = file.read(&mut block)?;
        if length == 0 {
            break;
        }
        hasher.update(&block[..length]);
    }
    let digest = hasher.finalize();
    Ok(digest.iter().map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn process(path: &str) -> Process {
        Process {
            pid: u32::MAX,
            started: 7,
            path: path.into(),
        }
    }

    fn signed(process: &Process) -> Identity {
        process.identity(
            "App",
            Kind::Ordinary,
            Origin::Vouched {
                id: "app".into(),
                maker: "Maker".into(),
            },
        )
    }

    #[test]
    fn an_unsigned_program_loses_its_grant_when_its_file_changes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = file.path().to_str().unwrap();
        let identity = || process(path).identity("App", Kind::Ordinary, Origin::unsigned(path));
        let before = identity();
        std::fs::write(path, "another program").unwrap();
        assert_eq!(identity().id, path);
        assert!(before.is_lasting);
        assert_ne!(identity().fingerprint, before.fingerprint);

        let unreadable = process(path).identity("App", Kind::Ordinary, Origin::unsigned(""));
        assert!(!unreadable.is_lasting);
    }

    #[test]
    fn a_signed_interpreter_is_granted_one_process_at_a_time() {
        for path in [
            "C:/Python313/pythonw.EXE",
            "/opt/bin/python3.13",
            "C:/Windows/System32/rundll32.exe",
        ] {
            let identity = signed(&process(path));
            assert!(
                !identity.is_lasting && identity.id.ends_with(":process 4294967295"),
                "{identity:?}"
            );
        }
        assert!(signed(&process("C:/Apps/Javelin.exe")).is_lasting);
    }

    #[test]
    fn our_own_programs_are_known_whatever_signed_them() {
        assert_eq!(signed(&process("C:/Tools/MCPtend-app.exe")).kind, Kind::Own);
        let this_process = Process {
            pid: std::process::id(),
            ..process("/renamed")
        };
        assert_eq!(signed(&this_process).kind, Kind::Own);
    }

    #[test]
    fn an_identity_is_worked_out_again_for_another_program_or_process() {
        let identities = Identities::default();
        let first = identities.of(process("/a"), signed);
        assert_eq!(identities.of(process("/a"), |_| unreachable!()), first);

        let restarted = |path| Process {
            started: 8,
            ..process(path)
        };
        assert_eq!(identities.of(restarted("/a"), signed).started, 8);
        assert!(!identities.of(restarted("/python"), signed).is_lasting);
    }
}
