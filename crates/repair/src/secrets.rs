//! `fix --rule` for a secret that is written in a config: moves it to the keychain, out of every entry that has it.

use std::collections::{BTreeMap, BTreeSet};

use mcptend_checkup::{Case, Checkup, Request};
use mcptend_config::{Edit, Entry};
use mcptend_diagnose::{
    LocalMachine, Moves, Rule, WrittenSecret, fetched_secrets, from_keychain, from_variables,
};
use mcptend_keychain::Keychain;
use mcptend_launch::SecretName;
use mcptend_model::words::count;
use mcptend_redact::{Secret, Secrets};

use crate::error::Error;
use crate::session::Session;
use crate::wrap::{is_in_own_file, is_same_text};

/// The rules whose findings this repairs.
const RULES: [&str; 4] = [
    "literal-secret",
    "literal-secret-env",
    "secret-arg",
    "secret-value",
];

/// What has come of moving secrets.
#[derive(Default)]
pub(crate) struct Moved {
    /// The values that have left a file.
    values: Vec<Secret>,
    pub has_failed: bool,
}

impl Moved {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }
}

/// What became of one entry.
#[derive(PartialEq)]
enum Outcome {
    Moved,
    /// The user has yet to export its secrets, from the keychain.
    AwaitsVariables,
    Declined,
    Failed,
}

impl Session<'_> {
    pub(crate) async fn move_secrets(&mut self, rules: &[&Rule]) -> Result<Moved, Error> {
        let mut moved = Moved::default();
        if !rules.iter().any(|rule| RULES.contains(&rule.code)) {
            return Ok(moved);
        }
        let checkup = Checkup::examine(self.request.clone(), self.disk())?;
        let holders = holders(&checkup, rules);
        if holders.is_empty() {
            return Ok(moved);
        }
        // The other repairs need no keychain.
        match self.move_all(holders, &checkup, &mut moved).await {
            Err(Error::Keychain(error)) => {
                self.say(&format!("Secrets cannot be moved: {error}"));
                moved.has_failed = true;
            }
            outcome => outcome?,
        }
        Ok(moved)
    }

    async fn move_all(
        &mut self,
        holders: Vec<Holder<'_>>,
        checkup: &Checkup,
        moved: &mut Moved,
    ) -> Result<(), Error> {
        let keychain = Keychain::open(&checkup.request.store)?;
        let Some(Named { names, mut added }) = self.store_values(&keychain, &holders)? else {
            return Ok(());
        };

        for (entry, secrets) in holders {
            let named = |secret: WrittenSecret<'_>| names[secret.value].clone();
            let moves: Vec<_> = secrets
                .iter()
                .map(|&secret| (secret, named(secret)))
                .collect();
            let outcome = match self.move_from(entry, &moves, checkup).await {
                Err(error @ (Error::NotWritten(..) | Error::Impossible(_))) => {
                    self.say(&format!("  {error}"));
                    Outcome::Failed
                }
                outcome => outcome?,
            };
            moved.has_failed |= matches!(outcome, Outcome::Failed | Outcome::AwaitsVariables);
            if matches!(outcome, Outcome::Moved | Outcome::AwaitsVariables) {
                added.retain(|name| moves.iter().all(|(_, used)| used != name));
            }
            if outcome == Outcome::Moved {
                moved
                    .values
                    .extend(secrets.iter().map(|secret| Secret::new(secret.value)));
            }
        }
        // Nothing has come to need these.
        for name in &added {
            keychain.remove(name)?;
        }
        Ok(())
    }

    /// The names that some entry asks for and the keychain lacks. A value under one of them would go to that server.
    pub(crate) fn awaited_names(&self, keychain: &Keychain<'_>) -> Result<Vec<SecretName>, Error> {
        let everything = Request::new(self.request.host.clone());
        let mut awaited = Vec::new();
        for case in &Checkup::examine(everything, self.disk())?.cases {
            for name in fetched_secrets(&case.entry) {
                if keychain.find(&name)?.is_none() {
                    awaited.push(name);
                }
            }
        }
        Ok(awaited)
    }

    /// Gives each value a name, and puts it into the keychain, where the trials need it. `None` if the user declines.
    fn store_values<'a>(
        &self,
        keychain: &Keychain<'_>,
        holders: &[Holder<'a>],
    ) -> Result<Option<Named<'a>>, Error> {
        let mut places: Vec<(&Entry, WrittenSecret<'a>)> = Vec::new();
        for (entry, secrets) in holders {
            places.extend(secrets.iter().map(|&secret| (*entry, secret)));
        }
        places.sort_by_key(|(_, secret)| !secret.is_variable());

        let mut names: BTreeMap<&str, SecretName> = BTreeMap::new();
        let mut new = Vec::new();
        let awaited = self.awaited_names(keychain)?;
        for (entry, secret) in places {
            if names.contains_key(secret.value) {
                continue;
            }
            let value = Secret::new(secret.value);
            let taken: Vec<&SecretName> = names.values().chain(&awaited).collect();
            let name =
                keychain.name_for(&value, &secret.natural_name(entry), &entry.name, &taken)?;
            if keychain.find(&name)?.is_none() {
                new.push((name.clone(), value));
            }
            names.insert(secret.value, name);
        }

        let mut added = Vec::new();
        if !new.is_empty() && !self.is_dry_run {
            let listed: Vec<&str> = new.iter().map(|(name, _)| name.as_str()).collect();
            if !self
                .console
                .confirm(&format!("Store {} in the keychain?", listed.join(", ")))
            {
                return Ok(None);
            }
            for (name, value) in new {
                keychain.set(&name, &value)?;
                added.push(name);
            }
        }
        Ok(Some(Named { names, added }))
    }

    async fn move_from(
        &mut self,
        entry: &Entry,
        moves: &Moves<'_>,
        checkup: &Checkup,
    ) -> Result<Outcome, Error> {
        let names: BTreeSet<&str> = moves.iter().map(|(_, name)| name.as_str()).collect();
        self.say(&format!(
            "Moving {} out of {} in {}:",
            Vec::from_iter(names).join(", "),
            entry.name,
            entry.label
        ));
        let Some(edits) = self.edits_for(entry, moves)? else {
            return Ok(Outcome::AwaitsVariables);
        };
        let (before, after) = self.draft(&entry.file, &edits)?;
        self.show_diff(&before, &after, checkup.secrets());
        if self.is_dry_run {
            self.say("  not tried, since a dry run stores nothing in the keychain");
        } else if !self.try_edited(entry, &after).await? {
            self.say("  left out, since it does not start that way");
            return Ok(Outcome::Failed);
        }
        if !self.offer(&before, after, entry.agent)? {
            return Ok(Outcome::Declined);
        }
        self.carry_trust(entry, &edits, &checkup.disk)?;
        Ok(Outcome::Moved)
    }

    /// `None` if the entry can only refer to variables, and its agent does not have them yet.
    fn edits_for<'a>(&self, entry: &Entry, moves: &Moves<'a>) -> Result<Option<Vec<Edit>>, Error> {
        if let Some(edits) = from_keychain(&LocalMachine, entry, moves) {
            return edits
                .map(Some)
                .map_err(|reason| Error::Impossible(format!("it {reason}")));
        }
        // A variable that already has the value will do, whatever its name.
        let with_variable = |(secret, name): &(WrittenSecret<'a>, SecretName)| {
            let mut variables = entry.environment.agent.iter();
            let holder = variables.find(|(_, value)| *value == secret.value);
            (
                *secret,
                holder
                    .and_then(|(known, _)| known.parse().ok())
                    .unwrap_or(name.clone()),
            )
        };
        let moves = &Vec::from_iter(moves.iter().map(with_variable));
        let Some(edits) = from_variables(entry, moves) else {
            let agent = &entry.agent.name;
            return Err(Error::Impossible(format!(
                "{agent} has no way to fetch a secret into that place"
            )));
        };
        let unset: BTreeSet<&SecretName> = moves
            .iter()
            .filter(|(secret, name)| {
                entry.environment.agent.get(name.as_str()) != Some(secret.value)
            })
            .map(|(_, name)| name)
            .collect();
        for name in &unset {
            self.say(&format!(
                "  this entry can only refer to a variable: have your shell's profile set {name} to what \
                `mcptend secret get {name}` prints, and run this again"
            ));
        }
        Ok(unset.is_empty().then_some(edits))
    }

    /// A backup holds a file as it was, so it has the values that the files have lost.
    pub(crate) fn offer_to_drop_backups(&self, moved: &Moved) -> Result<(), Error> {
        let mut secrets = Secrets::default();
        for value in &moved.values {
            secrets.add_any(value.expose());
        }
        let store = &self.request.store;
        let backups = store.backups_holding(&Vec::from_iter(secrets.iter()));
        if self.is_dry_run || backups.is_empty() {
            return Ok(());
        }
        let folder = self.request.host.shorten(&store.path("backups"));
        let held_by = count(backups.len(), "backup");
        self.say(&format!(
            "The old value is still in {held_by} in {folder}, for `mcptend undo`."
        ));
        if self.console.agrees_unseen() || !self.console.confirm("Drop that, and give up the undo?")
        {
            self.say("`mcptend undo --forget` drops the newest backup.");
            return Ok(());
        }
        for mut backup in backups {
            backup.steps.clear();
            store.save_backup(&mut backup)?;
        }
        Ok(())
    }
}

