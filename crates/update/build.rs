//! The feed names its archives by target, which Cargo tells only a build script.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").expect("Cargo sets it");
    println!("cargo::rustc-env=TARGET={target}");
}
