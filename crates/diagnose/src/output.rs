//! What to show a person when a server fails.

use mcptend_config::Entry;
use mcptend_launch::Platform;
use mcptend_redact::{MASK, Secrets, is_harmless};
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
    Regex::new(r"\x1b\[[0-9;]*m")
        .expect("the pattern is valid")
        .replace_all(text, "")
        .into_owned()
}

/// The line of a server's output that matters, which is seldom the last.
pub fn telling_line(output: &str) -> Option<&str> {
    let pattern = |pattern| Regex::new(pattern).expect("the pattern is valid");
    let noise = pattern(NOISE);
    let lines: Vec<&str> = output
        .lines()
        .rev()
        .take(200)
        .map(str::trim)
        .filter(|line| !noise.is_match(line))
        .collect();
    SIGNS
        .into_iter()
        .map(pattern)
        .find_map(|sign| lines.iter().copied().find(|line| sign.is_match(line)))
        .map(|line| line.trim_start_matches(['|', ' ']))
}

/// A command for a POSIX shell, or on Windows for PowerShell, that repeats the launch with the secrets left out.
pub fn repeat_command(entry: &Entry) -> Option<String> {
    let (process, terminal, platform) =
        (entry.process()?, &entry.host().env, entry.host().platform);
    let mut secrets = Secrets::default();
    entry.collect_secrets(&mut secrets);
    let masker = secrets.masker();
    let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let (kept, withheld): (Vec<&str>, Vec<&str>) = terminal
        .names()
        .filter(is_name)
        .partition(|name| process.env.has(name));
    let own = process
        .env
        .iter()
        .filter(|(name, value)| {
            terminal.get(name) != Some(value) && !entry.agent.process.is_agents_own(name)
        })
        .map(|(name, value)| {
            (
                name,
                if !is_harmless(name, value) {
                    MASK.into()
                } else {
                    masker.text(value).to_string()
                },
            )
        });
    let line = [masker.text(&process.command)]
        .into_iter()
        .chain(masker.arguments(&process.args));
    let line = Vec::from_iter(line.map(|word| platform.quote(&word))).join(" ");
    let folder = platform.quote(&process.cwd.to_string_lossy());
    if platform == Platform::Windows {
        let removed = withheld.iter().map(|name| format!("$env:{name}=$null; "));
        let set = own
            .filter(|(name, _)| is_name(name))
            .map(|(name, value)| format!("$env:{name}={}; ", platform.quote(&value)));
        // A second PowerShell, so that the user's keeps its variables.
        return Some(format!(
            "powershell {{ cd {folder}; {}& {line} }}",
            String::from_iter(removed.chain(set))
        ));
    }
    let mut words: Vec<String> = if withheld.len() > kept.len() {
        let same = kept
            .iter()
            .filter(|name| process.env.get(name) == terminal.get(name));
        ["-i".into()]
            .into_iter()
            .chain(same.map(|name| format!("{name}=\"${name}\"")))
            .collect()
    } else {
        withheld.iter().map(|name| format!("-u {name}")).collect()
    };
    words.extend(own.map(|(name, value)| platform.quote(&format!("{name}={value}"))));
    let env = if words.is_empty() {
        String::new()
    } else {
        format!("env {} ", words.join(" "))
    };
    Some(format!("cd {folder} && {env}{line}"))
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
        (
            "  + Exception Group Traceback\n    | OSError: disk full\n    +-----",
            "OSError: disk full",
        ),
        ("starting\nbye", "bye"),
    ] {
        assert_eq!(telling_line(output), Some(expected));
    }
}
