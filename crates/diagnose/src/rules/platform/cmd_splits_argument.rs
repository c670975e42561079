use std::path::Path;

use mcptend_config::Entry;
use mcptend_launch::{Platform, Wrapping};

use crate::changes::{self, Cure, rewrite};
use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Machine, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "cmd-splits-argument",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "On Windows the command line passes through `cmd /c`, which takes it apart in another way.",
    why: "`cmd` reads `&`, `|`, `<` and `>` as its own. It also drops the quotes around a program's path if an argument \
        has quotes too, and reports that `'C:\\Program' is not recognized`.",
    example: r#""command": "cmd", "args": ["/c", "uvx", "--with", "mcp>=1.2", "notes"]"#,
    cure: "Leave `cmd /c` out where the agent needs none. Otherwise name the program without its folder, and move a value \
        with such a character to a variable.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    let process = entry
        .process()
        .filter(|_| entry.host().platform == Platform::Windows);
    let start = process.and_then(|process| machine.start_plan(process));
    Vec::from_iter(start.and_then(|start| inspect(machine, entry, start.line_for_cmd()?)))
}

/// `line` ends in the entry's arguments.
pub(super) fn inspect(machine: &dyn Machine, entry: &Entry, line: &[String]) -> Option<Note> {
    let (program, args) = line.split_first().filter(|(_, args)| !args.is_empty())?;
    let is_quoted = |word: &String| word.is_empty() || word.contains([' ', '\t', '"']);
    let unwrapped =
        changes::without_cmd(entry).filter(|_| *entry.agent.process.on_windows == Wrapping::Exact);
    let note = if is_quoted(program) && (args.iter().any(is_quoted) || program.contains(['(', '&']))
    {
        let (hint, edits) = unwrapped.or_else(|| by_name(machine, entry, program)).unwrap_or_else(|| {
            ("start node.exe or the server's own program directly, or put it in a folder with no space".into(), None)
        });
        let message = "cmd drops the quotes around the program's path, and takes it to end at the first space";
        RULE.note(message, hint)
            .at(entry.spec.command.as_ref()?.place.span)
            .trying(edits)
            .safe()
    } else {
        let found = args
            .iter()
            .rev()
            .zip(entry.spec.args.iter().rev())
            .filter(|(arg, _)| !is_quoted(arg));
        let (operator, written) = found
            .filter_map(|(arg, written)| Some((operator_inside(arg)?, written)))
            .next_back()?;
        let (hint, edits) = unwrapped.unwrap_or((
            "pass the value in a variable, or start the program directly".into(),
            None,
        ));
        let note = RULE.note(
            format!("cmd takes the {operator} in this argument as its own, and cuts it off there"),
            hint,
        );
        note.at(written.place.span)
            .curing(edits)
            .safe()
            .graded(Severity::Warning)
            .weighing(Weight::Suspect)
    };
    Some(note)
}

/// One at the start of a word, as in `&&` or `2>nul`, is meant for `cmd`, and one after `^` is escaped.
fn operator_inside(word: &str) -> Option<char> {
    let at = word
        .find(['&', '|', '<', '>'])
        .filter(|&at| at > 1 && !word[..at].ends_with('^'))?;
    word[at..].chars().next()
}

/// `cmd` finds the program by itself, and then the line does not start with a quote.
fn by_name(machine: &dyn Machine, entry: &Entry, program: &str) -> Option<Cure> {
    let (written, process) = (entry.spec.command.as_ref()?, entry.process()?);
    let name = Path::new(program).file_stem()?.to_str()?;
    machine
        .find_program(name, &process.env, &process.cwd)
        .found()
        .filter(|found| found == Path::new(program))?;
    let edits = match Invocation::of(entry)?.behind_cmd() {
        Some(inner) => vec![rewrite(inner, name)],
        None => vec![
            changes::insert_after(entry, written, &["/c", name])?,
            rewrite(written, "cmd"),
        ],
    };
    Some((format!("start it as cmd /c {name}"), Some(edits)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::platform::on_windows;

    #[test]
    fn only_a_line_that_cmd_misreads_is_a_fault() {
        let check = |agent, entry| {
            on_windows(
                agent,
                entry,
                "Program Files",
                &["cmd.exe", "npx.cmd", "uvx.exe"],
            )
            .check()
        };
        let spaced = r#"{"command": "npx", "args": ["notes@1.0.0", "My Notes"]}"#;
        check("claude-desktop", spaced).finds(RULE.code, "start it as cmd /c npx");
        check("cursor", spaced).is_quiet();
        check(
            "claude-desktop",
            r#"{"command": "npx", "args": ["notes@1.0.0"]}"#,
        )
        .is_quiet();
        check(
            "claude-desktop",
            r#"{"command": "cmd", "args": ["/c", "npx", "notes@1.0.0", "My Notes"]}"#,
        )
        .is_quiet();

        let ranged = r#"{"command": "uvx", "args": ["--with", "mcp>=1.2", "notes==1.0"]}"#;
        check("roo", ranged).finds(RULE.code, "the > in this argument");
        check("claude-desktop", ranged).is_quiet();
        check(
            "codex",
            r#"{"command": "cmd", "args": ["/c", "npx", "notes@1.0.0", "https://a.test/?b=1&c=2"]}"#,
        )
        .finds(RULE.code, "leave cmd /c out");
        check(
            "codex",
            r#"{"command": "cmd", "args": ["/c", "npx", "notes@1.0.0", "a=1^&b", "2>nul"]}"#,
        )
        .is_quiet();
    }
}
