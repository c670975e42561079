//! Reads what a failing server printed.

use regex_lite::Regex;

/// How many of the last lines may hold the error.
const SEARCHED_LINES: usize = 200;

/// Patterns of lines that surround an error and say nothing about it. Letter case does not count.
const NOISE: &[&str] = &[
    // Stack traces, and the source lines that they quote.
    r"^(at |File .*line \d|Traceback|node:internal|throw |raise |goroutine )",
    r"^(during handling|the above exception)",
    // Carets, brackets and rules.
    r"^[\^~{}\[\]()|+-]+[,;]?$",
    // The fields of a Node.js error.
    r"^(code|errno|syscall|path|requireStack): ",
    // What npm prints around its error.
    r"^npm (error|err!) (a complete log|code|errno|syscall|path|$)",
    r"^npm (warn|notice)",
    // Closing lines, and pointers to more help.
    r"^(Node\.js v|exit status|note: run with)",
    r"^(for (more|further) information|see .*--help|try .*--help)",
    r"(Deprecation|Experimental)Warning",
];

/// Patterns of lines that may state an error, the surest first.
const SIGNS: [&str; 3] = [
    // An exception with its message, a panic, or a line that is labelled as an error.
    r"^[\s|]*(\w+\.)*\w*(Error|Exception)\b[^:]{0,40}: .|^panic: |^error: ",
    // A word that is common in errors.
    r"(?i)\b(error|fatal|failed|cannot|can't|could not|unable|invalid|missing|required|denied|not found|no such|must)\b|×",
    // Any text at all.
    r"\w",
];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub(crate) fn without_colours(text: &str) -> String {
    regex(r"\x1b\[[0-9;]*m").replace_all(text, "").into_owned()
}

/// Whether `word` is in `text` as a whole word, of which `_` may be a part.
pub(crate) fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|found| found == word)
}

/// The line of a server's output that matters, which is seldom the last.
pub fn telling_line(output: &str) -> Option<&str> {
    let noise = regex(&format!("(?i){}", NOISE.join("|")));
    let lines: Vec<&str> = output
        .lines()
        .rev()
        .take(SEARCHED_LINES)
        .map(str::trim)
        .filter(|line| !noise.is_match(line))
        .collect();
    for sign in SIGNS {
        let sign = regex(sign);
        if let Some(line) = lines.iter().find(|line| sign.is_match(line)) {
            return Some(line.trim_start_matches(['|', ' ']));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_telling_line_is_found_in_each_runtimes_output() {
        for (output, expected) in [
            (
                "Traceback (most recent call last):\n  File \"s.py\", line 3\n    raise Error(x)\nValueError: bad zone\nshutting down",
                "ValueError: bad zone",
            ),
            (
                "/a.js:1\n  throw err;\n  ^\n\nError: no config\n    at main (/a.js:1:7) {\n  code: 'X'\n}\n\nNode.js v20.1.0",
                "Error: no config",
            ),
            (
                "npm error code E403\nnpm error 403 Forbidden\nnpm error A complete log of this run can be found in: x",
                "npm error 403 Forbidden",
            ),
            (
                "  + Exception Group Traceback\n    | OSError: disk full\n    +-----",
                "OSError: disk full",
            ),
            ("starting\nbye", "bye"),
        ] {
            assert_eq!(telling_line(output), Some(expected));
        }
    }
}
