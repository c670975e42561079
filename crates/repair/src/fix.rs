//! `mcptend fix`: offers each justified edit, and checks again until no new one turns up.

use std::collections::{BTreeSet, HashSet};
use std::mem;
use std::path::Path;
use std::sync::Arc;

use mcptend_checkup::{Case, Checkup, Experiments, Request, review};
use mcptend_config::profile::Scope;
use mcptend_config::{Document, Edit};
use mcptend_diagnose::{Note, Risk, Rule, Trial};
use mcptend_model::{Clean, State, name_key};
use mcptend_report::text::{self, Layout};

use crate::error::Error;
use crate::session::Session;

/// One cure can uncover the next fault; a file with many slips of syntax takes a round for each.
const ROUND_LIMIT: usize = 25;

struct Repair<'a> {
    file: usize,
    path: &'a Path,
    /// `None` for a repair of the file itself.
    case: Option<&'a Case>,
    note: &'a Note,
    edits: &'a [Edit],
}

impl Repair<'_> {
    fn server(&self) -> Option<&str> {
        self.case.map(|case| case.entry.name.as_str())
    }

    /// Each entry takes one edit a round, and a file that is being mended takes no other.
    fn overlaps(&self, other: &Self) -> bool {
        let are_other_servers = match (self.server(), other.server()) {
            (Some(ours), Some(theirs)) => ours != theirs,
            _ => false,
        };
        self.path == other.path && !are_other_servers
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

/// How `fix` has ended.
pub struct Fixed {
    /// That of the check that followed the edits.
    pub exit_code: u8,
    /// Each check of the files as they were on the disk, in order. A later one covers fewer servers.
    pub checkups: Vec<Checkup>,
}

impl Fixed {
    /// The check that followed the edits. A dry run has none.
    pub fn last_checkup(&self) -> Option<&Checkup> {
        self.checkups.last()
    }
}

impl Session<'_> {
    /// Makes every justified edit, or only those of `rules`.
    pub async fn fix(&mut self, rules: &[&Rule], layout: Layout) -> Result<Fixed, Error> {
        let moved = self.move_secrets(rules).await?;
        let mut checkup = self
            .diagnose(
                self.request.clone(),
                self.disk(),
                Experiments::OnEveryEdit(rules),
            )
            .await?;
        let mut tally = Tally {
            has_repaired: !moved.is_empty(),
            has_failed: moved.has_failed,
            ..Tally::default()
        };
        let mut checkups = Vec::new();
        for _ in 0..ROUND_LIMIT {
            let Some(servers) = self.round(&checkup, rules, &mut tally).await? else {
                break;
            };
            let request = Request {
                servers,
                ..self.request.clone()
            };
            let next = self
                .diagnose(request, self.disk(), Experiments::OnEveryEdit(rules))
                .await?;
            checkups.push(mem::replace(&mut checkup, next));
        }
        let report = checkup.report(false);
        let ending = if tally.has_repaired {
            format!("\nChecked again:\n{}", text::overview(&report, layout))
        } else if tally.offered.is_empty() {
            text::overview(&report, layout)
        } else {
            // What was offered has just been shown.
            format!("\n{}", text::summary(&report, layout))
        };
        self.console.show(&ending);
        if self.console.agrees_unseen() {
            self.mention_what_needs_consent(&checkup);
            self.mention_what_needs_review(&checkup, rules);
        }
        self.finish();
        self.offer_to_drop_backups(&moved)?;

        checkups.push(checkup);
        if self.is_dry_run {
            checkups.clear();
        }
        let exit_code = if tally.has_failed {
            1
        } else {
            report.exit_code
        };
        Ok(Fixed {
            exit_code,
            checkups,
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
            if self.is_left_for_review(checkup, &repair, rules) {
                continue;
            }
            let identity = format!("{:?}", (repair.path, repair.server(), repair.edits));
            if made.iter().any(|other| repair.overlaps(other)) || !tally.offered.insert(identity) {
                continue;
            }
            match self.repair(checkup, &repair).await {
                Ok(true) => made.push(repair),
                Ok(false) => {}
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

    /// `--yes` stands for a person only on safe edits, and on those of the rules that the person has named.
    fn is_left_for_review(&self, checkup: &Checkup, repair: &Repair<'_>, rules: &[&Rule]) -> bool {
        self.console.agrees_unseen()
            && rules.is_empty()
            && review(repair.note, repair.case, &checkup.disk).is_some()
    }

    /// Shows one repair and offers it. Returns whether it was made.
    async fn repair(&mut self, checkup: &Checkup, repair: &Repair<'_>) -> Result<bool, Error> {
        let (reading, _) = &checkup.files[repair.file];
        let Repair {
            note, case, edits, ..
        } = *repair;
        let (before, after) = self.draft(&reading.file, edits)?;
        let finding = checkup.finding(note, repair.file, case, &checkup.masker());
        let subject = finding.server.as_ref().unwrap_or(&finding.short_path);
        self.console.show(&format!(
            "\n{} in {}\n{}",
            text::paint(text::BOLD, subject),
            Clean::plain(&reading.label),
            text::finding(&finding, &[])
        ));
        self.show_diff(&before, &after, checkup.secrets());
        let heading = format!("In {}, {subject}: {}.", reading.label, finding.title);
        self.console.sum_up(Clean::plain(&heading));
        if let Some(concern) = finding.fix.and_then(|fix| fix.concern) {
            self.console.warn_of(concern);
        }
        if case.is_some() {
            self.mention_trial(&note.trial);
        } else if !self
            .spares_working_servers(checkup, repair.file, &after)
            .await?
        {
            return Ok(false);
        }
        let is_made = self.offer(&before, after, reading.agent)?;
        if is_made && let Some(case) = case {
            self.carry_trust(&case.entry, edits, &checkup.disk)?;
        }
        Ok(is_made)
    }

    fn mention_trial(&self, trial: &Trial) {
        match trial {
            // The finding has said so.
            Trial::Cured => self
                .console
                .sum_up(Clean::plain("It was tried, and the server started.")),
            Trial::Untried | Trial::Withheld(_) => self.say("  not tried"),
            Trial::Changed | Trial::Unchanged => {
                self.say("  tried and needed, but the server has another fault too")
            }
        }
    }

    /// Starts a file's servers from its mended text. Each starts as it is written there, so this is no experiment.
    async fn spares_working_servers(
        &self,
        checkup: &Checkup,
        file: usize,
        after: &Arc<Document>,
    ) -> Result<bool, Error> {
        let mut request = self.request.clone();
        if request.agents.is_empty() {
            request.agents.push(checkup.files[file].0.agent);
        }
        let mended = self.disk().with(Arc::clone(after));
        let trial = match self.diagnose(request, mended, Experiments::None).await {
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
            self.say(&format!("  tried with this change: {}", states.join(", ")));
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

    /// With `--yes`, the changes that only a person at the terminal can agree to.
    fn mention_what_needs_consent(&self, checkup: &Checkup) {
        let masker = checkup.masker();
        for case in &checkup.cases {
            for note in &case.notes {
                if let Trial::Withheld(concern) = &note.trial
                    && concern.risk == Risk::UnnamedSecret
                {
                    self.say(&format!(
                        "A change to {} needs your consent, since it {}: run `mcptend fix` in a terminal, without --yes.",
                        case.entry.name, masker.text(&concern.action)
                    ));
                }
            }
        }
    }

    /// With `--yes`, the edits for review, and how to have them made.
    fn mention_what_needs_review(&self, checkup: &Checkup, rules: &[&Rule]) {
        let mut codes = BTreeSet::new();
        for case in &checkup.cases {
            for note in &case.notes {
                if rules.is_empty() && note.trial.awaits(Risk::Retarget) && case.may_offer(note) {
                    codes.insert(note.rule.code);
                }
            }
        }
        for repair in repairs(checkup, rules) {
            if self.is_left_for_review(checkup, &repair, rules) {
                codes.insert(repair.note.rule.code);
            }
        }
        if !codes.is_empty() {
            let flags: String = codes.iter().map(|code| format!(" --rule {code}")).collect();
            self.say(&format!("--yes makes no edit that is for review. Run `mcptend fix` in a terminal, or add{flags}."));
        }
    }
}

/// Those of whole files first, then those of entries.
fn repairs<'a>(checkup: &'a Checkup, rules: &[&Rule]) -> Vec<Repair<'a>> {
    let mut repairs = Vec::new();
    let mut add = |file: usize, case: Option<&'a Case>, note: &'a Note| {
        if note.is_wanted_by_fix(rules)
            && let Some(edits) = note.edits()
        {
            let path = &checkup.files[file].0.file.path;
            repairs.push(Repair {
                file,
                path,
                case,
                note,
                edits,
            });
        }
    };
    for (file, (_, notes)) in checkup.files.iter().enumerate() {
        if may_mend(checkup, file) {
            for note in notes {
                add(file, None, note);
            }
        }
    }
    for case in checkup.cases.iter().filter(|case| case.verdict.is_some()) {
        for note in &case.notes {
            if case.may_offer(note) && !was_refused(&note.trial) {
                add(case.file, Some(case), note);
            }
        }
    }
    repairs
}

/// Whether a file is its agent's own, and may hold a server that the user has asked about.
fn may_mend(checkup: &Checkup, file: usize) -> bool {
    let (reading, _) = &checkup.files[file];
    if reading.layer.borrowed || reading.is_scanned || reading.layer.scope == Scope::Plugin {
        return false;
    }
    let is_selected = |case: &Case| case.file == file && case.verdict.is_some();
    checkup.request.servers.is_empty()
        || reading.file.root().is_none()
        || checkup.cases.iter().any(is_selected)
}

/// Whoever has refused a trial does not want its edit. Nobody was asked about one that is never tried.
fn was_refused(trial: &Trial) -> bool {
    matches!(trial, Trial::Withheld(concern) if concern.risk != Risk::UnapprovedFolder)
}
