//! SARIF 2.1.0, for code scanning and editors.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use mcptend_config::fingerprint;
use mcptend_diagnose::{Rule, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use crate::{Finding, Region, Report, rule_page};

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// Code scanning wants a place for every result.
const START_OF_FILE: Region = Region {
    line: 1,
    column: 1,
    end_line: 1,
    end_column: 1,
};

/// Paths are relative to `folder` where they lie inside it.
pub fn sarif(report: &Report, folder: &Path) -> Json {
    let findings: Vec<&Finding> = report
        .findings
        .iter()
        .filter(|finding| finding.severity != Severity::Info)
        .collect();
    let codes: BTreeSet<&str> = findings.iter().map(|finding| finding.code).collect();
    let rules: Vec<Json> = codes
        .into_iter()
        .filter_map(Rule::named)
        .map(descriptor)
        .collect();
    let mut seen = HashMap::new();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "mcptend", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(|finding| result(finding, folder, &mut seen)).collect::<Json>(),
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
        "defaultConfiguration": {"level": if rule.severity == Severity::Info { json!("note") } else { json!(rule.severity) }},
    })
}

/// `seen` counts the results of each identity, so that two of one rule in one entry stay apart.
fn result(finding: &Finding, folder: &Path, seen: &mut HashMap<String, usize>) -> Json {
    let path = Path::new(&*finding.path);
    let encode = |path: &Path| {
        utf8_percent_encode(&path.to_string_lossy().replace('\\', "/"), ESCAPED_IN_PATHS)
            .to_string()
    };
    let uri = path.strip_prefix(folder).map_or_else(
        |_| {
            format!(
                "file:///{}",
                encode(path).trim_start_matches('/').replacen("%3A", ":", 1)
            )
        },
        encode,
    );
    let server = finding.server.as_deref();
    let parts = [
        server.map(|server| format!("{server}:")),
        Some(finding.message.to_string()),
        finding.hint.as_ref().map(|hint| format!("Hint: {hint}")),
    ];
    // In SARIF, brackets make a link.
    let text = parts
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
        .replace("](", "\\](");
    // It leaves out the line and the wording, so that it outlasts an edit nearby and a new release.
    let identity = fingerprint(&[
        finding.code,
        &uri,
        server.unwrap_or(""),
        finding.agent.unwrap_or(""),
    ]);
    let occurrence = seen
        .entry(identity.clone())
        .and_modify(|count| *count += 1)
        .or_insert(1);
    let mut result = json!({
        "ruleId": finding.code,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri},
            "region": region(finding.region.unwrap_or(START_OF_FILE)),
        }}],
        "partialFingerprints": {"mcptend/v1": format!("{identity}:{occurrence}")},
    });
    if let Some(fix) = finding
        .fix
        .as_ref()
        .filter(|fix| !fix.replacements.is_empty())
    {
        let replacements = fix.replacements.iter().map(|replacement| {
            let mut deleted = region(replacement.region);
            (deleted["byteOffset"], deleted["byteLength"]) = (
                replacement.byte_offset.into(),
                replacement.byte_length.into(),
            );
            json!({"deletedRegion": deleted, "insertedContent": {"text": replacement.text}})
        });
        result["fixes"] = json!([{
            "description": {"text": finding.hint.as_ref().unwrap_or(&finding.message)},
            "artifactChanges": [{"artifactLocation": {"uri": uri}, "replacements": replacements.collect::<Json>()}],
            "properties": {"grade": fix.grade},
        }]);
    }
    result
}

fn region(region: Region) -> Json {
    json!({"startLine": region.line, "startColumn": region.column, "endLine": region.end_line, "endColumn": region.end_column})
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
