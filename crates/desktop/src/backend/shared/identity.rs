//! Who a process is, given what the system says about it.

use std::collections::HashMap;
use std::sync::Mutex;

use mcptend_redact::Clean;

use crate::model::{Identity, Kind};

/// Their signature says nothing about the code that they run.
const INTERPRETERS: &str = "python pythonw pypy perl ruby rubyw node deno bun electron java javaw mono dotnet wish lua \
    osascript applet droplet wscript cscript mshta rundll dllhost autohotkey* wine*";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub pid: u32,
    pub started: u64,
    /// Of its program, with forward slashes.
    pub path: String,
}

pub enum Origin {
    /// The system has checked who made it, so an update keeps its grant.
    Vouched { id: String, maker: String },
    /// It is known by its path and, if the file can be read, by its digest.
    Unsigned { digest: Option<String> },
}

/// Each kind with the names that give it away, in lower case. A name that ends in `*` is the start of one.
pub type Kinds = [(Kind, &'static str); 4];

impl Process {
    /// The name of its program, without `.exe`.
    pub fn program(&self) -> &str {
        let file = self.path.rsplit('/').next().unwrap_or_default();
        file.rsplit_once('.')
            .filter(|(_, ending)| ending.eq_ignore_ascii_case("exe"))
            .map_or(file, |(stem, _)| stem)
    }

    pub fn identity(&self, name: &str, kind: Kind, origin: Origin) -> Identity {
        let program = self.program().to_lowercase();
        let stem = program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let origin = Some(origin).filter(|_| !is_among(stem, INTERPRETERS));
        let (id, fingerprint, is_lasting) = match origin {
            Some(Origin::Vouched { id, maker }) => (id, format!("by {maker}"), true),
            Some(Origin::Unsigned {
                digest: Some(digest),
            }) => (self.path.clone(), digest, true),
            _ => (
                format!("{stem}:process {}", self.pid),
                self.started.to_string(),
                false,
            ),
        };
        let kind = if self.pid == std::process::id() || program.starts_with("mcptend") {
            Kind::Own
        } else {
            kind
        };
        let name = Clean::plain(name).shortened(40);
        Identity {
            id,
            name,
            kind,
            fingerprint,
            started: self.started,
            is_lasting,
            is_script: false,
        }
    }
}

pub fn is_among(name: &str, names: &str) -> bool {
    let name = name.to_lowercase();
    names.split_whitespace().any(|it| {
        it.strip_suffix('*')
            .map_or(name == it, |start| name.starts_with(start))
    })
}

pub fn kind(kinds: &Kinds, name: &str) -> Kind {
    kinds
        .iter()
        .find(|(_, names)| is_among(name, names))
        .map_or(Kind::Ordinary, |(kind, _)| *kind)
}

pub fn ancestors(pid: u32, parent: impl Fn(u32) -> Option<u32>) -> impl Iterator<Item = u32> {
    std::iter::successors(parent(pid), move |&pid| parent(pid)).take(1000)
}

/// A permit asks at every step, and checking a signature can take a second.
#[derive(Default)]
pub struct Identities(Mutex<HashMap<u32, (Process, Identity)>>);

impl Identities {
    pub fn of(&self, process: Process, work_out: impl FnOnce(&Process) -> Identity) -> Identity {
        if let Some((_, identity)) = crate::lock(&self.0)
            .get(&process.pid)
            .filter(|(known, _)| *known == process)
        {
            return identity.clone();
        }
        let identity = work_out(&process);
        crate::lock(&self.0).insert(process.pid, (process, identity.clone()));
        identity
    }
}

impl Origin {
    pub fn unsigned(path: &str) -> Self {
        Self::Unsigned {
            digest: digest(path).ok(),
        }
    }
}

fn digest(path: &str) -> std::io::Result<String> {
    use sha2::Digest;
    use std::io::Read;
    let (mut file, mut hasher, mut block) = (
        std::fs::File::open(path)?,
        sha2::Sha256::new(),
        vec![0; 1 << 16],
    );
    while let length @ 1.. = file.read(&mut block)? {
        hasher.update(&block[..length]);
    }
    Ok(hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect())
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
        assert_eq!((identity().id.as_str(), before.is_lasting), (path, true));
        assert_ne!(identity().fingerprint, before.fingerprint);
        assert!(
            !process(path)
                .identity("App", Kind::Ordinary, Origin::unsigned(""))
                .is_lasting
        );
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
        assert_eq!(
            signed(&Process {
                pid: std::process::id(),
                ..process("/renamed")
            })
            .kind,
            Kind::Own
        );
    }

    #[test]
    fn an_identity_is_worked_out_again_for_another_program_or_process() {
        let identities = Identities::default();
        let first = identities.of(process("/a"), signed);
        assert_eq!(identities.of(process("/a"), |_| unreachable!()), first);
        assert_eq!(
            identities
                .of(
                    Process {
                        started: 8,
                        ..process("/a")
                    },
                    signed
                )
                .started,
            8
        );
        assert!(
            !identities
                .of(
                    Process {
                        started: 8,
                        ..process("/python")
                    },
                    signed
                )
                .is_lasting
        );
    }
}
