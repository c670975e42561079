//! Runs a command that changes configs for the panel. It has a thread of its own, since it stops to wait for each answer.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread::ThreadId;

use anyhow::ensure;
use mcptend_checkup::{Checkup, Observer, Request, USUAL_CAP};
use mcptend_config::{Disk, Entry, Host, Profile};
use mcptend_diagnose::{Risk, Rule};
use mcptend_model::{Clean, DiffLine, OwnServer, State};
use mcptend_monitor::{as_in_a_terminal, share_results, with_records};
use mcptend_repair::{Console, Fixed, Session, consent_question, installed_agents};
use mcptend_report::text::Layout;
use mcptend_ui::{FileDiff, Management, Repair, RepairStage, Typed};

use crate::event::{Event, Events, RepairStep};
use crate::manage;

/// How the names of the app's backups end.
const IN_THE_APP: &str = " (in the app)";

pub(crate) enum Task {
    FixServer {
        name: Clean,
        agent: Clean,
        /// Without one, its faults are repaired.
        rule: Option<&'static Rule>,
    },
    FixFile(PathBuf),
    FixAll,
    /// With the program that agents are to start.
    Connect(OwnServer, PathBuf),
    Add {
        snippet: Typed,
        name: Clean,
        agents: Vec<Clean>,
    },
    Manage(Clean, Management),
    Undo,
}

pub(crate) enum Answer {
    Consent(bool),
    Value(Typed),
}

impl Task {
    pub fn title(&self, host: &Host) -> Clean {
        let title = match self {
            Self::FixServer { name, agent, .. } => match Profile::named(agent) {
                Some(profile) => format!("Fix {name} in {}", profile.name),
                None => format!("Fix {name} in {agent}"),
            },
            Self::FixFile(path) => format!("Fix {}", host.shorten(path)),
            Self::FixAll => "Fix all".into(),
            Self::Connect(OwnServer::Status, _) => "Connect the status server".into(),
            Self::Connect(OwnServer::Desktop, _) => "Connect desktop control".into(),
            Self::Add { .. } => "Add a server".into(),
            Self::Manage(name, management) => manage::title(name, management),
            Self::Undo => "Undo the change".into(),
        };
        Clean::plain(&title)
    }
}

/// A repair that is under way. Dropping it answers every question with no.
pub(crate) struct RepairThread {
    pub id: ThreadId,
    answers: mpsc::Sender<Answer>,
}

