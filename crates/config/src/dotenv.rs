//! Reads `.env` files as agents do.

use std::path::Path;

use regex_lite::{Captures, Regex};

use crate::disk::{TEXT_LIMIT, lossy_text, read_bytes};
use crate::syntax::{Unreadable, is_utf16};

const ASSIGNMENT: &str = r#"(?mx)
    ^ [\x20\t]*
    (?: export [\x20\t]+ )?
    (?<name> [\w.-]+ )
    [\x20\t]* = [\x20\t]*
    (?:
        " (?<double_quoted> (?: \\" | [^"] )* ) "  # may run over several lines
      | ' (?<single_quoted> [^']* ) '              # likewise, and has no escapes
      | (?<bare> [^\x23\r\n]* )                    # up to a comment or the end of the line
    )
"#;

/// Why an env file gives us no values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EnvFileFault {
    Missing,
    /// A named pipe, as a password manager serves. To read it would block, or use up what is meant for the agent.
    Pipe,
    /// PowerShell's `>` writes UTF-16, and agents read UTF-8.
    Utf16,
    Unreadable(String),
}

/// The names and values in an env file, in its order.
pub(crate) fn read_dotenv(path: &Path) -> Result<Vec<(String, String)>, EnvFileFault> {
    let bytes = read_bytes(path, TEXT_LIMIT).map_err(|fault| env_file_fault(fault, path))?;
    if is_utf16(&bytes) {
        return Err(EnvFileFault::Utf16);
    }
    Ok(parse(&lossy_text(&bytes)))
}

fn env_file_fault(fault: Unreadable, path: &Path) -> EnvFileFault {
    match fault {
        Unreadable::Missing => EnvFileFault::Missing,
        Unreadable::NotAFile if path.is_dir() => EnvFileFault::Unreadable("it is a folder".into()),
        Unreadable::NotAFile => EnvFileFault::Pipe,
        Unreadable::Inaccessible(reason) => EnvFileFault::Unreadable(reason),
        _ => EnvFileFault::Unreadable(format!("it is over {} MiB", TEXT_LIMIT >> 20)),
    }
}

/// Reads as Node's dotenv does, which substitutes no variables.
fn parse(text: &str) -> Vec<(String, String)> {
    let assignment = Regex::new(ASSIGNMENT).expect("the pattern is valid");
    assignment
        .captures_iter(text)
        .map(|found| (found["name"].to_owned(), value_of(&found)))
        .collect()
}

fn value_of(assignment: &Captures<'_>) -> String {
    if let Some(value) = assignment.name("double_quoted") {
        return value.as_str().replace("\\n", "\n");
    }
    if let Some(value) = assignment.name("single_quoted") {
        return value.as_str().into();
    }
    assignment["bare"].trim().into()
}

#[test]
fn values_are_quoted_or_run_to_a_comment() {
    let text = "# A=no\n export\tB = two words # note\r\nC.d-e=\"x\\n\\\"#\ny\"\nF='\\n #'\nG=\n";
    let expected = [
        ("B", "two words"),
        ("C.d-e", "x\n\\\"#\ny"),
        ("F", "\\n #"),
        ("G", ""),
    ];
    let expected = expected.map(|(name, value)| (name.to_owned(), value.to_owned()));
    assert_eq!(parse(text), expected);
}
