//! How the status file writes a [`Finding`], for `#[serde(with)]`.
//!
//! The file, the agent and the server are on the entry that holds the finding, so they are not repeated. The snippet
//! and the replacements are left out because they quote the config, and the status file holds no value from it.

use mcptend_redact::Clean;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::finding::{Finding, Fix, Region};
use crate::history::Seen;
use crate::rating::{Confidence, Kind, Severity};
use crate::rule_id::RuleId;

#[derive(Serialize, Deserialize)]
struct Stored {
    severity: Severity,
    kind: Kind,
    code: RuleId,
    /// The first release did not write it, and then the message stands for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    title: Option<Clean>,
    message: Clean,
    hint: Option<Clean>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Clean>,
    line: Option<usize>,
    proven: bool,
    /// The first release did not write it.
    confidence: Option<Confidence>,
    /// The preview of an edit that `mcptend fix` offers.
    fix: Option<Vec<Clean>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    for_review: Option<Clean>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seen: Option<Seen>,
}

impl From<&Finding> for Stored {
    fn from(finding: &Finding) -> Self {
        let offered = finding.fix.as_ref().filter(|fix| fix.is_offered);
        Self {
            severity: finding.severity,
            kind: finding.kind,
            code: finding.code.clone(),
            title: (finding.title != finding.message).then(|| finding.title.clone()),
            message: finding.message.clone(),
            changes: finding.changes.clone(),
            hint: finding.hint.clone(),
            line: finding.line(),
            proven: finding.proven,
            confidence: Some(finding.confidence),
            fix: offered.map(|fix| fix.preview.clone()),
            for_review: offered.and_then(|fix| fix.concern.clone()),
            seen: finding.seen,
        }
    }
}

impl From<Stored> for Finding {
    fn from(stored: Stored) -> Self {
        let assumed = if stored.proven {
            Confidence::Certain
        } else {
            Confidence::Likely
        };
        let fix = stored.fix.map(|preview| Fix {
            preview,
            ..Fix::new(stored.for_review, true)
        });
        Self {
            title: stored.title.unwrap_or_else(|| stored.message.clone()),
            hint: stored.hint,
            changes: stored.changes,
            region: stored.line.map(Region::start_of_line),
            proven: stored.proven,
            seen: stored.seen,
            confidence: stored.confidence.unwrap_or(assumed),
            fix,
            ..Self::new(stored.code, stored.severity, stored.kind, stored.message)
        }
    }
}

impl Finding {
    /// What is left of it in the status file, so that a status in memory equals the same one read back.
    pub fn as_stored(&self) -> Self {
        Stored::from(self).into()
    }
}

pub fn serialize<S: Serializer>(finding: &Finding, serializer: S) -> Result<S::Ok, S::Error> {
    Stored::from(finding).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Finding, D::Error> {
    Stored::deserialize(deserializer).map(Finding::from)
}

/// The same for a list of findings.
pub mod list {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Stored;
    use crate::finding::Finding;

    pub fn serialize<S: Serializer>(
        findings: &[Finding],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(findings.iter().map(Stored::from))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<Finding>, D::Error> {
        let stored = Vec::<Stored>::deserialize(deserializer)?;
        Ok(stored.into_iter().map(Finding::from).collect())
    }
}
