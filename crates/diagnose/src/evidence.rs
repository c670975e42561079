//! What a rule is given: the thing that it judges, and the machine to ask about anything else.
//!
//! A rule about a server that was started gets an [`Attempt`](crate::Attempt), which adds what the probe observed.

use mcptend_config::{Entry, Reading};
use mcptend_probe::Observation;

use crate::machine::Machine;

/// For a rule about one entry, before anything is started.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub entry: &'a Entry,
    pub machine: &'a dyn Machine,
}

/// For a rule about a config file, as one agent reads it.
#[derive(Clone, Copy)]
pub struct FileEvidence<'a> {
    pub reading: &'a Reading,
    pub machine: &'a dyn Machine,
}

/// For a rule that compares entries with one another.
#[derive(Clone, Copy)]
pub struct AcrossEvidence<'a> {
    pub subjects: &'a [Subject<'a>],
    pub machine: &'a dyn Machine,
}

/// An entry among all the others.
pub struct Subject<'a> {
    pub entry: &'a Entry,
    /// What its probe saw, if it works.
    pub seen: Option<&'a Observation>,
    /// The user has marked its set-up as intended.
    pub is_intended: bool,
    /// It is known to fail.
    pub is_broken: bool,
}
