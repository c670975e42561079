//! The one pipeline from config files to a report, which every command shares.
//!
//! [`Checkup::examine`] reads and checks, and starts nothing. [`Checkup::diagnose`] goes on to probe, and to
//! experiment on what fails. The monitor takes the same steps one by one, from [`Checkup::prepare`].

mod case;
mod doctor;
mod experiment;
mod finding;
mod ignore;
mod marking;
mod names;
mod parts;
mod request;
mod schedule;
mod snippet;
mod sources;
pub mod summary;
mod tools;
mod verdict;
mod versions;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use case::{Case, Noted, Trial, Verdict};
use mcptend_config::{Disk, Entry, Inventory, Permits, Reading, name_key};
use mcptend_diagnose::{
    LocalMachine, Note, Risk, Rule, Severity, Subject, Weight, across_agents, of_file, raised,
    set_up_mark,
};
use mcptend_model::{Region, State};
use mcptend_redact::{Clean, Masker, Secrets};
use mcptend_store::{AcceptedTools, Marks, ServerMarks, Trust};
pub use names::{commonest_spelling, did_you_mean};
pub use request::{Request, store_of};
pub use sources::login_variables;
pub use tools::ToolNews;

/// We wait as long as the agent does, up to this.
pub const USUAL_CAP: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] mcptend_store::Error),
    #[error("{0}")]
    UnknownServer(Clean),
}

/// How to probe.
#[derive(Clone, Copy)]
pub struct Probing<'a> {
    pub cap: Duration,
    pub experiments: Experiments<'a>,
    pub observer: &'a dyn Observer,
}

#[derive(Clone, Copy)]
pub enum Experiments<'a> {
    None,
    OnFailures,
    /// For `fix`, which tries every edit before it offers it. It holds the rules that the user has named.
    OnEveryEdit(&'a [&'a Rule]),
}

/// Hears of a run's progress, and answers for the user.
pub trait Observer {
    fn planned(&self, _launches: usize) {}

    fn finished_one(&self) {}

    /// A server has failed, and experiments on it begin.
    fn experimenting(&self, _entry: &Entry, _symptom: &Clean) {}

    /// Whether an experiment may run though the gate has this against it.
    fn consents(&self, _entry: &Entry, _risk: Risk, _action: &Clean) -> bool {
        false
    }
}

/// Hears nothing and consents to nothing.
impl Observer for () {}

#[derive(Clone)]
pub struct Checkup {
    pub request: Request,
    pub disk: Disk,
    /// Their entries have moved into `cases`.
    pub files: Vec<(Reading, Vec<Noted>)>,
    pub cases: Vec<Case>,
    missing: Vec<PathBuf>,
    pub path_notes: Vec<PathNote>,
    /// What its probes have shown of tools, until that is saved.
    pub news: ToolNews,
    /// Read once, since the monitor judges each server by itself.
    accepted: Arc<AcceptedTools>,
    marks: Marks,
    ignored: usize,
    was_probed: bool,
}

/// A note on a path that is no agent's config.
#[derive(Clone)]
pub struct PathNote {
    pub path: PathBuf,
    pub region: Option<Region>,
    pub note: Note,
}

impl Checkup {
    pub fn examine(request: Request, disk: Disk) -> Result<Self, Error> {
        let mut checkup = Self::read(request, disk)?;
        checkup.conclude();
        Ok(checkup)
    }

    /// As [`Checkup::examine`], with the servers that agents list through a local service.
    pub async fn survey(request: Request) -> Result<Self, Error> {
        let disk = sources::with_services(&request, Disk::default()).await;
        Self::examine(request, disk)
    }

    pub async fn diagnose(
        request: Request,
        disk: Disk,
        probing: Probing<'_>,
    ) -> Result<Self, Error> {
        let mut checkup = Self::prepare(request, disk).await?;
        checkup.start(probing).await;
        checkup.judge(probing).await;
        checkup.news.save(&checkup.request.store);
        checkup.conclude();
        Ok(checkup)
    }

    /// Reads all that a probe needs, and gives a verdict to each server that is not to start.
    pub async fn prepare(mut request: Request, disk: Disk) -> Result<Self, Error> {
        let disk = sources::with_services(&request, disk).await;
        let mut checkup = Self::read(request.clone(), disk)?;
        if checkup.cases.iter().any(|case| {
            case.entry.environment.lacks_login_path
                && case.entry.hold.is_none()
                && request.selects(&case.entry)
        }) {
            let login = login_variables(&request.host, sources::SHELL_LIMIT)
                .await
                .unwrap_or_default();
            request.host.login_path = Some(login.get("PATH").unwrap_or("").into());
            checkup = Self::read(request, checkup.disk)?;
        }
        let is_unknown = |name: &&String| {
            checkup
                .cases
                .iter()
                .all(|case| name_key(&case.entry.name) != name_key(name))
        };
        let is_every_file_read = checkup
            .files
            .iter()
            .all(|(reading, _)| reading.file.root().is_some());
        if let Some(name) = checkup
            .request
            .servers
            .iter()
            .find(is_unknown)
            .filter(|_| is_every_file_read)
        {
            return Err(checkup.unknown_server(name));
        }
        checkup.accepted = Arc::new(checkup.request.store.load()?);
        checkup.hold_back();
        Ok(checkup)
    }

