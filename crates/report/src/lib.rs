//! What a run found, as plain data, and its renderings. Every text in it has been masked and escaped.

mod manual;
mod model;
mod sarif;
pub mod text;

pub use manual::{agents_page, rule_page, rules_page};
pub use model::{Config, Probe, Report, Row, Server, Version};
pub use sarif::sarif;

/// The JSON Schema of [`Report`].
pub fn schema() -> serde_json::Value {
    schemars::generate::SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<Report>()
        .to_value()
}
