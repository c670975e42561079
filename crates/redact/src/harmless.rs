//! Decides which values of variables and headers may be shown, and may be handed to a server that
//! its agent keeps them from.

use crate::names::{is_known_harmless, is_secret_name, is_suspect_name};
use crate::patterns::holds_secret;
use crate::references::{is_literal, without_references};
use crate::words::{is_number, is_path, is_plain_name, looks_random};

/// The wide test: true for all that is not plainly harmless. A wrong yes costs only a hidden value,
/// or an experiment.
///
/// A path under a suspect name counts too, since `SSH_AUTH_SOCK` gives access to the keys.
pub fn could_be_secret(name: &str, value: &str) -> bool {
    !is_ordinary(name, value) && (is_suspect_name(name) || !is_harmless(name, value))
}

/// The narrow test: true if the name or the form of the value says that it is a secret.
pub fn looks_secret(name: &str, value: &str) -> bool {
    !is_ordinary(name, value)
        && (is_suspect_name(name) || holds_secret(value) || looks_random(value, 12))
}

/// Whether a value may be shown: a number, a switch, a word, a path, a plain address, or a list of
/// options.
pub fn is_harmless(name: &str, value: &str) -> bool {
    if is_ordinary(name, value) {
        return true;
    }
    if holds_secret(value) {
        return false;
    }
    if is_secret_name(name) {
        return !is_literal(value);
    }
    let value = without_references(value);
    let value = value.trim();
    is_plain(value) || is_options(value)
}

/// Whether this is one of the system's own variables.
fn is_ordinary(name: &str, value: &str) -> bool {
    // To a shell `PWD` is the current folder, and to a database a password.
    is_known_harmless(name) || (name == "PWD" && is_path(value))
}

fn is_plain(value: &str) -> bool {
    // A folder may have any name, but what follows a path in a connection string is no folder.
    let is_only_path = is_path(value) && !value.contains(['=', '\n']);
    is_only_path || is_plain_name(value) || is_plain_url(value)
}

fn is_plain_url(value: &str) -> bool {
    let Some((scheme, rest)) = value.split_once("://") else {
        return false;
    };
    scheme.split('+').all(is_plain_name)
        && rest
            .split(['@', '?', '&', '=', '[', ']'])
            .all(is_plain_name)
}

/// Whether `value` is a list of harmless options, as in `NODE_OPTIONS`.
fn is_options(value: &str) -> bool {
    let mut follows_flag = false;
    for word in value.split_whitespace() {
        let is_flag = word.starts_with('-');
        // Bare words in a row may be a seed phrase, so each must follow a flag.
        if !is_flag && !follows_flag {
            return false;
        }
        // As in `-Xmx512m`.
        let is_size = word.starts_with("-X") && word.split(char::is_alphabetic).any(is_number);
        if !is_size && !word.split('=').all(is_plain) {
            return false;
        }
        follows_flag = is_flag;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_people_set_for_a_server_is_harmless() {
        for value in [
            "",
            "8080",
            "0.5",
            "true",
            "INFO",
            "eu-north-1",
            "en_US.UTF-8",
            "xterm-256color",
            "gpt-4o-mini",
            "python3.12",
            "streamableHttp",
            "localhost:5432",
            "notes,tasks",
            "data/notes.db",
            "${HOME}/notes",
            "/nix/store/9f86d081884c7d659a2feaa0c55ad015-node/bin:/usr/bin",
            "/Users/me/My Notes",
            r"C:\Users\me",
            "https://example.com/api/v1?page=2",
            "postgres://app@db:5432/shop",
            "--max-old-space-size=4096 -r ./a.js",
            "-Xmx512m -Dmode=fast",
        ] {
            assert!(!could_be_secret("SETTING", value), "{value}");
        }
    }

    #[test]
    fn all_else_is_hidden_under_any_name() {
        for value in [
            "hunter22",
            "Summer!day",
            "a8Fk29sLq0zXw7Vb",
            "kQzRtYxWvNmP",
            "4111111111111111",
            "apple river stone cloud lamp north",
            "Host=db;User=sa;Pwd=plain",
            "app:plain@tcp(db:3306)/shop",
            "postgres://app:plain@db/shop",
            "/qT7vb/K7MDENG/bPxRfiCY",
            r#"{"user": "al"}"#,
            "--password=plain",
            "0x4c0883a69102937d6231471b5dbb6204fe512961",
            "123e4567-e89b-12d3-a456-426614174000",
        ] {
            assert!(!is_harmless("SETTING", value), "{value}");
        }
    }

    #[test]
    fn a_name_can_make_a_word_or_a_path_matter() {
        assert!(!is_harmless("DB_PASSWORD", "plain"));
        assert!(is_harmless("SSH_AUTH_SOCK", "/run/agent"));
        assert!(could_be_secret("SSH_AUTH_SOCK", "/run/agent"));
        assert!(!could_be_secret("XAUTHORITY", "/run/user/1000/xauth"));
    }

    #[test]
    fn to_hide_a_value_is_not_to_call_it_a_secret() {
        assert!(could_be_secret("TITLE", "My notes"));
        assert!(!looks_secret("TITLE", "My notes"));
        assert!(looks_secret("WALLET_MNEMONIC", "apple river stone"));
    }
}
