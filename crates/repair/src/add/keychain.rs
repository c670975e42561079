//! Keeps a new server's secrets out of the files: in the keychain, or for a project in the user's variables.

use std::sync::Arc;

use mcptend_config::{Document, Entry};
use mcptend_diagnose::{LocalMachine, WrittenSecret, from_keychain};
use mcptend_keychain::Keychain;
use mcptend_launch::SecretName;
use mcptend_redact::{Secret, looks_secret};

use crate::error::Error;
use crate::session::Session;

/// The secrets that an entry spells out. `typed` are the values that were asked for as secrets.
pub(super) fn secrets_in<'a>(entry: &'a Entry, typed: &[Secret]) -> Vec<WrittenSecret<'a>> {
    let mut secrets = WrittenSecret::all_in(entry);
    secrets.retain(|secret| {
        let is_pair = entry
            .spec
            .env
            .iter()
            .chain(&entry.spec.headers)
            .any(|pair| pair == secret.written);
        let is_typed = typed
            .iter()
            .any(|typed| secret.value.contains(typed.expose()));
        !is_pair || is_typed || looks_secret(secret.written.name(), secret.value)
    });
    secrets
}

/// The values that one `add` has in the keychain.
#[derive(Default)]
pub(super) struct Stash {
    names: Vec<(Secret, SecretName)>,
    /// Those that were not there before, and that no written entry uses yet.
    pub unused: Vec<SecretName>,
}

impl Session<'_> {
    /// Asks only if there is a secret, a person and a keychain.
    pub(super) fn offer_keychain(&self, source: &Entry, typed: &[Secret]) -> bool {
        let secrets = secrets_in(source, typed);
        let names: Vec<String> = secrets
            .iter()
            .map(|secret| secret.natural_name(source).to_string())
            .collect();
        !names.is_empty()
            && !self.is_dry_run
            && !self.console.agrees_unseen()
            && Keychain::open(&self.request.store).is_ok()
            && self.console.confirm(&format!(
                "Keep {} in the keychain, rather than in the agents' files?",
                names.join(", ")
            ))
    }

    /// The file in which `entry` fetches its secrets from the keychain. They are stored at once, for the trial.
    pub(super) fn with_keychain(
        &self,
        entry: &Entry,
        secrets: &[WrittenSecret<'_>],
        stash: &mut Stash,
    ) -> Result<Arc<Document>, Error> {
        let mut moves = Vec::new();
        for &secret in secrets {
            moves.push((secret, self.stored_name(secret, entry, stash)?));
        }
        let agent = &entry.agent.name;
        let edits = from_keychain(&LocalMachine, entry, &moves).unwrap_or_else(|| {
            Err(
                "has no way to fetch that secret from the keychain; refer to a variable instead"
                    .into(),
            )
        });
        let edits = edits
            .map_err(|reason| Error::Impossible(format!("{} in {agent} {reason}", entry.name)))?;
        let edited = entry.file.edited(&edits);
        Ok(Arc::new(edited.map_err(|error| {
            Error::NotWritten(entry.file.path.clone(), error.to_string())
        })?))
    }

    fn stored_name(
        &self,
        secret: WrittenSecret<'_>,
        entry: &Entry,
        stash: &mut Stash,
    ) -> Result<SecretName, Error> {
        let value = Secret::new(secret.value);
        if let Some((_, name)) = stash.names.iter().find(|(known, _)| *known == value) {
            return Ok(name.clone());
        }
        let keychain = Keychain::open(&self.request.store)?;
        let awaited = self.awaited_names(&keychain)?;
        let stashed = stash.names.iter().map(|(_, name)| name);
        let taken: Vec<&SecretName> = stashed.chain(&awaited).collect();
        let name = keychain.name_for(&value, &secret.natural_name(entry), &entry.name, &taken)?;
        if !self.is_dry_run && keychain.find(&name)?.is_none() {
            keychain.set(&name, &value)?;
            stash.unused.push(name.clone());
        }
        stash.names.push((value, name.clone()));
        Ok(name)
    }

    pub(super) fn drop_unused(&self, stash: &Stash) -> Result<(), Error> {
        for name in &stash.unused {
            Keychain::open(&self.request.store)?.remove(name)?;
        }
        Ok(())
    }

    /// A project's file only refers to a secret, so each is given a variable for this command's trials. Returns the
    /// names that the user has yet to set.
    pub(super) fn lend_variables(&mut self, source: &Entry, typed: &[Secret]) -> Vec<String> {
        let env = &mut self.request.host.env;
        let mut lent: Vec<String> = Vec::new();
        for secret in secrets_in(source, typed) {
            if env.iter().any(|(_, value)| value == secret.value) {
                continue;
            }
            let mut name = secret.natural_name(source).to_string();
            if lent.contains(&name) {
                name = format!("{name}_{}", lent.len() + 1);
            }
            env.set(&name, secret.value);
            lent.push(name);
        }
        lent
    }
}
