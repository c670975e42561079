//! SARIF 2.1.0, for code scanning and editors.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use mcptend_config::fingerprint;
use mcptend_diagnose::Rule;
use mcptend_model::{Finding, Fix, Region, Replacement, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use crate::manual::rule_page;
use crate::model::Report;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// Code scanning wants a place for every result.
const START_OF_FILE: Region = Region::start_of_line(1);

/// Paths are relative to `folder` where they lie inside it.
pub fn sarif(report: &Report, folder: &Path) -> Json {
    let findings: Vec<&Finding> = report
        .findings
        .iter()
        .filter(|finding| finding.severity != Severity::Info)
        .collect();
    let codes: BTreeSet<&str> = findings
        .iter()
        .map(|finding| finding.code.as_str())
        .collect();
    let rules: Vec<Json> = codes
        .into_iter()
        .filter_map(Rule::named)
        .map(descriptor)
        .collect();
    let mut fingerprints = Fingerprints::default();
    let results: Vec<Json> = findings
        .iter()
        .map(|finding| result(finding, folder, &mut fingerprints))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "mcptend", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn descriptor(rule: &Rule) -> Json {
    json!({
        "id": rule.code,
        "name": rule.code,
        "shortDescription": {"text": rule.meaning},
        "fullDescription": {"text": format!("{} {}", rule.meaning, rule.why)},
        "help": {"text": format!("{} {}", rule.why, rule.cure), "markdown": rule_page(rule)},
        "defaultConfiguration": {"level": level(rule.severity)},
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

fn result(finding: &Finding, folder: &Path, fingerprints: &mut Fingerprints) -> Json {
    let uri = uri(Path::new(&*finding.path), folder);
    let mut result = json!({
        "ruleId": finding.code,
        "level": level(finding.severity),
        "message": {"text": message(finding)},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri},
            "region": region(finding.region.unwrap_or(START_OF_FILE)),
        }}],
        "partialFingerprints": {"mcptend/v1": fingerprints.next_for(finding, &uri)},
        "properties": {"confidence": finding.confidence},
    });
    if let Some(fix) = &finding.fix
        && !fix.replacements.is_empty()
    {
        result["fixes"] = json!([sarif_fix(fix, finding, &uri)]);
    }
    result
}

/// By these, code scanning knows a result again in a later run.
#[derive(Default)]
struct Fingerprints {
    /// So that two results of one rule in one entry stay apart.
    occurrences: HashMap<String, usize>,
}

impl Fingerprints {
    /// It leaves out the line and the wording, so that it outlasts an edit nearby and a new release.
    fn next_for(&mut self, finding: &Finding, uri: &str) -> String {
        let identity = fingerprint(&[
            finding.code.as_str(),
            uri,
            finding.server.as_deref().unwrap_or(""),
            finding.agent.unwrap_or(""),
        ]);
        let occurrence = self.occurrences.entry(identity.clone()).or_default();
        *occurrence += 1;
        format!("{identity}:{occurrence}")
    }
}

fn uri(path: &Path, folder: &Path) -> String {
    if let Ok(relative) = path.strip_prefix(folder) {
        return percent_encoded(relative);
    }
    // The colon after a Windows drive letter stays a colon.
    let absolute = percent_encoded(path).replacen("%3A", ":", 1);
    format!("file:///{}", absolute.trim_start_matches('/'))
}

fn percent_encoded(path: &Path) -> String {
    let with_slashes = path.to_string_lossy().replace('\\', "/");
    utf8_percent_encode(&with_slashes, ESCAPED_IN_PATHS).to_string()
}

fn message(finding: &Finding) -> String {
    let mut text = match &finding.server {
        Some(server) => format!("{server}: {}", finding.message),
        None => finding.message.to_string(),
    };
    if let Some(hint) = &finding.hint {
        text += &format!(" Hint: {hint}");
    }
    // In SARIF, brackets make a link.
    text.replace("](", "\\](")
}

fn sarif_fix(fix: &Fix, finding: &Finding, uri: &str) -> Json {
    let replacements: Vec<Json> = fix.replacements.iter().map(replacement).collect();
    json!({
        "description": {"text": finding.hint.as_ref().unwrap_or(&finding.message)},
        "artifactChanges": [{"artifactLocation": {"uri": uri}, "replacements": replacements}],
        "properties": {"grade": fix.grade},
    })
}

fn replacement(replacement: &Replacement) -> Json {
    let mut deleted = region(replacement.region);
    deleted["byteOffset"] = replacement.byte_offset.into();
    deleted["byteLength"] = replacement.byte_length.into();
    json!({"deletedRegion": deleted, "insertedContent": {"text": replacement.text}})
}

fn region(region: Region) -> Json {
    json!({
        "startLine": region.line,
        "startColumn": region.column,
        "endLine": region.end_line,
        "endColumn": region.end_column,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_has_the_texts_that_code_scanning_requires_within_its_limit() {
        for rule in Rule::all() {
            let descriptor = descriptor(rule);
            for key in ["shortDescription", "fullDescription", "help"] {
                let length = descriptor[key]["text"]
                    .as_str()
                    .unwrap()
                    .trim()
                    .chars()
                    .count();
                assert!((1..=1024).contains(&length), "{key} of {}", rule.code);
            }
        }
    }
}
