//! The feed names its archives by target, which Cargo tells only a build script.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!(
        "cargo::rustc-env=TARGET={}",
        std::env::var("TARGET").expect("Cargo sets it")
    );
}
