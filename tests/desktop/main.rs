//! The real programs on a desktop of their own, with real apps, the official SDK's client, and a
//! person at the prompt. `.ci/desktop` installs the packages that they need, and runs them.
#![cfg(target_os = "linux")]

// What the tests are built from.
mod agent;
mod desktop;
mod fixtures;
mod person;

// The tests.
mod app;
mod bad_input;
mod gnome;
mod grants;
mod menus;
mod reach;
mod scaled;
mod tasks;
mod tools;
mod traps;
mod wayland;
mod xwayland;
