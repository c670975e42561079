use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use mcptend_checkup::{Case, Checkup, Experiments, Noted, Request, Trial};
use mcptend_config::profile::Scope;
use mcptend_config::{Document, Edit, name_key};
use mcptend_diagnose::Rule;
use mcptend_report::State;
use mcptend_report::text::{self, Layout};

use crate::{Error, Session};

/// One cure can uncover the next fault; a file with many slips of syntax takes a round for each.
const ROUND_LIMIT: usize = 25;

struct Repair<'a> {
    file: usize,
    case: Option<&'a Case>,
    noted: &'a Noted,
    edits: &'a [Edit],
}

impl Session<'_> {
    /// Makes every justified edit, or only those of `rules`. Returns the exit code of the check that follows.
    pub async fn fix(&mut self, rules: &[&Rule], layout: Layout) -> Result<u8, Error> {
        let (mut request, mut offered, mut failures) =
            (self.request.clone(), HashSet::<(PathBuf, String, String)>::new(), 0);
        let mut checkup = self.diagnose(request.clone(), self.disk(), Experiments::OnEveryEdit).await?;
        let mut repaired = 0;
        for _ in 0..ROUND_LIMIT {
            let (mut servers, mut is_whole_file) = (BTreeSet::new(), false);
            let mut files = HashSet::new();
            for repair in repairs(&checkup, rules) {
                let (path, name) = (&checkup.files[repair.file].0.file.path, repair.case.map(|case| &case.entry.name));
                let is_wide = name.is_none() || repair.edits.iter().any(|edit| matches!(edit, Edit::Rename(keys, _) if Some(keys) == repair.case.map(|case| &case.entry.place.keys)));
                // Each entry takes one edit a round, and a file that is being mended takes no other.
                let is_taken = files.contains(&(path, None))
                    || files.contains(&(path, name))
                    || (name.is_none() && files.iter().any(|(other, _)| *other == path));
                if is_taken
                    || !offered.insert((path.clone(), name.cloned().unwrap_or_default(), format!("{:?}", repair.edits)))
                {
                    continue;
                }
                match self.repair(&checkup, &repair).await {
                    Ok(false) => continue,
                    Ok(true) => repaired += 1,
                    Err(error @ Error::NotWritten(..)) => {
                        failures += 1;
                        self.say(&format!("{error}"));
                        continue;
                    }
                    Err(error) => return Err(error),
                }
                files.insert((path, name));
                servers.extend(name.map(|name| name_key(name)));
                is_whole_file |= is_wide;
            }
            if files.is_empty() {
                break;
            }
            // Servers that are fine and untouched are not started again.
            let is_open =
                |case: &&Case| servers.contains(&name_key(&case.entry.name)) || case.state() == Some(State::Broken);
            let open: Vec<String> = checkup.cases.iter().filter(is_open).map(|case| case.entry.name.clone()).collect();
            let kept = if request.servers.is_empty() { &[][..] } else { &request.servers };
            request.servers = if is_whole_file { self.request.servers.clone() } else { [&open[..], kept].concat() };
            checkup = self.diagnose(request.clone(), self.disk(), Experiments::OnEveryEdit).await?;
        }
        let report = checkup.report(false);
        self.console.show(&format!(
            "{}\n{}",
            if repaired > 0 { "\nChecked again:" } else { "" },
            text::overview(&report, layout)
        ));
        self.mention_consent(&checkup);
        self.finish();
        Ok(if failures > 0 { 1 } else { report.exit_code })
    }

    async fn repair(&mut self, checkup: &Checkup, repair: &Repair<'_>) -> Result<bool, Error> {
        let (reading, Repair { noted, case, edits, .. }) = (&checkup.files[repair.file].0, repair);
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
    async fn is_harmless(&self, checkup: &Checkup, repair: &Repair<'_>, after: &Arc<Document>) -> Result<bool, Error> {
        if repair.noted.trial != Trial::Untried {
            self.say("  tried: it is needed, but the server has another fault too");
            return Ok(true);
        }
        let servers = repair.case.map_or(self.request.servers.clone(), |case| vec![case.entry.name.clone()]);
        let request = Request {
            agent: self.request.agent.or(Some(checkup.files[repair.file].0.agent)),
            servers,
            ..self.request.clone()
        };
        let trial = match self.diagnose(request, self.disk().with(Arc::clone(after)), Experiments::None).await {
            Err(Error::Checkup(mcptend_checkup::Error::UnknownServer(_))) => return Ok(true),
            trial => trial?,
        };
        let tried: Vec<&Case> =
            trial.cases.iter().filter(|case| case.entry.file.path == after.path && case.verdict.is_some()).collect();
        let states: Vec<String> =
            tried.iter().filter_map(|case| Some(format!("{} is {}", case.entry.name, case.state()?.label()))).collect();
        if !states.is_empty() {
            self.say(&format!("  tried: {}", states.join(", ")));
        }
        let worked = |now: &Case| checkup.cases.iter().any(|then| then.entry.is_same_as(&now.entry) && then.works());
        let breaks_one = tried.iter().any(|now| now.state() == Some(State::Broken) && worked(now));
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
        if rules.is_empty() { noted.is_fault() } else { rules.iter().any(|rule| rule.code == noted.note.rule.code) }
    };
    let is_ours = |file: usize| {
        let reading = &checkup.files[file].0;
        let holds_selected = checkup.request.servers.is_empty()
            || reading.file.root().is_none()
            || checkup.cases.iter().any(|case| case.file == file && case.verdict.is_some());
        holds_selected && !reading.layer.borrowed && !reading.is_scanned && reading.layer.scope != Scope::Plugin
    };
    let of_files = checkup
        .files
        .iter()
        .enumerate()
        .filter(|(file, _)| is_ours(*file))
        .flat_map(|(file, (_, notes))| notes.iter().map(move |noted| (file, None, noted)));
    let is_offered = |case: &Case, noted: &Noted| {
        case.verdict.is_some() && case.may_apply(noted) && !matches!(noted.trial, Trial::NeedsConsent { .. })
    };
    let of_cases = checkup.cases.iter().flat_map(|case| {
        case.notes.iter().filter(move |noted| is_offered(case, noted)).map(move |noted| (case.file, Some(case), noted))
    });
    of_files
        .chain(of_cases)
        .filter(|(.., noted)| is_wanted(noted))
        .filter_map(|(file, case, noted)| Some(Repair { file, case, noted, edits: noted.note.edits()? }))
        .collect()
}
