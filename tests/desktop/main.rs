//! The real programs on a desktop of their own, with real apps, the official SDK's client, and a person at the prompt.
//! `.ci/desktop` installs the packages that they need, and runs them.
#![cfg(target_os = "linux")]

mod agent;
mod app;
mod bad_input;
mod desktop;
mod grants;
mod menus;
mod person;
mod scaled;
mod tasks;
mod tools;
mod traps;
mod wayland;

/// More characters that no layout has than a keyboard has spare keys.
const NOTE: &str = "Héllo wörld — 日本語 🙂 Ωμέγα абвгдежзийклмнопрстуфхцчшщъыьэюя";
