//! Runs `fix` or `undo` for the panel. It has a thread of its own, since it stops to wait for each answer.

use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::ensure;
use mcptend_checkup::{Observer, Request, USUAL_CAP};
use mcptend_config::{Entry, Profile};
use mcptend_diagnose::Risk;
use mcptend_model::DiffLine;
use mcptend_monitor::as_in_a_terminal;
use mcptend_redact::Clean;
use mcptend_repair::{Console, Session, consent_question};
use mcptend_report::text::Layout;
use mcptend_ui::{Repair, RepairStage};

use crate::event::{Event, Events};
use crate::resident::Resident;

/// What the backups of the app's fixes are called.
const COMMAND: &str = "fix (in the app)";

pub(crate) enum Task {
    FixServer { name: Clean, agent: Clean },
    FixFile(PathBuf),
    Undo,
}

/// Dropping it answers every question with no.
pub(crate) struct Repairing {
    thread: std::thread::ThreadId,
    answers: mpsc::Sender<bool>,
}

pub(crate) struct Progress(std::thread::ThreadId, Step);

enum Step {
    Diff(Clean, Vec<DiffLine>),
    Remark(Clean),
    Question(Clean),
    Done {
        verdict: Option<Clean>,
        can_undo: bool,
    },
}

struct Dialog {
    events: Events,
    answers: mpsc::Receiver<bool>,
}

impl Resident {
    pub fn repair(&mut self, task: Task) {
        let title = Clean::plain(&match &task {
            Task::FixServer { name, agent } => {
                format!(
                    "Fix {name} in {}",
                    Profile::named(agent).map_or(&**agent, |agent| &agent.name)
                )
            }
            Task::FixFile(path) => format!("Fix {}", self.own.host.shorten(path)),
            Task::Undo => "Undo the fix".into(),
        });
        let (request, events, (sender, answers)) =
            (self.request(), self.events.clone(), mpsc::channel());
        let thread = std::thread::spawn(move || {
            let dialog = Dialog { events, answers };
            let failed = |error: anyhow::Error| Step::Done {
                verdict: Some(Clean::plain(&format!("{error:#}"))),
                can_undo: false,
            };
            dialog.send(perform(task, request, &dialog).unwrap_or_else(failed));
        });
        self.repairing = Some(Repairing {
            thread: thread.thread().id(),
            answers: sender,
        });
        self.view.repair = Some(Repair {
            title,
            ..Repair::default()
        });
    }

    pub fn answer(&mut self, is_yes: bool) {
        // A second click must not answer a question that has not been seen.
        let asking = self
            .view
            .repair
            .as_mut()
            .filter(|repair| matches!(repair.stage, RepairStage::Asking(_)));
        if let Some((repair, repairing)) = asking.zip(self.repairing.as_ref()) {
            (repair.stage, repair.diffs, repair.remarks) = Default::default();
            let _ = repairing.answers.send(is_yes);
        }
    }

    pub fn follow_repair(&mut self, Progress(thread, step): Progress) {
        let is_current = self
            .repairing
            .as_ref()
            .is_some_and(|repairing| repairing.thread == thread);
        let Some(repair) = self.view.repair.as_mut().filter(|_| is_current) else {
            return;
        };
        match step {
            Step::Diff(path, lines) => repair.diffs.push((path, lines)),
            Step::Remark(remark) => repair.remarks.push(remark),
            Step::Question(question) => repair.stage = RepairStage::Asking(question),
            Step::Done { verdict, can_undo } => {
                repair.stage = RepairStage::Done { can_undo };
                repair.remarks =
                    verdict.map_or(std::mem::take(&mut repair.remarks), |verdict| vec![verdict]);
            }
        }
    }
}

fn perform(task: Task, request: Request, dialog: &Dialog) -> anyhow::Result<Step> {
    let request = match task {
        Task::FixServer { name, agent } => Request {
            servers: vec![name.to_string()],
            agent: Profile::named(&agent),
            ..request
        },
        Task::FixFile(path) => Request {
            only_file: Some(path),
            ..request
        },
        Task::Undo => {
            let is_ours = request
                .store
                .last_backup()?
                .is_some_and(|backup| backup.command == COMMAND);
            ensure!(
                is_ours,
                "another change has been made since; `mcptend undo` takes them back in order"
            );
            Session::new("undo", request, dialog, USUAL_CAP, false).undo(false)?;
            return Ok(Step::Done {
                verdict: None,
                can_undo: false,
            });
        }
    };
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(async {
            let request = Request {
                host: as_in_a_terminal(request.host).await,
                ..request
            };
            let mut session = Session::new(COMMAND, request, dialog, USUAL_CAP, false);
            let is_cured = session
                .fix(
                    &[],
                    Layout {
                        width: 80,
                        shows_all: false,
                    },
                )
                .await?
                == 0;
            let outcome = if is_cured {
                "Fixed, and checked again."
            } else {
                "The change is made, but a problem remains."
            };
            let verdict = session
                .restart_advice()
                .map(|advice| Clean::plain(format!("{outcome} {advice}").trim_end()));
            Ok(Step::Done {
                can_undo: verdict.is_some(),
                verdict,
            })
        })
}

impl Dialog {
    fn send(&self, step: Step) {
        let _ = self
            .events
            .send(Event::Repair(Progress(std::thread::current().id(), step)));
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
        self.send(Step::Remark(line));
    }

    fn warn_of(&self, concern: Clean) {
        self.say(Clean::plain(&format!("Review this edit: {concern}.")));
    }

    fn show_diff(&self, path: Clean, lines: Vec<DiffLine>) {
        self.send(Step::Diff(path, lines));
    }

    fn confirm(&self, question: &str) -> bool {
        self.send(Step::Question(Clean::plain(question)));
        self.answers.recv().unwrap_or(false)
    }
}
