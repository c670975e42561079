//! Finds the secrets among a command's arguments.

use crate::names::is_secret_name;
use crate::patterns::secret_ranges;
use crate::references::{has_reference, is_literal};
use crate::words::{is_number, is_path, is_plain_name, is_word_character, looks_random};
use crate::wrapper;

/// The secrets that their flag or their form gives away. Each is a slice of an argument, and comes
/// with that argument's index.
pub fn argument_secrets<S: AsRef<str>>(args: &[S]) -> Vec<(usize, &str)> {
    let mut secrets = Vec::new();
    for (index, (flag, arg)) in with_flags(args).enumerate() {
        match announced_value(flag, arg) {
            // The address of a database is a secret only for its password.
            Some(value) if !value.contains("://") => {
                if is_literal(value) {
                    secrets.push((index, value));
                }
            }
            _ => {
                for range in secret_ranges(arg) {
                    secrets.push((index, &arg[range]));
                }
            }
        }
    }
    secrets
}

/// Like [`argument_secrets`], but also what only may be a secret: a password after a flag that has
/// other meanings too, or with no flag at all.
pub(crate) fn hidden_arguments<S: AsRef<str>>(args: &[S]) -> Vec<(usize, &str)> {
    let mut hidden = argument_secrets(args);
    // The options before the first plain word belong to a runner such as npx or uvx.
    let mut is_runner_option = true;
    for (index, (previous_flag, arg)) in with_flags(args).enumerate() {
        let (flag, value) = split_own_flag(arg).unwrap_or((previous_flag, arg));
        if let Some(secret) = possible_secret(flag, value, is_runner_option)
            && is_literal(secret)
        {
            hidden.push((index, secret));
        }
        if !arg.starts_with('-') && flag != "-p" {
            is_runner_option = false;
        }
    }
    hidden
}

/// Pairs each argument with the bare flag before it, or with `""` if there is none. The name of a
/// secret in the keychain counts as empty.
fn with_flags<S: AsRef<str>>(args: &[S]) -> impl Iterator<Item = (&str, &str)> {
    let mut previous = "";
    let names = wrapper::names_among(args);
    args.iter().enumerate().map(move |(index, arg)| {
        if names.contains(&index) {
            previous = "";
            return ("", "");
        }
        let flag = if is_bare_flag(previous) { previous } else { "" };
        previous = arg.as_ref();
        (flag, arg.as_ref())
    })
}

fn is_bare_flag(arg: &str) -> bool {
    arg.starts_with('-') && !arg.contains(['=', ' '])
}

/// The flag and the value of an argument that holds both, as `--user=root` and `-pHunter22` do.
fn split_own_flag(arg: &str) -> Option<(&str, &str)> {
    if let Some((flag, value)) = arg.split_once('=')
        && flag.starts_with('-')
    {
        return Some((flag, value));
    }
    if arg.len() > 2 && arg.starts_with("-p") && !is_plain_name(arg) {
        return Some(arg.split_at(2));
    }
    None
}

/// The value in `--token VALUE`, `--token=VALUE`, `TOKEN=VALUE` or `Token: VALUE`.
fn announced_value<'a>(flag: &str, arg: &'a str) -> Option<&'a str> {
    if is_secret_name(flag) && !arg.starts_with("--") {
        return Some(arg);
    }
    let (name, value) = arg.split_once(['=', ':'])?;
    let is_announced = name.chars().all(is_word_character) && is_secret_name(name);
    let is_url = value.starts_with("//");
    if !is_announced || is_url {
        return None;
    }
    Some(value.trim())
}

/// The part of `value` that may be a password, judged by its flag and then by its look.
fn possible_secret<'a>(flag: &str, value: &'a str, is_runner_option: bool) -> Option<&'a str> {
    if matches!(flag, "-p" | "-P" | "-w" | "-a" | "-k") && is_password_like(value) {
        return Some(value);
    }
    // A runner's `-p` names a package or a Python. A server's names a port or a password.
    if flag == "-p" && !is_runner_option && !is_port(value) && !value.starts_with('-') {
        return Some(value);
    }
    // With a number after the colon, as in `-u 1000:1000`, it is a user and a group.
    if matches!(flag, "-u" | "--user" | "--login")
        && let Some((_, password)) = value.split_once(':')
        && !is_number(password)
    {
        return Some(password);
    }
    if is_opaque(value) || is_strong_password(value) {
        return Some(value);
    }
    None
}

/// Whether `value` is a port or a mapping of ports, such as `127.0.0.1:80:80/tcp`.
fn is_port(value: &str) -> bool {
    let value = value.trim_end_matches("/tcp").trim_end_matches("/udp");
    value.split([':', '.', '-']).all(is_number)
}

/// Whether `value` is neither a package nor a path, which the same short flags may also name.
fn is_password_like(value: &str) -> bool {
    let is_package = value.starts_with('@')
        || value
            .split(['@', '=', '<', '>', '[', ']'])
            .all(is_plain_name);
    !is_package && !is_path(value)
}

/// Whether `value` is long and random, as a key is.
pub(crate) fn is_opaque(value: &str) -> bool {
    let is_flag = value.starts_with('-');
    // A `=` at the end is the padding of base64.
    let is_assignment = value.trim_end_matches('=').contains('=');
    // Digests and ids are long and random too, but have only hexadecimal digits.
    let is_digest = value.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    !is_flag && !is_assignment && looks_random(value, 24) && !is_digest
}

/// Whether `value` has what password policies ask for: letters, digits and a mark that no name or
/// path has.
fn is_strong_password(value: &str) -> bool {
    value.len() >= 8
        && value.contains(char::is_alphabetic)
        && value.contains(char::is_numeric)
        && value.contains(['!', '#', '$', '%', '&', '*'])
        && !value.contains([' ', '/', '\\', '=', '{', ':'])
        && !has_reference(value)
}
