use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use mcptend_checkup::{Case, Checkup, Experiments, Noted, Request, Trial};
use mcptend_config::profile::Scope;
use mcptend_config::{Document, Edit, name_key};
use mcptend_diagnose::Rule;
use mcptend_redact::Clean;
use mcptend_report::State;
use mcptend_report::text::{self, Layout};

use crate::{Error, Session};

/// One cure can uncover the next fault; a file with many slips of syntax takes a round for each.
const ROUND_LIMIT: usize = 25;

struct Repair<'a> {
    file: usize,
    path: &'a Path,
    /// `None` for a repair of the file itself.
    case: Option<&'a Case>,
    noted: &'a Noted,
    edits: &'a [Edit],
}

impl Repair<'_> {
    fn server(&self) -> Option<&str> {
        self.case.map(|case| case.entry.name.as_str())
    }

    /// Each entry takes one edit a round, and a file that is being mended takes no other.
    fn overlaps(&self, other: &Self) -> bool {
        self.path == other.path
            && self
                .server()
                .zip(other.server())
                .is_none_or(|(ours, theirs)| ours == theirs)
    }

    fn may_change_names(&self) -> bool {
        let Some(Case { entry, .. }) = self.case else {
            return true;
        };
        self.edits
            .iter()
            .any(|edit| matches!(edit, Edit::Rename(keys, _) if *keys == entry.place.keys))
    }
}

/// What has happened in all the rounds.
#[derive(Default)]
struct Tally {
    /// So that nothing is asked twice.
    offered: HashSet<String>,
    has_repaired: bool,
    has_failed: bool,
}

impl Session<'_> {
    /// Makes every justified edit, or only those of `rules`. Returns the exit code of the check that follows.
    pub async fn fix(&mut self, rules: &[&Rule], layout: Layout) -> Result<u8, Error> {
        let mut checkup = self
            .diagnose(self.request.clone(), self.disk(), Experiments::OnEveryEdit)
            .await?;
        let mut tally = Tally::default();
        for _ in 0..ROUND_LIMIT {
            let Some(servers) = self.round(&checkup, rules, &mut tally).await? else {
                break;
            };
            let request = Request {
                servers,
                ..self.request.clone()
            };
            checkup = self
                .diagnose(request, self.disk(), Experiments::OnEveryEdit)
                .await?;
        }
        let report = checkup.report(false);
        self.console
            .show(&match (tally.has_repaired, tally.offered.is_empty()) {
                (true, _) => format!("\nChecked again:\n{}", text::overview(&report, layout)),
                (false, true) => text::overview(&report, layout),
                // What was offered has just been shown.
                (false, false) => format!("\n{}", text::summary(&report, layout)),
            });
        self.mention_consent(&checkup);
        self.finish();
        Ok(if tally.has_failed {
            1
        } else {
            report.exit_code
        })
    }

    /// Offers each new repair. If any is made, it returns the servers to check again, where none means all.
    async fn round(
        &mut self,
        checkup: &Checkup,
        rules: &[&Rule],
        tally: &mut Tally,
    ) -> Result<Option<Vec<String>>, Error> {
        let mut made: Vec<Repair<'_>> = Vec::new();
        for repair in repairs(checkup, rules) {
            let identity = format!("{:?}", (repair.path, repair.server(), repair.edits));
            if made.iter().any(|other| repair.overlaps(other)) || !tally.offered.insert(identity) {
                continue;
            }
            match self.repair(checkup, &repair).await {
                Ok(is_made) => made.extend(is_made.then_some(repair)),
                Err(error @ Error::NotWritten(..)) => {
                    tally.has_failed = true;
                    self.say(&error.to_string());
                }
                Err(error) => return Err(error),
            }
        }
        if made.is_empty() {
            return Ok(None);
        }
        tally.has_repaired = true;
        if made.iter().any(Repair::may_change_names) {
            return Ok(Some(self.request.servers.clone()));
        }
        // Servers that are fine and untouched are not started again.
        let touched: HashSet<String> = made
            .iter()
            .filter_map(Repair::server)
            .map(name_key)
            .collect();
        let is_open = |case: &&Case| {
            touched.contains(&name_key(&case.entry.name)) || case.state() == Some(State::Broken)
        };
        let open = checkup
            .cases
            .iter()
            .filter(is_open)
            .map(|case| &case.entry.name);
        Ok(Some(
            open.chain(&checkup.request.servers).cloned().collect(),
        ))
    }

    async fn repair(&mut self, checkup: &Checkup, repair: &Repair<'_>) -> Result<bool, Error> {
        let (
            reading,
            Repair {
                noted, case, edits, ..
            },
        ) = (&checkup.files[repair.file].0, repair);
        let (before, after) = self.draft(&reading.file, edits)?;
        let finding = checkup.finding(noted, repair.file, *case, &checkup.masker());
        let subject = finding.server.as_ref().unwrap_or(&finding.short_path);
        self.console.show(&format!(
            "\n{} in {}\n{}",
            text::paint(text::BOLD, subject),
            Clean::plain(&reading.label),
            text::finding(&finding, &[])
        ));
        self.show_diff(&before, &after, checkup.secrets());
        if noted.trial != Trial::Cured && !self.is_harmless(checkup, repair, &after).await? {
            return Ok(false);
        }
        let is_made = self.offer(&before, after, reading.agent)?;
        if let Some(case) = case.filter(|_| is_made) {
            self.carry_trust(&case.entry, edits, &checkup.disk)?;
        }
        Ok(is_made)
    }

    /// Starts the servers from the edited text, unless an experiment already has.
    async fn is_harmless(
        &self,
        checkup: &Checkup,
        repair: &Repair<'_>,
        after: &Arc<Document>,
    ) -> Result<bool, Error> {
        if repair.noted.trial != Trial::Untried {
            self.say("  tried: it is needed, but the server has another fault too");
            return Ok(true);
        }
        let servers = repair.case.map_or(self.request.servers.clone(), |case| {
            vec![case.entry.name.clone()]
        });
        let request = Request {
            agent: self
                .request
                .agent
                .or(Some(checkup.files[repair.file].0.agent)),
            servers,
            ..self.request.clone()
        };
        let trial = match self
            .diagnose(
                request,
                self.disk().with(Arc::clone(after)),
                Experiments::None,
            )
            .await
        {
            Err(Error::Checkup(mcptend_checkup::Error::UnknownServer(_))) => return Ok(true),
            trial => trial?,
        };
        let tried: Vec<&Case> = trial
            .cases
            .iter()
            .filter(|case| case.entry.file.path == after.path && case.verdict.is_some())
            .collect();
        let states: Vec<String> = tried
            .iter()
            .filter_map(|case| Some(format!("{} is {}", case.entry.name, case.state()?.label())))
            .collect();
        if !states.is_empty() {
            self.say(&format!("  tried: {}", states.join(", ")));
        }
        let worked = |now: &Case| {
            checkup
                .cases
                .iter()
                .any(|then| then.entry.is_same_as(&now.entry) && then.works())
        };
        let breaks_one = tried
            .iter()
            .any(|now| now.state() == Some(State::Broken) && worked(now));
        if breaks_one {
            self.say("  left out, since it would break a server that works");
        }
        Ok(!breaks_one)
    }

    fn mention_consent(&self, checkup: &Checkup) {
        for case in &checkup.cases {
            for noted in &case.notes {
                if let Trial::NeedsConsent { variables, .. } = &noted.trial {
                    self.say(&format!(
                        "Trying {} with {} needs your consent: run `mcptend fix` in a terminal, without --yes.",
                        case.entry.name,
                        variables.join(" and ")
                    ));
                }
            }
        }
    }
}

