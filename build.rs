//! Has the linker put the code that an ordinary run needs side by side, in the command line that is packaged for Linux.
//!
//! Linux maps a program's file in pieces of 64 KiB or more. Scattered, a fifth of the code brings in most of the rest.

use std::env;
use std::path::Path;

/// `bench/hot_code.py` writes it.
const LINKER_SCRIPT: &str = "packaging/linux/hot-code.ld";

fn main() {
    println!("cargo::rerun-if-changed={LINKER_SCRIPT}");
    let variable = |name| env::var(name).expect("Cargo sets it");
    // Only the folder tells a custom profile's name. Other builds may use a linker that takes no scripts.
    let is_packaged = Path::new(&variable("OUT_DIR"))
        .iter()
        .any(|folder| folder == "packaged");
    if is_packaged && variable("CARGO_CFG_TARGET_OS") == "linux" {
        let root = variable("CARGO_MANIFEST_DIR");
        println!("cargo::rustc-link-arg-bin=mcptend=-T{root}/{LINKER_SCRIPT}");
    }
}
