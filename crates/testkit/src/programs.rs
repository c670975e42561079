//! The programs that tests use besides mcptend. No test installs any outside `target/`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

/// The interpreter itself, since a version manager's shim needs the real home.
pub(crate) static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let script = "import sys; assert sys.version_info >= (3, 10); print(sys.executable)";
    for python in ["/usr/bin/python3", "python3"] {
        if let Ok(answer) = Command::new(python).args(["-Bc", script]).output()
            && answer.status.success()
        {
            return String::from_utf8(answer.stdout).unwrap().trim().into();
        }
    }
    panic!("the tests need Python 3.10 or later");
});

/// Runs a shell script that downloads with npm or pip, and returns what it prints. They read the user's settings,
/// which may name a mirror, but write only in `folder`.
#[track_caller]
pub fn download_into(folder: &Path, script: &str) -> String {
    fs::create_dir_all(folder).unwrap();
    let scratch = tempfile::tempdir_in(folder).unwrap();
    let output = Command::new("/bin/sh")
        .args(["-ec", script])
        .current_dir(folder)
        .env("TMPDIR", scratch.path())
        .env("npm_config_cache", scratch.path().join("npm"))
        .env("npm_config_update_notifier", "false")
        .env("PIP_CACHE_DIR", scratch.path().join("pip"))
        .env("PIP_DISABLE_PIP_VERSION_CHECK", "1")
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{script}\nfailed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Panics, and says how to install them, unless these Debian packages are installed. `names` is
/// split at spaces.
#[track_caller]
pub fn require_packages(names: &str) {
    for name in names.split_whitespace() {
        let query = Command::new("dpkg-query")
            .args(["--show", "--showformat=${db:Status-Status}", name])
            .output();
        let is_installed = query.is_ok_and(|answer| answer.stdout.starts_with(b"installed"));
        assert!(
            is_installed,
            "this test needs Debian's {name}; `.ci/desktop --all --install-only` installs it"
        );
    }
}
