//! Puts a case into the status file's terms.

use mcptend_checkup::{Case, Checkup, Noted, summary};
use mcptend_config::{Hold, Span};
use mcptend_redact::{Clean, Masker};
use mcptend_report::text::diff_lines;
use mcptend_status::{Finding, Outcome, Severity, Tool};

use crate::values::Values;

const LONGEST_DESCRIPTION: usize = 160;
const LONGEST_PREVIEW: usize = 8;

pub(crate) struct Teller<'a> {
    pub checkup: &'a Checkup,
    pub masker: &'a Masker,
}

impl Teller<'_> {
    pub fn outcome(&self, case: &Case) -> Outcome {
        let told = case
            .notes
            .iter()
            .filter(|noted| noted.note.severity != Severity::Info);
        let findings = told
            .map(|noted| self.finding(noted, case.file, Some(case)))
            .collect();
        let Some(verdict) = &case.verdict else {
            return Outcome {
                findings,
                ..Outcome::default()
            };
        };
        let probe = summary::probe(
            case,
            verdict,
            summary::server(case, self.masker),
            self.masker,
        );
        let values = Values::of(&case.entry);
        let brief = |tool: Tool| Tool {
            description: values
                .hide(&tool.description)
                .shortened(LONGEST_DESCRIPTION),
            ..tool
        };
        Outcome {
            state: probe.state,
            message: values.hide(&probe.message),
            hint: probe.hint.map(|hint| values.hide(&hint)),
            findings,
            stderr_tail: probe
                .stderr_tail
                .iter()
                .filter(|_| !probe.ok)
                .map(|line| values.hide(line))
                .collect(),
            tools: probe.tool_details.into_iter().map(brief).collect(),
            seconds: probe.seconds,
        }
    }

    pub fn finding(&self, noted: &Noted, file: usize, case: Option<&Case>) -> Finding {
        let finding = self.checkup.finding(noted, file, case, self.masker);
        let values = case.map(|case| Values::of(&case.entry));
        let discreet = |text: Clean| {
            values
                .as_ref()
                .map(|values| values.hide(&text))
                .unwrap_or(text)
        };
        let fix = finding.fix.filter(|fix| fix.is_offered);
        Finding {
            severity: finding.severity,
            kind: finding.kind,
            code: Clean::plain(finding.code),
            message: discreet(finding.message),
            hint: finding.hint.map(discreet),
            line: finding.region.map(|region| region.line),
            proven: finding.proven,
            fix: fix.is_some().then(|| {
                case.and_then(|case| self.preview(noted, case))
                    .unwrap_or_default()
            }),
            for_review: fix.and_then(|fix| fix.concern).map(discreet),
        }
    }

    /// All that would be run or contacted. What waits for trust is shown as `mcptend trust` shows it, values and all,
    /// since a value could be the very command that the user is asked to allow.
    pub fn target(&self, case: &Case, server: &mcptend_report::Server) -> Clean {
        let helper = case
            .entry
            .spec
            .header_command
            .iter()
            .map(|command| format!("with headers from {}", self.masker.text(&command.text)));
        let words = server
            .command
            .iter()
            .chain(&server.args)
            .chain(&server.url)
            .map(Clean::to_string)
            .chain(helper);
        let line = words.collect::<Vec<_>>().join(" ");
        if case.entry.hold == Some(Hold::Untrusted) {
            Clean::plain(&line)
        } else {
            Values::of(&case.entry).hide(&line)
        }
    }

    /// Only the changed lines of the entry itself, since the lines around it may be anyone's.
    fn preview(&self, noted: &Noted, case: &Case) -> Option<Vec<Clean>> {
        let (before, place) = (&case.entry.file, &case.entry.place);
        let after = before.edited(noted.note.edits()?).ok()?;
        let [old, new] =
            [&**before, &after].map(|file| file.veiled(Span::new(0, file.text.len()), |_| false));
        let values = Values::of(&case.entry);
        let name_line = before.position(place.span.start).line;
        let lines = diff_lines(&old, &new, |line| values.hide(&self.masker.text(line)));
        let shown = lines
            .into_iter()
            .filter(|line| line.sign != ' ' || line.number == name_line)
            .take(LONGEST_PREVIEW);
        Some(
            shown
                .map(|line| Clean::plain(&format!("{} {}", line.sign, line.text.trim_start())))
                .collect(),
        )
    }
}
