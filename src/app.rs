//! The tray app.
#![windows_subsystem = "windows"]

fn main() -> anyhow::Result<()> {
    mcptend_app::run()
}