    fn read(request: Request, disk: Disk) -> Result<Self, Error> {
        let permits = Permits {
            named: request.paths.clone(),
            trusted: request.store.load::<Trust>()?.entries,
        };
        let Inventory {
            readings,
            missing,
            cut_short,
        } = Inventory::discover(
            &Arc::new(request.host.clone()),
            permits,
            request.agent,
            &disk,
        );
        let (mut files, mut cases) = (Vec::new(), Vec::new());
        let is_wanted = |reading: &Reading| {
            request
                .only_file
                .as_ref()
                .is_none_or(|path| *path == reading.file.path)
        };
        for mut reading in readings.into_iter().filter(is_wanted) {
            let notes = of_file(&LocalMachine, &reading)
                .into_iter()
                .map(Noted::of_config)
                .collect();
            for entry in std::mem::take(&mut reading.entries) {
                let notes = request
                    .notes_on(&entry)
                    .into_iter()
                    .map(Noted::of_config)
                    .collect();
                cases.push(Case {
                    entry,
                    file: files.len(),
                    notes,
                    seen: None,
                    verdict: None,
                });
            }
            files.push((reading, notes));
        }
        let too_large = |path| PathNote {
            path,
            region: None,
            note: raised::search_cut_short(!request.paths.is_empty()),
        };
        Ok(Self {
            path_notes: cut_short.into_iter().map(too_large).collect(),
            news: ToolNews::default(),
            accepted: Arc::default(),
            marks: request.store.load()?,
            request,
            disk,
            files,
            cases,
            missing,
            ignored: 0,
            was_probed: false,
        })
    }

    /// Adds what only shows when the servers are taken together.
    pub fn conclude(&mut self) {
        self.spread_faults_of_files();
        let subjects: Vec<Subject<'_>> = self.cases.iter().map(|case| self.subject(case)).collect();
        for (index, note) in across_agents(&LocalMachine, &subjects) {
            self.cases[index].notes.push(Noted::of_config(note));
        }
        self.drop_unreported();
    }

    /// Leaves out the guesses that cured nothing, and what the user ignores.
    pub fn drop_unreported(&mut self) {
        for case in &mut self.cases {
            case.notes
                .retain(|noted| noted.note.weight != Weight::Guess);
            // Nothing says that any agent uses such a file.
            if case.entry.was_found_by_scan() && case.entry.hold.is_some() {
                case.notes
                    .iter_mut()
                    .filter(|noted| noted.note.rule.kind == mcptend_diagnose::Kind::Fault)
                    .for_each(|noted| noted.note.severity = Severity::Info);
            }
        }
        self.drop_ignored();
    }

    fn subject<'a>(&self, case: &'a Case) -> Subject<'a> {
        let seen = case.seen.as_deref().filter(|_| case.works());
        let is_broken = case.state() == Some(State::Broken)
            || case
                .notes
                .iter()
                .any(|noted| noted.note.severity == Severity::Error);
        Subject {
            entry: &case.entry,
            seen,
            is_intended: self.is_intended(&case.entry),
            is_broken,
        }
    }

    pub fn is_intended(&self, entry: &Entry) -> bool {
        let intended = self
            .marks_of(entry)
            .map(|marks| &marks.intended)
            .filter(|intended| !intended.is_empty());
        intended.is_some_and(|intended| {
            set_up_mark(&LocalMachine, entry).is_some_and(|mark| intended.contains(&mark))
        })
    }

    pub fn marks_of(&self, entry: &Entry) -> Option<&ServerMarks> {
        self.marks.servers.get(&name_key(&entry.name))
    }

    /// The cases of a server, under any spelling of its name.
    pub fn cases_named(&self, name: &str) -> Result<Vec<&Case>, Error> {
        let cases: Vec<&Case> = self
            .cases
            .iter()
            .filter(|case| name_key(&case.entry.name) == name_key(name))
            .collect();
        if cases.is_empty() {
            Err(self.unknown_server(name))
        } else {
            Ok(cases)
        }
    }

    fn unknown_server(&self, name: &str) -> Error {
        let agent = self.request.agent.filter(|agent| !agent.is_generic());
        let within = agent.map_or(String::new(), |agent| format!("in {}, ", agent.name));
        let advice = did_you_mean(name, self.cases.iter().map(|case| case.entry.name.as_str()));
        let advice = advice.unwrap_or("`mcptend list` shows them all".into());
        Error::UnknownServer(Clean::plain(&format!(
            "{within}no server is named {name}; {advice}"
        )))
    }

    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        let mut environments: Vec<_> = self
            .cases
            .iter()
            .map(|case| &case.entry.environment)
            .collect();
        environments.dedup_by(|first, second| Arc::ptr_eq(first, second));
        let from_files = environments
            .iter()
            .flat_map(|environment| environment.agent.iter())
            .filter(|(name, value)| self.request.host.env.get(name) != Some(value));
        self.request
            .host
            .env
            .iter()
            .chain(from_files)
            .for_each(|(name, value)| secrets.add_inherited(name, value));
        for case in &self.cases {
            case.entry.collect_secrets(&mut secrets);
            case.seen
                .iter()
                .flat_map(|seen| &seen.secrets)
                .for_each(|secret| secrets.add_header("Authorization", secret.expose()));
        }
        secrets
    }

    pub fn masker(&self) -> Masker {
        self.secrets().masker()
    }

    pub fn count(&self, state: State) -> usize {
        self.cases
            .iter()
            .filter(|case| case.state() == Some(state))
            .count()
    }
}
