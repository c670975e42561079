//! The secrets among a command's arguments, each with the index of its argument.

use crate::patterns::secret_ranges;
use crate::words::{is_number, is_path, is_plain_name, is_word_character, looks_random};
use crate::{has_reference, is_literal, is_secret_name};

/// Those that their flag or their form shows to be secrets.
pub fn argument_secrets<S: AsRef<str>>(args: &[S]) -> Vec<(usize, &str)> {
    let mut secrets = Vec::new();
    for (index, (flag, arg)) in with_flags(args).enumerate() {
        match announced_value(flag, arg) {
            // The address of a database is a secret only for its password.
            Some(value) if !value.contains("://") => {
                secrets.extend(is_literal(value).then_some((index, value)));
            }
            _ => {
                let ranges = secret_ranges(arg).into_iter();
                secrets.extend(ranges.map(|range| (index, &arg[range])));
            }
        }
    }
    secrets
}

/// Also those that may be: a password after a flag that has other meanings too, or with no flag at all.
pub(crate) fn hidden_arguments<S: AsRef<str>>(args: &[S]) -> Vec<(usize, &str)> {
    let mut hidden = argument_secrets(args);
    // Up to its first plain word, a line belongs to a runner, whose -p names a package or a Python.
    let mut is_runners = true;
    for (index, (flag, arg)) in with_flags(args).enumerate() {
        let (flag, value) = match arg.split_once('=') {
            Some((own_flag, value)) if own_flag.starts_with('-') => (own_flag, value),
            _ if arg.len() > 2 && arg.starts_with("-p") && !is_plain_name(arg) => arg.split_at(2),
            _ => (flag, arg),
        };
        let secret = match flag {
            "-p" | "-P" | "-w" | "-a" | "-k" if is_password_like(value) => Some(value),
            "-p" if !is_runners && !is_port(value) && !value.starts_with('-') => Some(value),
            "-u" | "--user" | "--login" => value
                .split_once(':')
                .map(|(_, password)| password)
                .filter(|password| !is_number(password)),
            _ => None,
        };
        let secret = secret.or((is_opaque(value) || is_strong_password(value)).then_some(value));
        hidden.extend(
            secret
                .filter(|secret| is_literal(secret))
                .map(|secret| (index, secret)),
        );
        is_runners &= arg.starts_with('-') || flag == "-p";
    }
    hidden
}

/// Each argument, after the one before it if that is a bare flag.
fn with_flags<S: AsRef<str>>(args: &[S]) -> impl Iterator<Item = (&str, &str)> {
    let args = args.iter().map(AsRef::as_ref);
    let is_flag = |arg: &str| arg.starts_with('-') && !arg.contains(['=', ' ']);
    let flags = args
        .clone()
        .map(move |arg| if is_flag(arg) { arg } else { "" });
    [""].into_iter().chain(flags).zip(args)
}

/// The value in `--token VALUE`, `--token=VALUE`, `TOKEN=VALUE` or `Token: VALUE`.
fn announced_value<'a>(flag: &str, arg: &'a str) -> Option<&'a str> {
    if is_secret_name(flag) && !arg.starts_with("--") {
        return Some(arg);
    }
    let (name, value) = arg.split_once(['=', ':'])?;
    let is_announced = name.chars().all(is_word_character) && is_secret_name(name);
    (is_announced && !value.starts_with("//")).then(|| value.trim())
}

fn is_port(value: &str) -> bool {
    let value = value.trim_end_matches("/tcp").trim_end_matches("/udp");
    value.split([':', '.', '-']).all(is_number)
}

fn is_password_like(value: &str) -> bool {
    let is_package = value.starts_with('@')
        || value
            .split(['@', '=', '<', '>', '[', ']'])
            .all(is_plain_name);
    !is_package && !is_path(value)
}

/// Digests and ids are long and random too, but have only hexadecimal digits.
pub(crate) fn is_opaque(value: &str) -> bool {
    let is_digest = value.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    !value.starts_with('-')
        && !value.trim_end_matches('=').contains('=')
        && looks_random(value, 24)
        && !is_digest
}

/// What a rule for passwords asks for: letters, digits and a mark that no name or path has.
fn is_strong_password(value: &str) -> bool {
    value.len() >= 8
        && value.contains(char::is_alphabetic)
        && value.contains(char::is_numeric)
        && value.contains(['!', '#', '$', '%', '&', '*'])
        && !value.contains([' ', '/', '\\', '=', '{', ':'])
        && !has_reference(value)
}
