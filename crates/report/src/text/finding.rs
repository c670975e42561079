use mcptend_diagnose::Severity;
use unicode_width::UnicodeWidthChar;

use super::{AMBER, BLUE, BOLD, GREEN, RED, paint};
use crate::Finding;

/// As a compiler would print it. `alike` are the same finding in other files.
pub fn finding(finding: &Finding, alike: &[&Finding]) -> String {
    let (style, word) = match finding.severity {
        Severity::Error => (RED, "error"),
        Severity::Warning => (AMBER, "warning"),
        Severity::Info => (BLUE, "note"),
    };
    let number = finding
        .region
        .map_or(String::new(), |region| region.line.to_string());
    let margin = " ".repeat(number.len().max(2));
    let suspected = if finding.is_suspected {
        " (suspected)"
    } else {
        ""
    };
    let mut text = format!(
        "  {}{suspected}: {}\n",
        paint(style.bold(), format!("{word}[{}]", finding.code)),
        paint(BOLD, &finding.message)
    );
    text += &format!("  {margin}{} {}\n", paint(BLUE, "-->"), place(finding));
    if let Some(snippet) = &finding.snippet {
        let width = |characters: usize| {
            snippet
                .text
                .chars()
                .take(characters)
                .map(|character| character.width().unwrap_or(0))
                .sum::<usize>()
        };
        let (start, length) = (
            width(snippet.start),
            (width(snippet.end) - width(snippet.start)).max(1),
        );
        text += &format!(
            "  {} {}\n",
            paint(BLUE, format!("{number:>2} |")),
            snippet.text
        );
        text += &format!(
            "  {margin} {} {}{}\n",
            paint(BLUE, "|"),
            " ".repeat(start),
            paint(style, "^".repeat(length))
        );
    }
    for other in alike.iter().filter(|other| place(other) != place(finding)) {
        text += &format!("  {margin} {} also at {}\n", paint(BLUE, "="), place(other));
    }
    let label = hint_label(finding.proven, finding.fix.is_some());
    let label = if finding.proven {
        paint(GREEN, label)
    } else {
        label.into()
    };
    if let Some(hint) = &finding.hint {
        text += &format!("  {margin} {} {label}: {hint}\n", paint(BLUE, "="));
    }
    if let Some(concern) = finding.fix.as_ref().and_then(|fix| fix.concern.as_ref()) {
        let label = paint(AMBER, "for review");
        text += &format!("  {margin} {} {label}: {concern}\n", paint(BLUE, "="));
    }
    text
}

pub fn hint_label(is_proven: bool, has_edit: bool) -> &'static str {
    match (is_proven, has_edit) {
        (true, true) => "fix (tried, and the server started)",
        (true, false) => "help (the cause is proven)",
        (false, true) => "fix (not proven)",
        (false, false) => "help",
    }
}

pub(super) fn place(finding: &Finding) -> String {
    finding
        .region
        .map_or(finding.short_path.to_string(), |region| {
            format!("{}:{}:{}", finding.short_path, region.line, region.column)
        })
}
