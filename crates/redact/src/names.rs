//! Decides which names of variables, flags, headers and keys announce a secret.
//!
//! Each list here is one string, with a space between its words.

/// Words that announce a secret when they stand whole.
const SECRET_WORDS: &str = "auth authorization bearer cookie credential credentials creds dsn jwt \
    key keys mnemonic pass passcode passphrase pat phrase pin pw pwd secrets sig signature";

/// Words that also announce one at the end of a longer word, as in `PGPASSWORD`.
const SECRET_ENDINGS: &str = "accesskey apikey passwd password privatekey secret secretkey token";

/// A name that ends in one of these says where a secret is or how it is used, and does not hold it.
const DESCRIBING_WORDS: &str = "algorithm backend budget cache command count dir directory \
    disabled domain email enabled endpoint env error expiry file flow folder format helper host id \
    issuer length limit location method mode model name path port prefix provider region required \
    scheme scope scopes server size sock socket source storage store timeout ttl type uri url user \
    username var variable vars version";

/// One of these makes the next word harmless, as in `PUBLIC_KEY` and `--no-auth`.
const HARMLESS_QUALIFIERS: &str =
    "cache foreign idempotency max no partition primary project public skip sort space use";

/// A name is suspect if it holds one of these anywhere.
const SUSPECT_PARTS: &str =
    "auth cookie cred dsn jwt key pass private pwd secret session token webhook";

/// Variables of the system and the terminal, whose names or values look suspect by accident.
const KNOWN_HARMLESS: &str = "DBUS_SESSION_BUS_ADDRESS DESKTOP_SESSION GIT_AUTHOR_EMAIL \
    GIT_AUTHOR_NAME HOME HOSTNAME LESSCLOSE LESSOPEN LOGNAME LSCOLORS LS_COLORS OLDPWD PATH \
    PATHEXT PS1 PS2 SESSION_MANAGER USER USERNAME XAUTHORITY XDG_SESSION_CLASS \
    XDG_SESSION_DESKTOP XDG_SESSION_ID XDG_SESSION_TYPE";

/// Judges by whole words, so that `API_KEY` is a secret and `MAX_TOKENS`, `TOKEN_FILE` and
/// `--author` are not.
pub fn is_secret_name(name: &str) -> bool {
    if is_known_harmless(name) {
        return false;
    }
    let words = lowercase_words(name);
    let Some(last) = words.last() else {
        return false;
    };
    has_secret_word(&words) && !is_listed(DESCRIBING_WORDS, last)
}

/// Also judges by a part of a word, so that `SSH_AUTH_SOCK` and `TOKEN_FILE` count.
pub(crate) fn is_suspect_name(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    is_secret_name(name) || SUSPECT_PARTS.split(' ').any(|part| lower.contains(part))
}

pub(crate) fn is_known_harmless(name: &str) -> bool {
    is_listed(KNOWN_HARMLESS, name)
}

/// Whether any word announces a secret, and has no harmless qualifier before it.
fn has_secret_word(words: &[String]) -> bool {
    let mut previous = "";
    for word in words {
        if is_secret_word(word) && !is_listed(HARMLESS_QUALIFIERS, previous) {
            return true;
        }
        previous = word;
    }
    false
}

fn is_secret_word(word: &str) -> bool {
    let mut endings = SECRET_ENDINGS.split(' ');
    is_listed(SECRET_WORDS, word) || endings.any(|ending| word.ends_with(ending))
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Splits a name at all that is not a letter, and at the humps of `camelCase`.
fn lowercase_words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut previous = ' ';
    for character in name.chars() {
        if character.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        if character.is_ascii_alphabetic() {
            spaced.push(character.to_ascii_lowercase());
        } else {
            spaced.push(' ');
        }
        previous = character;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_by_whole_words() {
        for name in [
            "API_KEY",
            "APIKEY",
            "ACCESS_KEY",
            "--api-key",
            "clientSecret",
            "PGPASSWORD",
            "DB_PWD",
            "Pwd",
            "SEED_PHRASE",
            "TOKEN_2",
        ] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in [
            "MAX_TOKENS",
            "TOKEN_FILE",
            "TOKENIZER_MODEL",
            "--author",
            "--keyboard",
            "OLDPWD",
            "--no-auth",
        ] {
            assert!(!is_secret_name(name), "{name}");
        }
    }
}
