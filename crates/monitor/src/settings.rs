//! The one file of settings, which people edit by hand and the app edits in place.

use std::fmt::Display;
use std::path::PathBuf;

use mcptend_config::{Disk, Document, Edit, Host, Keys, Node, Unreadable};
use mcptend_model::Settings;
use mcptend_store::replace_file;
use serde_json::json;

use crate::error::Error;

const TEMPLATE: &str = include_str!("settings.toml");

/// It follows from the home folder alone, so that every way of starting mcptend finds the same file.
pub fn path(host: &Host) -> PathBuf {
    host.home.join(".config/mcptend/settings.toml")
}

/// With no file, the defaults.
pub fn load(host: &Host) -> Result<Settings, Error> {
    let file = Disk::default().read(&path(host));
    let root = match &file.tree {
        Ok(root) => root,
        Err(Unreadable::Missing) => return Ok(Settings::default()),
        Err(Unreadable::Syntax(error)) => {
            return Err(error_at(&file, error.span.start, &error.message));
        }
        Err(_) => return Err(error_in(&file, "it cannot be read as UTF-8 text")),
    };
    // A later release may have keys that this one would call mistakes, so the version is looked at first.
    let version = root.get("version").and_then(Node::number);
    if version.is_some_and(|version| version > Settings::VERSION.into()) {
        return Err(mcptend_store::Error::TooNew(file.path.clone()).into());
    }
    toml::from_str(&file.text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        error_at(&file, offset, error.message())
    })
}

/// Writes what differs from the file, and leaves its comments and all else as they are.
pub fn save(settings: &Settings, host: &Host) -> Result<(), Error> {
    offer_template(host);
    let old = json!(load(host)?);
    let new = json!(settings);
    let mut edits = Vec::new();
    for (key, value) in new.as_object().into_iter().flatten() {
        if old[key] != *value {
            edits.push(Edit::Set(Keys::from_iter([key.as_str()]), value.clone()));
        }
    }
    let file = Disk::default().read(&path(host));
    let edited = file
        .edited(&edits)
        .map_err(|error| error_in(&file, error))?;
    replace_file(&file.path, Some(&file.text), Some(&edited.text))
        .map_err(|error| error_in(&file, error))
}

/// The host, told of the project folders that the settings list.
pub fn with_projects(settings: &Settings, mut host: Host) -> Host {
    let in_full = |folder: &String| host.home.join(host.expand_home(folder));
    host.projects = settings.projects.iter().map(in_full).collect();
    host
}

/// Writes the defaults with their comments, if there is no file. A home that is read-only does without.
pub(crate) fn offer_template(host: &Host) {
    let _ = replace_file(&path(host), None, Some(TEMPLATE));
}

fn error_in(file: &Document, reason: impl Display) -> Error {
    Error::Settings(file.path.clone(), reason.to_string())
}

fn error_at(file: &Document, offset: usize, reason: &str) -> Error {
    let line = file.position(offset).line;
    error_in(file, format!("line {line}: {reason}"))
}

#[cfg(test)]
mod tests {
    use mcptend_model::{Interval, Theme, UpdateChecks};

    use super::*;

    fn home_with(text: &str) -> (tempfile::TempDir, Host) {
        let home = tempfile::tempdir().unwrap();
        let host = Host {
            home: home.path().into(),
            ..Host::current().unwrap()
        };
        replace_file(&path(&host), None, Some(text)).unwrap();
        (home, host)
    }

    #[test]
    fn version_1_opens_whole_however_it_was_saved() {
        let sample = include_str!("../samples/1/settings.toml");
        for text in [
            sample.into(),
            format!(
                "\u{feff}{}",
                sample.replace('\n', "\r\n").replace("2h", "2 Hours")
            ),
        ] {
            let Settings {
                interval,
                usage,
                projects,
                ..
            } = load(&home_with(&text).1).unwrap();
            assert_eq!(
                (interval.to_string(), usage, projects),
                ("2h".into(), false, vec!["~/notes".into()])
            );
        }
        assert_eq!(load(&home_with(TEMPLATE).1).unwrap(), Settings::default());
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, complaint) in [
            (
                "\ninterval = \"30s\"",
                r#"line 2: expected a time from "1m" to "4h""#,
            ),
            ("intervall = \"5m\"", "line 1: unknown field `intervall`"),
            ("usage = yes", "line 1"),
            ("version = 2\nnew = 1", "later release"),
        ] {
            let error = load(&home_with(text).1).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }

    #[test]
    fn a_key_that_the_file_lacks_has_its_default_and_is_added_by_saving() {
        let (_home, host) = home_with(include_str!("../samples/1/settings.toml"));
        let earlier = load(&host).unwrap();
        assert_eq!(earlier.updates, UpdateChecks::Ask);
        let answered = Settings {
            updates: UpdateChecks::Off,
            ..earlier
        };
        save(&answered, &host).unwrap();
        assert_eq!(load(&host).unwrap(), answered);
    }

    #[test]
    fn saving_keeps_the_comments() {
        let (_home, host) = home_with(TEMPLATE);
        let changed = Settings {
            interval: Interval::Manual,
            theme: Theme::Dark,
            ..Settings::default()
        };
        save(&changed, &host).unwrap();
        let expected = TEMPLATE
            .replace("= \"15m\"", "= \"manual\"")
            .replace("= \"system\"", "= \"dark\"");
        assert_eq!(std::fs::read_to_string(path(&host)).unwrap(), expected);
    }
}
