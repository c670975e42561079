//! Does what the windows ask for.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, anyhow};
use mcptend_checkup::{Checkup, Experiments, Probing, Request, USUAL_CAP};
use mcptend_config::{Disk, Profile};
use mcptend_model::{Interval, Settings};
use mcptend_monitor::settings;
use mcptend_monitor::{as_in_a_terminal, ask};
use mcptend_redact::Clean;
use mcptend_repair::{OwnServer, connecting_prompt, lasting_path, snippet};
use mcptend_status::prose::markdown;
use mcptend_store::{Trust, replace_file};
use mcptend_ui::{Action, Comparison, Export, Mark, Memory, Subject};

use crate::event::Event;
use crate::login::at_login;
use crate::repairing::Task;
use crate::resident::Resident;
use crate::windows::{Kind, Opening};

impl Resident {
    pub fn act(&mut self, window: Kind, action: Action) -> anyhow::Result<()> {
        match action {
            Action::Check(name) => self.check(name.as_deref())?,
            Action::Mark(name, mark, is_set) => self.in_background(self.mark(name, mark, is_set)),
            Action::AcceptTools(name) => self.in_background(self.accept_tools(name)),
            Action::Allow(fingerprints) => self.own.store.update(|trust: &mut Trust| {
                trust
                    .entries
                    .extend(fingerprints.iter().map(Clean::to_string))
            })?,
            Action::Decide(decision) => self.decide(decision),
            Action::Compare(name) => self.view.comparison = Some(self.comparison(name)?),
            Action::FixServer { name, agent } => self.repair(Task::FixServer { name, agent }),
            Action::FixFile(path) => self.repair(Task::FixFile(self.full_path(&path))),
            Action::Undo => self.repair(Task::Undo),
            Action::Answer(answer) => self.answer(answer),
            Action::DismissRepair => (self.repairing, self.view.repair) = (None, None),
            Action::DismissNotice => self.view.notice = None,
            Action::Copy(text) => {
                let _turn = mcptend_desktop::clipboard_turn();
                let clipboard = self
                    .clipboard
                    .take()
                    .map_or_else(arboard::Clipboard::new, Ok)?;
                self.clipboard.insert(clipboard).set_text(text)?;
            }
            Action::OpenFile(path) => {
                let mut openers = open::commands(self.full_path(&path)).into_iter();
                let opened =
                    openers.find_map(|mut opener| mcptend_probe::start_apart(&mut opener).ok());
                opened.context("no program that opens files was found, such as xdg-open")?;
            }
            Action::Export(format) => self.export(format)?,
            Action::Save(settings) => settings::save(&settings, &self.own.host)?,
            Action::OpenAtLogin(is_wanted) => {
                let entry = at_login(&self.installation.app())?;
                if is_wanted {
                    entry.enable()
                } else {
                    entry.disable()
                }?;
                self.view.desk.opens_at_login = is_wanted;
            }
            Action::CheckForUpdate => self.check_for_update(),
            Action::InstallUpdate => self.install_update(),
            Action::Welcome { only_on_request } => {
                if only_on_request {
                    let manual = Settings {
                        interval: Interval::Manual,
                        ..self.view.settings.clone()
                    };
                    settings::save(&manual, &self.own.host)?;
                }
                self.remember(|memory| memory.welcomed = true)?;
                self.restart_monitor();
            }
            Action::ProblemsOnly(is_on) => self.remember(|memory| memory.problems_only = is_on)?,
            Action::ShowWidget(widget, is_shown) => {
                self.remember(|memory| memory.widgets.entry(widget).or_default().shown = is_shown)?;
                self.windows.close(Kind::Widget(widget));
                if is_shown {
                    self.windows.open(
                        Kind::Widget(widget),
                        Opening::default(),
                        &self.view,
                        &self.events,
                    );
                }
            }
            Action::MoveWidget(widget, position) => self.remember(|memory| {
                memory.widgets.entry(widget).or_default().position = Some(position)
            })?,
            Action::OpenPanel => self.open_panel(Opening::default()),
            Action::TurnTo(subject) => {
                self.subject = subject;
                match subject {
                    Subject::Servers => {}
                    Subject::Apps => self.list_apps(),
                    Subject::Settings => self.prepare_settings(),
                }
            }
            Action::Close => {
                self.windows.close(window);
                self.left_at = Some(Instant::now());
            }
            Action::Quit => self
                .events
                .send(Event::Quit)
                .map_err(|_| anyhow!("the app is already ending"))?,
        }
        Ok(())
    }

