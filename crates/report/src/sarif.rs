//! SARIF 2.1.0, for code scanning and editors.

use std::collections::BTreeSet;
use std::path::Path;

use mcptend_config::fingerprint;
use mcptend_diagnose::{Rule, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use crate::{Finding, Region, Report};

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Paths are relative to `folder` where they lie inside it.
pub fn sarif(report: &Report, folder: &Path) -> Json {
    let findings: Vec<&Finding> = report.findings.iter().filter(|finding| finding.severity != Severity::Info).collect();
    let codes: BTreeSet<&str> = findings.iter().map(|finding| finding.code).collect();
    let rules: Vec<Json> = codes.into_iter().filter_map(Rule::named).map(descriptor).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "mcptend", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(|finding| result(finding, folder)).collect::<Json>(),
        }],
    })
}

fn descriptor(rule: &Rule) -> Json {
    json!({
        "id": rule.code,
        "name": rule.code,
        "shortDescription": {"text": rule.meaning},
        "fullDescription": {"text": format!("{} {}", rule.meaning, rule.why)},
        "help": {"text": rule.cure},
    })
}

fn result(finding: &Finding, folder: &Path) -> Json {
    let path = Path::new(&*finding.path);
    let encode =
        |path: &Path| utf8_percent_encode(&path.to_string_lossy().replace('\\', "/"), ESCAPED_IN_PATHS).to_string();
    let uri = path
        .strip_prefix(folder)
        .map_or_else(|_| format!("file:///{}", encode(path).trim_start_matches('/').replacen("%3A", ":", 1)), encode);
    let server = finding.server.as_deref();
    let parts = [
        server.map(|server| format!("{server}:")),
        Some(finding.message.to_string()),
        finding.hint.as_ref().map(|hint| format!("Hint: {hint}")),
    ];
    // In SARIF, brackets make a link.
    let text = parts.into_iter().flatten().collect::<Vec<_>>().join(" ").replace("](", "\\](");
    let mut result = json!({
        "ruleId": finding.code,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri},
            "region": finding.region.map_or(json!({"startLine": 1}), region),
        }}],
        "partialFingerprints": {"mcptend/v1": fingerprint(&[finding.code, &uri, server.unwrap_or(""), finding.agent.unwrap_or("")])},
    });
    if let Some(fix) = finding.fix.as_ref().filter(|fix| !fix.replacements.is_empty()) {
        let replacements = fix.replacements.iter().map(|replacement| {
            let mut deleted = region(replacement.region);
            (deleted["byteOffset"], deleted["byteLength"]) =
                (replacement.byte_offset.into(), replacement.byte_length.into());
            json!({"deletedRegion": deleted, "insertedContent": {"text": replacement.text}})
        });
        result["fixes"] = json!([{
            "description": {"text": finding.hint.as_ref().unwrap_or(&finding.message)},
            "artifactChanges": [{"artifactLocation": {"uri": uri}, "replacements": replacements.collect::<Json>()}],
        }]);
    }
    result
}

fn region(region: Region) -> Json {
    json!({"startLine": region.line, "startColumn": region.column, "endLine": region.end_line, "endColumn": region.end_column})
}
