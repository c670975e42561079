//! Puts a checkup's cases into the status file's terms, with the values of their variables hidden.

use mcptend_checkup::{Case, Checkup, summary};
use mcptend_config::{Document, Hold, Span};
use mcptend_diagnose::Note;
use mcptend_model::{Clean, Finding, Outcome, Tool};
use mcptend_redact::Masker;
use mcptend_report::text::diff_lines;

use crate::values::Values;

const LONGEST_DESCRIPTION: usize = 160;
const MOST_PREVIEW_LINES: usize = 8;

pub(crate) struct Outcomes<'a> {
    pub checkup: &'a Checkup,
    pub masker: Masker,
}

impl<'a> Outcomes<'a> {
    pub fn of(checkup: &'a Checkup) -> Self {
        Self {
            checkup,
            masker: checkup.masker(),
        }
    }

    pub fn outcome(&self, case: &Case) -> Outcome {
        let findings = case
            .distinct_notes()
            .map(|note| self.entry_finding(note, case))
            .filter(|finding| finding.is_problem() || !finding.code.repeats_server_line())
            .collect();
        let Some(verdict) = &case.verdict else {
            return Outcome {
                findings,
                ..Outcome::default()
            };
        };
        let server = summary::server(case, &self.masker);
        let probe = summary::probe(case, verdict, server, &self.masker);
        let values = Values::of(&case.entry);
        let brief = |tool: Tool| Tool {
            description: values
                .hide(&tool.description)
                .shortened(LONGEST_DESCRIPTION),
            ..tool
        };
        // What a working server logs differs from run to run, and would make every status a new one.
        let stderr_tail = if probe.ok {
            Vec::new()
        } else {
            probe.stderr_tail
        };
        Outcome {
            state: probe.state,
            may_not_load: probe.may_not_load,
            message: values.hide(&probe.message),
            hint: probe.hint.map(|hint| values.hide(&hint)),
            findings,
            stderr_tail: stderr_tail.iter().map(|line| values.hide(line)).collect(),
            tools: probe.tool_details.into_iter().map(brief).collect(),
            seconds: probe.seconds,
        }
    }

    /// `file` is an index among the checkup's files.
    pub fn file_finding(&self, note: &Note, file: usize) -> Finding {
        let finding = self.checkup.finding(note, file, None, &self.masker);
        finding.as_stored()
    }

    fn entry_finding(&self, note: &Note, case: &Case) -> Finding {
        let values = Values::of(&case.entry);
        let finding = self
            .checkup
            .finding(note, case.file, Some(case), &self.masker);
        let mut finding = finding.as_stored();
        finding.title = values.hide(&finding.title);
        finding.message = values.hide(&finding.message);
        for line in &mut finding.changes {
            *line = values.hide(line);
        }
        finding.hint = finding.hint.map(|hint| values.hide(&hint));
        if let Some(fix) = &mut finding.fix {
            fix.concern = fix.concern.as_ref().map(|concern| values.hide(concern));
            fix.preview = self.preview(note, case, &values).unwrap_or_default();
        }
        finding
    }

    /// All that would be run or contacted. What waits for trust is shown as `mcptend trust` shows it, values and all,
    /// since a value could be the very command that the user is asked to allow.
    pub fn target(&self, case: &Case, server: &mcptend_report::Server) -> Clean {
        let written = server.command.iter().chain(&server.args).chain(&server.url);
        let mut words: Vec<String> = written.map(Clean::to_string).collect();
        if let Some(command) = &case.entry.spec.header_command {
            words.push(format!(
                "with headers from {}",
                self.masker.text(&command.text)
            ));
        }
        let line = words.join(" ");
        if case.entry.hold == Some(Hold::Untrusted) {
            Clean::plain(&line)
        } else {
            Values::of(&case.entry).hide(&line)
        }
    }

    /// Only the changed lines and the one with the server's name, since the lines around them may be anyone's.
    fn preview(&self, note: &Note, case: &Case, values: &Values<'_>) -> Option<Vec<Clean>> {
        let before = &case.entry.file;
        let after = before.edited(note.edits()?).ok()?;
        let name_line = before.position(case.entry.place.span.start).line;
        let mask = |line: &str| values.hide(&self.masker.text(line));
        let preview = diff_lines(&without_values(before), &without_values(&after), mask)
            .into_iter()
            .filter(|line| line.sign != ' ' || line.number == name_line)
            .take(MOST_PREVIEW_LINES)
            .map(|line| Clean::plain(&format!("{} {}", line.sign, line.text.trim_start())));
        Some(preview.collect())
    }
}

fn without_values(file: &Document) -> String {
    file.veiled(Span::new(0, file.text.len()), |_| false)
}
