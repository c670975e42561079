//! Runs `fix` or `undo` for the panel. It has a thread of its own, since it stops to wait for each answer.

use std::path::PathBuf;
use std::sync::mpsc;
use std::thread::ThreadId;

use anyhow::ensure;
use mcptend_checkup::{Observer, Request, USUAL_CAP};
use mcptend_config::{Entry, Host, Profile};
use mcptend_diagnose::Risk;
use mcptend_model::{Clean, DiffLine};
use mcptend_monitor::{as_in_a_terminal, with_records};
use mcptend_repair::{Console, Session, consent_question};
use mcptend_report::text::Layout;
use mcptend_ui::{FileDiff, Repair, RepairStage};

use crate::event::{Event, Events, RepairStep};

/// What the backups of the app's fixes are called.
const COMMAND: &str = "fix (in the app)";

pub(crate) enum Task {
    FixServer { name: Clean, agent: Clean },
    FixFile(PathBuf),
    Undo,
}

impl Task {
    pub fn title(&self, host: &Host) -> Clean {
        let title = match self {
            Self::FixServer { name, agent } => match Profile::named(agent) {
                Some(profile) => format!("Fix {name} in {}", profile.name),
                None => format!("Fix {name} in {agent}"),
            },
            Self::FixFile(path) => format!("Fix {}", host.shorten(path)),
            Self::Undo => "Undo the fix".into(),
        };
        Clean::plain(&title)
    }
}

/// A repair that is under way. Dropping it answers every question with no.
pub(crate) struct RepairThread {
    pub id: ThreadId,
    answers: mpsc::Sender<bool>,
}

impl RepairThread {
    pub fn start(task: Task, request: Request, events: Events) -> Self {
        let (sender, answers) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let dialog = Dialog { events, answers };
            let last_step = match perform(task, request, &dialog) {
                Ok(step) => step,
                Err(error) => RepairStep::Done {
                    verdict: Some(Clean::plain(&format!("{error:#}"))),
                    can_undo: false,
                },
            };
            dialog.send(last_step);
        });
        Self {
            id: thread.thread().id(),
            answers: sender,
        }
    }

    /// Answers the question that `shown` asks, and clears it for the next one.
    pub fn answer(&self, is_yes: bool, shown: &mut Repair) {
        // A second click must not answer a question that has not been seen.
        if !matches!(shown.stage, RepairStage::Asking(_)) {
            return;
        }
        shown.stage = RepairStage::Working;
        shown.diffs.clear();
        shown.remarks.clear();
        let _ = self.answers.send(is_yes);
    }
}

pub(crate) fn show_step(step: RepairStep, shown: &mut Repair) {
    match step {
        RepairStep::Diff(diff) => shown.diffs.push(diff),
        RepairStep::Remark(remark) => shown.remarks.push(remark),
        RepairStep::Question(question) => shown.stage = RepairStage::Asking(question),
        RepairStep::Done { verdict, can_undo } => {
            shown.stage = RepairStage::Done { can_undo };
            if let Some(verdict) = verdict {
                shown.remarks = vec![verdict];
            }
        }
    }
}

/// Returns the last step.
fn perform(task: Task, mut request: Request, dialog: &Dialog) -> anyhow::Result<RepairStep> {
    match task {
        Task::Undo => return undo(request, dialog),
        Task::FixFile(path) => request.only_file = Some(path),
        Task::FixServer { name, agent } => {
            request.servers = vec![name.to_string()];
            request.agent = Profile::named(&agent);
        }
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(fix(request, dialog))
}

async fn fix(mut request: Request, dialog: &Dialog) -> anyhow::Result<RepairStep> {
    request.host = as_in_a_terminal(request.host).await;
    let request = with_records(request, &Default::default());
    let layout = Layout {
        width: 80,
        shows_all: false,
    };
    let mut session = Session::new(COMMAND, request, dialog, USUAL_CAP, false);
    let exit_code = session.fix(&[], layout).await?;
    let outcome = if exit_code == 0 {
        "Fixed, and checked again."
    } else {
        "The change is made, but a problem remains."
    };
    // There is advice only if a file was changed.
    let verdict = session
        .restart_advice()
        .map(|advice| Clean::plain(format!("{outcome} {advice}").trim_end()));
    Ok(RepairStep::Done {
        can_undo: verdict.is_some(),
        verdict,
    })
}

fn undo(request: Request, dialog: &Dialog) -> anyhow::Result<RepairStep> {
    let last_backup = request.store.last_backup()?;
    ensure!(
        last_backup.is_some_and(|backup| backup.command == COMMAND),
        "another change has been made since; `mcptend undo` takes them back in order"
    );
    Session::new("undo", request, dialog, USUAL_CAP, false).undo(false)?;
    Ok(RepairStep::Done {
        verdict: None,
        can_undo: false,
    })
}

/// Stands in for the terminal: what a repair says goes to the panel, and the answers come from there.
struct Dialog {
    events: Events,
    answers: mpsc::Receiver<bool>,
}

impl Dialog {
    fn send(&self, step: RepairStep) {
        let thread = std::thread::current().id();
        self.events.send(Event::Repair(thread, step));
    }
}

impl Observer for Dialog {
    fn consents(&self, entry: &Entry, _: Risk, action: &Clean) -> bool {
        self.confirm(&consent_question(entry, action))
    }
}

impl Console for Dialog {
    /// The findings and the overview are on the panel already.
    fn show(&self, _: &str) {}

    fn say(&self, line: Clean) {
        self.send(RepairStep::Remark(line));
    }

    fn warn_of(&self, concern: Clean) {
        self.say(Clean::plain(&format!("Review this edit: {concern}.")));
    }

    fn show_diff(&self, path: Clean, lines: Vec<DiffLine>) {
        self.send(RepairStep::Diff(FileDiff { path, lines }));
    }

    fn confirm(&self, question: &str) -> bool {
        self.send(RepairStep::Question(Clean::plain(question)));
        self.answers.recv().unwrap_or(false)
    }
}