/// An entry, and the secrets that are to leave it.
type Holder<'a> = (&'a Entry, Vec<WrittenSecret<'a>>);

struct Named<'a> {
    /// By value.
    names: BTreeMap<&'a str, SecretName>,
    /// Those that were not in the keychain before.
    added: Vec<SecretName>,
}

/// The entries that hold a value which one of `rules` has found, there or in another entry.
fn holders<'a>(checkup: &'a Checkup, rules: &[&Rule]) -> Vec<Holder<'a>> {
    let is_ours =
        |case: &&Case| is_in_own_file(&case.entry) && checkup.request.selects(&case.entry);
    let mut found = BTreeSet::new();
    let mut holders: Vec<Holder<'a>> = Vec::new();
    for Case { entry, notes, .. } in checkup.cases.iter().filter(is_ours) {
        let secrets = WrittenSecret::all_in(entry);
        for note in notes {
            if RULES.contains(&note.rule.code) && note.rule.is_among(rules) {
                let blamed = secrets
                    .iter()
                    .filter(|secret| Some(secret.written.place.span) == note.span);
                found.extend(blamed.map(|secret| secret.value));
            }
        }
        if !holders
            .iter()
            .any(|(earlier, _)| is_same_text(earlier, entry))
        {
            holders.push((entry, secrets));
        }
    }
    holders.retain_mut(|(_, secrets)| {
        secrets.retain(|secret| found.contains(secret.value));
        !secrets.is_empty()
    });
    holders
}
