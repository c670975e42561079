//! Installs the pinned servers, once for all tests and all runs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use mcptend_testkit::download_into;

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

    // A virtual environment survives neither a move nor the loss of its Python.
    let stamp = folder.join("installed");
    let wanted = format!("{}{SCRIPT}", folder.display());
    let is_current = fs::read_to_string(&stamp).is_ok_and(|found| found == wanted);
    if !is_current || !folder.join("venv/bin/python").exists() {
        fs::remove_dir_all(&folder).unwrap();
        download_into(&folder, SCRIPT);
        fs::write(stamp, wanted).unwrap();
    }
    folder
});
