//! macOS lends a program's permissions, such as Accessibility, to all that it starts. Type-checked, not run.

#![expect(unsafe_code)]

use std::ffi::{CString, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{io, ptr};

// In the system's library since macOS 10.14, though in no header.
unsafe extern "C" {
    fn responsibility_spawnattrs_setdisclaim(
        attributes: *mut libc::posix_spawnattr_t,
        disclaims: c_int,
    ) -> c_int;
    safe fn responsibility_get_pid_responsible_for_pid(pid: libc::pid_t) -> libc::pid_t;
}

/// Whether a child would get permissions that were given to this program, rather than a terminal's.
pub fn has_own_permissions() -> bool {
    let pid = std::process::id() as libc::pid_t;
    responsibility_get_pid_responsible_for_pid(pid) == pid
}

/// Makes the child answer for itself. It runs `program`, with just the variables that are set on the command, so this
/// comes after all else that is set.
pub fn disclaim(command: &mut Command, program: &Path) -> io::Result<()> {
    let args = [command.get_program()]
        .into_iter()
        .chain(command.get_args())
        .map(OsStr::to_owned);
    let variables = command
        .get_envs()
        .filter_map(|(name, value)| Some([name, value?].join("=".as_ref())));
    let start = Start::new(program, Texts::new(args)?, Texts::new(variables)?)?;
    // SAFETY: all is prepared here, and between fork and exec the closure only makes a system call.
    unsafe { command.pre_exec(move || start.replace_process()) };
    Ok(())
}

/// A list as C has it: pointers to the texts, and a null.
struct Texts {
    _texts: Vec<CString>,
    pointers: Vec<*mut c_char>,
}

impl Texts {
    fn new(texts: impl Iterator<Item = impl AsRef<OsStr>>) -> io::Result<Self> {
        let texts: Vec<CString> = texts
            .map(|text| CString::new(text.as_ref().as_bytes()))
            .collect::<Result<_, _>>()?;
        let pointers = texts
            .iter()
            .map(|text| text.as_ptr().cast_mut())
            .chain([ptr::null_mut()])
            .collect();
        Ok(Self {
            _texts: texts,
            pointers,
        })
    }
}

struct Start {
    program: CString,
    args: Texts,
    variables: Texts,
    attributes: libc::posix_spawnattr_t,
}

// SAFETY: each pointer leads to heap memory that this value owns, and nothing is changed after `new`.
unsafe impl Send for Start {}
// SAFETY: as above.
unsafe impl Sync for Start {}

impl Start {
    fn new(program: &Path, args: Texts, variables: Texts) -> io::Result<Self> {
        let (program, mut attributes) = (
            CString::new(program.as_os_str().as_bytes())?,
            ptr::null_mut(),
        );
        // SAFETY: the attributes are made before they are set, and from then on `start` frees them.
        unsafe {
            succeeded(libc::posix_spawnattr_init(&mut attributes))?;
            let mut start = Self {
                program,
                args,
                variables,
                attributes,
            };
            succeeded(libc::posix_spawnattr_setflags(
                &mut start.attributes,
                libc::POSIX_SPAWN_SETEXEC as i16,
            ))?;
            succeeded(responsibility_spawnattrs_setdisclaim(
                &mut start.attributes,
                1,
            ))?;
            Ok(start)
        }
    }

    /// Like `exec`, it returns only if it fails.
    fn replace_process(&self) -> io::Result<()> {
        let (args, variables) = (
            self.args.pointers.as_ptr(),
            self.variables.pointers.as_ptr(),
        );
        // SAFETY: both lists end in a null, and all that is pointed to lives as long as `self`.
        succeeded(unsafe {
            libc::posix_spawn(
                ptr::null_mut(),
                self.program.as_ptr(),
                ptr::null(),
                &self.attributes,
                args,
                variables,
            )
        })
    }
}

impl Drop for Start {
    fn drop(&mut self) {
        // SAFETY: they were made in `new`, and nothing else frees them.
        unsafe { libc::posix_spawnattr_destroy(&mut self.attributes) };
    }
}

fn succeeded(code: c_int) -> io::Result<()> {
    if code == 0 {
        Ok(())
    } else {
        Err(io::Error::from_raw_os_error(code))
    }
}