fn repairs<'a>(checkup: &'a Checkup, rules: &[&Rule]) -> Vec<Repair<'a>> {
    let is_wanted = |noted: &Noted| {
        if rules.is_empty() {
            noted.is_fault()
        } else {
            rules.iter().any(|rule| rule.code == noted.note.rule.code)
        }
    };
    let is_ours = |file: usize| {
        let reading = &checkup.files[file].0;
        let holds_selected = checkup.request.servers.is_empty()
            || reading.file.root().is_none()
            || checkup
                .cases
                .iter()
                .any(|case| case.file == file && case.verdict.is_some());
        holds_selected
            && !reading.layer.borrowed
            && !reading.is_scanned
            && reading.layer.scope != Scope::Plugin
    };
    let of_files = checkup
        .files
        .iter()
        .enumerate()
        .filter(|(file, _)| is_ours(*file))
        .flat_map(|(file, (_, notes))| notes.iter().map(move |noted| (file, None, noted)));
    let is_offered = |case: &Case, noted: &Noted| {
        case.verdict.is_some()
            && case.may_apply(noted)
            && !matches!(noted.trial, Trial::NeedsConsent { .. })
    };
    let of_cases = checkup.cases.iter().flat_map(|case| {
        case.notes
            .iter()
            .filter(move |noted| is_offered(case, noted))
            .map(move |noted| (case.file, Some(case), noted))
    });
    of_files
        .chain(of_cases)
        .filter(|(.., noted)| is_wanted(noted))
        .filter_map(|(file, case, noted)| {
            Some(Repair {
                file,
                path: &checkup.files[file].0.file.path,
                case,
                noted,
                edits: noted.note.edits()?,
            })
        })
        .collect()
}
