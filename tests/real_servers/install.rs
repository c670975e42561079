//! Installs the pinned servers, once for all tests and all runs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// `wheels` stands in for PyPI when uv runs. The `old` folders go on `PYTHONPATH`, to mismatch server and SDK.
const SCRIPT: &str = "
npm install --prefix npm --no-package-lock --no-audit --no-fund \
    @modelcontextprotocol/server-everything@2026.8.31 \
    @modelcontextprotocol/server-filesystem@2026.8.31 \
    @modelcontextprotocol/server-memory@2026.8.31
python3 -m venv venv
venv/bin/pip download --dest wheels mcp-server-time==2026.10.19 mcp-server-git==2026.10.19 mcp==2.4.1
venv/bin/pip install --no-index --find-links wheels mcp-server-time==2026.10.19 mcp-server-git==2026.10.19
venv/bin/pip install uv==0.13.15
venv/bin/pip install --no-deps --target old-server mcp-server-time==2025.9.25
venv/bin/pip install --target old-sdk mcp==1.12.0
";

pub static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("real-servers");
    fs::create_dir_all(&folder).unwrap();
    let lock = File::create(folder.with_extension("lock")).unwrap();
    lock.lock().unwrap();

    // A virtual environment does not survive a move, so the stamp holds its place too.
    let (stamp, wanted) = (folder.join("installed"), format!("{}{SCRIPT}", folder.display()));
    if fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        fs::remove_dir_all(&folder).unwrap();
        fs::create_dir(&folder).unwrap();
        let output = Command::new("/bin/sh").args(["-ec", SCRIPT]).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "cannot install the servers:\n{}", String::from_utf8_lossy(&output.stderr));
        fs::write(stamp, wanted).unwrap();
    }
    folder
});