    /// Fills in what only the settings show.
    fn prepare_settings(&mut self) {
        let program = lasting_path(self.installation.command_line(), &self.own.host);
        let is_here = |agent: &&Profile| {
            self.view
                .status
                .agents
                .iter()
                .any(|found| *found.id == *agent.id)
        };
        let (found, others): (Vec<_>, Vec<_>) = Profile::all()
            .iter()
            .filter(|agent| !agent.is_generic())
            .partition(is_here);
        let snippets = found
            .into_iter()
            .chain(others)
            .filter_map(|agent| snippet(&self.own.host, agent, &[OwnServer::Status], &program));
        self.view.snippets = snippets
            .map(|snippet| (Clean::plain(&snippet.agent.name), snippet.text))
            .collect();
        self.view.connecting_prompt = connecting_prompt(&program);
        self.view.desk.opens_at_login = at_login(&self.installation.app())
            .is_ok_and(|entry| entry.is_enabled().unwrap_or(false));
    }

    /// What the monitor looks at.
    pub fn request(&self) -> Request {
        Request {
            host: settings::with_projects(&self.view.settings, self.own.host.clone()),
            ..self.own.clone()
        }
    }

    fn check(&mut self, name: Option<&str>) -> anyhow::Result<()> {
        ask(&self.own.store, name)?;
        // The spinners start with the click, rather than when the monitor has read the configs.
        let asked = self
            .view
            .status
            .servers
            .iter_mut()
            .filter(|server| name.is_none_or(|name| *server.name == *name));
        asked
            .flat_map(|server| &mut server.entries)
            .for_each(|entry| entry.checking = entry.starts);
        Ok(())
    }

    fn in_background(&self, work: impl Future<Output = anyhow::Result<()>> + 'static) {
        let events = self.events.clone();
        tokio::task::spawn_local(async move {
            work.await
                .map_err(|error| events.send(Event::Notice(format!("{error:#}"))))
                .is_ok()
        });
    }

    fn mark(
        &self,
        name: Clean,
        mark: Mark,
        is_set: bool,
    ) -> impl Future<Output = anyhow::Result<()>> + use<> {
        let mut request = self.request();
        async move {
            // This mark holds what each command resolves to, which must be what the monitor sees.
            if mark == Mark::Intended {
                request.host = as_in_a_terminal(request.host).await;
            }
            Ok(Checkup::survey(request)
                .await?
                .mark(&name, mark, None, is_set)?)
        }
    }

    fn accept_tools(&self, name: Clean) -> impl Future<Output = anyhow::Result<()>> + use<> {
        let request = self.request();
        async move {
            let request = Request {
                host: as_in_a_terminal(request.host).await,
                servers: vec![name.to_string()],
                ..request
            };
            let probing = Probing {
                cap: USUAL_CAP,
                experiments: Experiments::None,
                observer: &(),
            };
            let checkup = Checkup::diagnose(request, Disk::default(), probing).await?;
            anyhow::ensure!(checkup.accept_tools(true)?, "{name} did not list its tools");
            Ok(ask(&checkup.request.store, Some(&name)).map(drop)?)
        }
    }

    fn comparison(&self, server: Clean) -> anyhow::Result<Comparison> {
        let versions = Checkup::examine(self.request(), Disk::default())?.versions(&server)?;
        let agents = versions
            .iter()
            .map(|version| version.label.clone())
            .collect();
        let values = |index: usize| {
            versions
                .iter()
                .map(|version| Clean::plain(&version.fields[index].1.join(" ")))
                .collect()
        };
        let labels = versions
            .iter()
            .take(1)
            .flat_map(|version| version.fields.iter().map(|(label, _)| *label))
            .enumerate();
        // The rest differs in every agent, or rests on an environment that this process does not have.
        let written = labels.filter(|(_, label)| {
            ["command", "args", "cwd", "env", "url", "headers"].contains(label)
        });
        Ok(Comparison {
            server,
            agents,
            fields: written
                .map(|(index, label)| (Clean::plain(label), values(index)))
                .collect(),
        })
    }

    fn export(&mut self, format: Export) -> anyhow::Result<()> {
        let (mut snapshot, home) = (self.view.snapshot(), &self.own.host.home);
        let (text, extension) = match format {
            Export::Markdown => (markdown(&snapshot), "md"),
            Export::Json => {
                snapshot
                    .status
                    .servers
                    .retain(|server| server.health().needs_you());
                (serde_json::to_string_pretty(&snapshot.to_json())?, "json")
            }
        };
        let folder = Some(home.join("Downloads"))
            .filter(|folder| folder.is_dir())
            .unwrap_or(home.clone());
        let path = folder.join(format!(
            "mcptend-errors-{}.{extension}",
            snapshot.now.strftime("%Y%m%d-%H%M%S")
        ));
        replace_file(&path, None, Some(&text))
            .with_context(|| format!("{} cannot be written", path.display()))?;
        self.view.notice = Some(Clean::plain(&format!(
            "Saved as {}",
            self.own.host.shorten(&path)
        )));
        Ok(())
    }

    fn remember(&mut self, change: impl FnOnce(&mut Memory)) -> Result<(), mcptend_store::Error> {
        change(&mut self.view.memory);
        self.own.store.save(&self.view.memory)
    }

    fn full_path(&self, path: &str) -> PathBuf {
        self.own.host.expand_home(path).into()
    }
}
