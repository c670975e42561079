//! Puts a case into the status file's terms. A report masks what looks secret; this file stays on the disk and is
//! handed to models, so here the value of every variable and header goes too.

use mcptend_checkup::{Case, Checkup, Noted, summary};
use mcptend_config::Span;
use mcptend_redact::{Clean, MASK, Masker, Secrets};
use mcptend_report::text::diff_lines;
use mcptend_status::{Finding, Outcome, Severity, Tool};

const LONGEST_DESCRIPTION: usize = 160;
const LONGEST_PREVIEW: usize = 8;

pub(crate) struct Teller<'a> {
    pub checkup: &'a Checkup,
    pub masker: &'a Masker,
}

impl Teller<'_> {
    pub fn outcome(&self, case: &Case) -> Outcome {
        let told = case.notes.iter().filter(|noted| noted.note.severity != Severity::Info);
        let findings = told.map(|noted| self.finding(noted, case.file, Some(case))).collect();
        let Some(verdict) = &case.verdict else { return Outcome { findings, ..Outcome::default() } };
        let probe = summary::probe(case, verdict, summary::server(case, self.masker), self.masker);
        let brief = |tool: Tool| Tool { description: tool.description.shortened(LONGEST_DESCRIPTION), ..tool };
        Outcome {
            state: probe.state,
            message: without_values(&probe.message, case),
            hint: probe.hint.map(|hint| without_values(&hint, case)),
            findings,
            stderr_tail: probe
                .stderr_tail
                .iter()
                .filter(|_| !probe.ok)
                .map(|line| without_values(line, case))
                .collect(),
            tools: probe
                .tool_details
                .into_iter()
                .map(brief)
                .map(|tool| Tool { description: without_values(&tool.description, case), ..tool })
                .collect(),
            seconds: probe.seconds,
        }
    }

    pub fn finding(&self, noted: &Noted, file: usize, case: Option<&Case>) -> Finding {
        let finding = self.checkup.finding(noted, file, case, self.masker);
        let discreet = |text: Clean| case.map_or(text.clone(), |case| without_values(&text, case));
        let is_automatic = finding.fix.is_some_and(|fix| fix.automatic);
        Finding {
            severity: finding.severity,
            kind: finding.kind,
            code: Clean::plain(finding.code),
            message: discreet(finding.message),
            hint: finding.hint.map(discreet),
            line: finding.region.map(|region| region.line),
            proven: finding.proven,
            fix: is_automatic.then(|| case.and_then(|case| self.preview(noted, case)).unwrap_or_default()),
        }
    }

    /// All that would be run or contacted, less the values of any variables that it sets, as `docker run -e` does.
    pub fn target(&self, case: &Case, server: &mcptend_report::Server) -> Clean {
        let word = |word: &Clean| assignment(word).map_or(word.to_string(), |(name, _)| format!("{name}={MASK}"));
        let helper = case
            .entry
            .spec
            .header_command
            .iter()
            .map(|command| format!("with headers from {}", self.masker.text(&command.text)));
        let words = server.command.iter().chain(&server.args).chain(&server.url).map(word).chain(helper);
        Clean::plain(&words.collect::<Vec<_>>().join(" "))
    }

    /// Only the changed lines of the entry itself, since the lines around it may be anyone's.
    fn preview(&self, noted: &Noted, case: &Case) -> Option<Vec<Clean>> {
        let (before, place) = (&case.entry.file, &case.entry.place);
        let after = before.edited(noted.note.edits()?).ok()?;
        let [old, new] = [&**before, &after].map(|file| file.veiled(Span::new(0, file.text.len()), |_| false));
        let name_line = before.position(place.span.start).line;
        let lines = diff_lines(&old, &new, |line| without_values(&self.masker.text(line), case));
        let shown = lines.into_iter().filter(|line| line.sign != ' ' || line.number == name_line).take(LONGEST_PREVIEW);
        Some(shown.map(|line| Clean::plain(&format!("{} {}", line.sign, line.text.trim_start()))).collect())
    }
}

/// Hides the values that the entry sets, and those of the user's variables that the text names.
pub(crate) fn without_values(text: &str, case: &Case) -> Clean {
    let entry = &case.entry;
    let own =
        entry.resolved.own_env.iter().chain(entry.endpoint().into_iter().flat_map(|endpoint| endpoint.headers.iter()));
    let own =
        own.chain(entry.process().into_iter().flat_map(|process| &process.args).filter_map(|arg| assignment(arg)));
    let is_named = |name: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
    let (mut text, mut values) = (text.to_owned(), Secrets::default());
    for (name, value) in own.chain(entry.environment.agent.iter().filter(|(name, _)| is_named(name))) {
        values.add_any(value);
        if !value.is_empty() {
            text = text.replace(&format!("{name}={value}"), &format!("{name}={MASK}"));
        }
    }
    values.masker().text(&text)
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_in_names = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    word.split_once('=').filter(|(name, _)| !name.is_empty() && name.chars().all(is_in_names))
}