impl RepairThread {
    pub fn start(task: Task, request: Request, events: Events) -> Self {
        let (sender, answers) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let dialog = Dialog { events, answers };
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build();
            let outcome = runtime.map(|runtime| runtime.block_on(perform(task, request, &dialog)));
            let last_step = match outcome.map_err(anyhow::Error::from).flatten() {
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
    pub fn answer(&self, answer: Answer, shown: &mut Repair) {
        // A second click must not answer a question that has not been seen.
        let is_awaited = match answer {
            Answer::Consent(_) => matches!(shown.stage, RepairStage::Asking(_)),
            Answer::Value(_) => matches!(shown.stage, RepairStage::Entering { .. }),
        };
        if !is_awaited {
            return;
        }
        shown.stage = RepairStage::Working;
        shown.diffs.clear();
        shown.remarks.clear();
        let _ = self.answers.send(answer);
    }
}

pub(crate) fn show_step(step: RepairStep, shown: &mut Repair) {
    match step {
        RepairStep::Diff(diff) => shown.diffs.push(diff),
        RepairStep::Remark(remark) => shown.remarks.push(remark),
        RepairStep::Question(question) => shown.stage = RepairStage::Asking(question),
        RepairStep::Prompt {
            question,
            is_secret,
        } => {
            shown.stage = RepairStage::Entering {
                question,
                is_secret,
            }
        }
        RepairStep::Done { verdict, can_undo } => {
            shown.stage = RepairStage::Done { can_undo };
            if let Some(verdict) = verdict {
                shown.remarks = vec![verdict];
            }
        }
    }
}

/// Returns the last step.
async fn perform(task: Task, mut request: Request, dialog: &Dialog) -> anyhow::Result<RepairStep> {
    if !matches!(task, Task::Undo) {
        request.host = as_in_a_terminal(request.host).await;
    }
    let session = |command: &str, request| {
        Session::new(
            &format!("{command}{IN_THE_APP}"),
            request,
            dialog,
            USUAL_CAP,
            false,
        )
    };
    let fixing = |request| session("fix", with_records(request, &Disk::default()));
    match task {
        Task::Undo => undo(request, dialog),
        Task::FixFile(path) => {
            request.only_file = Some(path);
            let is_cured = |fixed: &Fixed| fixed.last_checkup().is_some_and(is_every_file_sound);
            fix(fixing(request), None, is_cured).await
        }
        Task::FixServer { name, agent, rule } => {
            request.servers = vec![name.to_string()];
            request.leaves_out_others = true;
            request.agents.extend(Profile::named(&agent));
            fix(fixing(request), rule, |fixed| fixed.exit_code == 0).await
        }
        Task::FixAll => fix(fixing(request), None, |fixed| fixed.exit_code == 0).await,
        Task::Connect(server, program) => {
            let agents = installed_agents(&Checkup::examine(request.clone(), Disk::default())?);
            ensure!(!agents.is_empty(), "no agent was found on this machine");
            let mut session = session("connect", request);
            let outcome = session.connect(&agents, &[server], &program).await;
            Ok(ending(
                &session,
                outcome.map(drop).map_err(Into::into),
                dialog,
            ))
        }
        Task::Add {
            snippet,
            name,
            agents,
        } => {
            let recipe = manage::recipe(&request, &snippet.0, &name)?;
            let mut session = session("add", request);
            let outcome = manage::add(&mut session, recipe, &agents).await;
            Ok(ending(&session, outcome, dialog))
        }
        Task::Manage(name, management) => {
            manage::narrow(&mut request, &management)?;
            let mut session = session(&manage::title(&name, &management), request);
            let outcome = manage::manage(&mut session, &name, &management).await;
            Ok(ending(&session, outcome, dialog))
        }
    }
}

/// What was said stays in sight. An agent that has refused leaves the others' changes to be undone.
fn ending(session: &Session<'_>, outcome: anyhow::Result<()>, dialog: &Dialog) -> RepairStep {
    if let Err(error) = outcome {
        dialog.say(Clean::plain(&format!("{error:#}")));
    }
    RepairStep::Done {
        verdict: None,
        can_undo: session.restart_advice().is_some(),
    }
}

/// A file is mended even if one of its servers has a fault of its own.
fn is_every_file_sound(checkup: &Checkup) -> bool {
    let mut notes = checkup.files.iter().flat_map(|(_, notes)| notes);
    !notes.any(|note| note.is_fault())
}

async fn fix(
    mut session: Session<'_>,
    rule: Option<&Rule>,
    is_cured: fn(&Fixed) -> bool,
) -> anyhow::Result<RepairStep> {
    let layout = Layout {
        width: 80,
        shows_all: false,
        names_places: false,
    };
    let fixed = session.fix(rule.as_slice(), layout).await?;
    share_results(&fixed.checkups).await;
    let outcome = if is_cured(&fixed) {
        "Fixed, and checked again.".into()
    } else {
        what_remains(&fixed)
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

fn what_remains(fixed: &Fixed) -> String {
    let broken = fixed.last_checkup().map(broken_servers).unwrap_or_default();
    if broken.is_empty() {
        return "The change is made, but a problem remains.".into();
    }
    let names = Vec::from_iter(broken).join(", ");
    format!("The change is made. Still broken: {names}.")
}

fn broken_servers(checkup: &Checkup) -> BTreeSet<&str> {
    let cases = checkup.cases.iter();
    let broken = cases.filter(|case| case.state() == Some(State::Broken));
    broken.map(|case| case.entry.name.as_str()).collect()
}

fn undo(request: Request, dialog: &Dialog) -> anyhow::Result<RepairStep> {
    let last_backup = request.store.last_backup()?;
    ensure!(
        last_backup.is_some_and(|backup| backup.command.ends_with(IN_THE_APP)),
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
    answers: mpsc::Receiver<Answer>,
}

impl Dialog {
    fn send(&self, step: RepairStep) {
        let thread = std::thread::current().id();
        self.events.send(Event::Repair(thread, step));
    }
}

impl Observer for Dialog {
    fn consents(&self, entry: &Entry, _: Risk, change: &Clean) -> bool {
        self.confirm(&consent_question(entry, change))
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
        matches!(self.answers.recv(), Ok(Answer::Consent(true)))
    }

    fn ask(&self, question: &str, is_secret: bool) -> Option<String> {
        let question = Clean::plain(question);
        self.send(RepairStep::Prompt {
            question,
            is_secret,
        });
        match self.answers.recv() {
            Ok(Answer::Value(Typed(value))) => Some(value.trim().into()),
            _ => None,
        }
    }

    fn sum_up(&self, line: Clean) {
        self.say(line);
    }

    fn offers_undo(&self) -> bool {
        true
    }
}

#[cfg(all(test, unix))]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;
    use crate::manage::survey;

    /// Runs a task as the panel does, with a yes to each question and "north" for each value. Returns the last
    /// remarks if there is something to undo.
    fn agree_to(task: Task, scene: &Scene) -> Option<String> {
        let (events, mut received) = Events::channel();
        let thread = RepairThread::start(task, scene.request(), events);
        let mut shown = Repair::default();
        while let Some(Event::Repair(_, step)) = received.blocking_recv() {
            show_step(step, &mut shown);
            match shown.stage {
                RepairStage::Working => {}
                RepairStage::Asking(_) => thread.answer(Answer::Consent(true), &mut shown),
                RepairStage::Entering { .. } => {
                    thread.answer(Answer::Value(Typed("north".into())), &mut shown)
                }
                RepairStage::Done { can_undo } => {
                    return can_undo.then(|| shown.remarks.join("\n"));
                }
            }
        }
        panic!("it ended with no last step");
    }

    #[test]
    fn a_fix_is_judged_by_its_own_server_or_file() {
        let servers = r#"{"mcpServers": {
            "notes": {"command": "<server> a"}, "wiki": {"command": "<server> b"} "lost": {"command": "/gone"}}}"#;
        let scene = Scene::new().file("~/.cursor/mcp.json", servers).ready();
        let verdict = |task| agree_to(task, &scene).unwrap();
        let notes = Task::FixServer {
            name: Clean::plain("notes"),
            agent: Clean::plain("cursor"),
            rule: None,
        };
        let mended = servers.replace(r#"} "lost"#, r#"}, "lost"#);
        scene.write("~/.cursor/mcp.json", &mended);
        assert!(verdict(notes).starts_with("Fixed"));
        assert!(scene.read("~/.cursor/mcp.json").contains("server.py b"));
        assert!(verdict(Task::FixAll).contains("Still broken: lost."));
        assert!(!scene.read("~/.cursor/mcp.json").contains("server.py b"));

        scene.write("~/.cursor/mcp.json", servers);
        assert!(verdict(Task::FixFile(scene.path("~/.cursor/mcp.json"))).starts_with("Fixed"));
    }

    #[test]
    fn a_pasted_server_is_added_copied_switched_and_removed() {
        let scene = Scene::new()
            .server("assert os.environ['ZONE'] == 'north'; serve()")
            .ready();
        let notes = || Clean::plain("notes");
        let entries = || survey(scene.request(), Some(notes())).unwrap().entries;
        let switches = || Vec::from_iter(entries().iter().map(|entry| entry.is_on));
        let manage =
            |management| assert!(agree_to(Task::Manage(notes(), management), &scene).is_some());

        let snippet = r#""notes": {"command": "<server>", "env": {"ZONE": "<your zone>"}}"#;
        let add = Task::Add {
            snippet: Typed(scene.fill(snippet)),
            name: Clean::default(),
            agents: vec![Clean::plain("codex")],
        };
        assert!(agree_to(add, &scene).is_some());
        manage(Management::Copy {
            from: Clean::plain("codex"),
            to: Clean::plain("claude-desktop"),
        });
        assert_eq!(switches(), [true, true]);

        // Claude Desktop has no switch, so its entry is set aside, and still has its row.
        let desktop = entries()[0].place.clone();
        manage(Management::Switch(desktop.clone(), false));
        assert_eq!(switches(), [true, false]);
        manage(Management::Switch(desktop.clone(), true));
        manage(Management::Remove(Some(desktop)));
        assert_eq!(switches(), [true]);
        agree_to(Task::Undo, &scene);
        assert_eq!(switches(), [true, true]);
    }
}
