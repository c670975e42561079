//! What to show a person when a server fails.

use mcptend_config::Entry;
use mcptend_redact::{MASK, Secrets, could_be_secret};
use regex_lite::Regex;

/// Lines that follow an error and say nothing about it.
const NOISE: &str = r"(?i)^(at |File .*line \d|Traceback|Node\.js v|node:internal|throw |raise |[\^~{}\[\]()|+-]+[,;]?$|npm (error|err!) (a complete log|code|errno|syscall|path|$)|npm (warn|notice)|note: run with|goroutine |exit status|during handling|the above exception|for (more|further) information|see .*--help|try .*--help|(code|errno|syscall|path|requireStack): )|(Deprecation|Experimental)Warning";
/// From the most telling.
const SIGNS: [&str; 3] = [
    r"^[\s|]*(\w+\.)*\w*(Error|Exception)\b[^:]{0,40}: .|^panic: |^error: ",
    r"(?i)\b(error|fatal|failed|cannot|can't|could not|unable|invalid|missing|required|denied|not found|no such|must)\b|×",
    r"\w",
];

pub(crate) fn without_colours(text: &str) -> String {
    Regex::new(r"\x1b\[[0-9;]*m").expect("the pattern is valid").replace_all(text, "").into_owned()
}

/// The line of a server's output that matters, which is seldom the last.
pub fn telling_line(output: &str) -> Option<&str> {
    let pattern = |pattern| Regex::new(pattern).expect("the pattern is valid");
    let noise = pattern(NOISE);
    let lines: Vec<&str> = output.lines().rev().take(200).map(str::trim).filter(|line| !noise.is_match(line)).collect();
    SIGNS
        .into_iter()
        .map(pattern)
        .find_map(|sign| lines.iter().copied().find(|line| sign.is_match(line)))
        .map(|line| line.trim_start_matches(['|', ' ']))
}

/// A command for a POSIX shell that repeats the launch, with the secrets left out.
pub fn repeat_command(entry: &Entry) -> Option<String> {
    let (process, terminal) = (entry.process()?, &entry.host().env);
    let mut secrets = Secrets::default();
    entry.collect_secrets(&mut secrets);
    let masker = secrets.masker();
    let quote = |word: &str| shlex::try_quote(word).map_or_else(|_| MASK.into(), |quoted| quoted.into_owned());
    let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let (kept, withheld): (Vec<&str>, Vec<&str>) =
        terminal.names().filter(is_name).partition(|name| process.env.has(name));
    let mut words = vec!["env".to_owned()];
    if withheld.len() > kept.len() {
        words.push("-i".into());
        words.extend(
            kept.iter()
                .filter(|name| process.env.get(name) == terminal.get(name))
                .map(|name| format!("{name}=\"${name}\"")),
        );
    } else {
        words.extend(withheld.iter().map(|name| format!("-u {name}")));
    }
    for (name, value) in process
        .env
        .iter()
        .filter(|(name, value)| terminal.get(name) != Some(value) && !entry.agent.process.is_agents_own(name))
    {
        words.push(quote(&format!(
            "{name}={}",
            if could_be_secret(name, value) { MASK.into() } else { masker.text(value).to_string() }
        )));
    }
    if words.len() == 1 {
        words.clear();
    }
    words
        .extend([masker.text(&process.command)].iter().chain(&masker.arguments(&process.args)).map(|word| quote(word)));
    Some(format!("cd {} && {}", quote(&process.cwd.to_string_lossy()), words.join(" ")))
}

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
        ("  + Exception Group Traceback\n    | OSError: disk full\n    +-----", "OSError: disk full"),
        ("starting\nbye", "bye"),
    ] {
        assert_eq!(telling_line(output), Some(expected));
    }
}
