//! A tool that a server offers.

use mcptend_redact::Clean;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tool {
    pub name: Clean,
    pub description: Clean,
    pub tokens: usize,
}
