//! The formats of config files, and the extensions of their syntax.

use std::path::Path;

use serde::Deserialize;

pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Json,
    Json5,
    Toml,
    Yaml,
    Xml,
    Plist,
}

impl Format {
    /// Goes by the file's extension. A file with an unknown one is taken for JSON.
    pub fn of(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default();
        match extension.to_string_lossy().to_lowercase().as_str() {
            "json5" => Self::Json5,
            "toml" => Self::Toml,
            "yaml" | "yml" => Self::Yaml,
            "xml" => Self::Xml,
            "plist" => Self::Plist,
            _ => Self::Json,
        }
    }
}

/// Something beyond a format's strict syntax, which some agents accept and others reject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SyntaxExtension {
    ByteOrderMark,
    Comment,
    TrailingComma,
    EmptyFile,
}
