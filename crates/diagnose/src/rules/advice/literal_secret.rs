use mcptend_config::Written;
use mcptend_config::profile::Role;
use mcptend_redact::{
    argument_secrets, is_secret_name, url_credentials, url_secrets, vendor_token,
};

use super::{how_to_move_out, is_real_secret};
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "literal-secret",
    severity: Severity::Warning,
    kind: Kind::Advice,
    check: Check::Written(check),
    meaning: "A header, a URL or an argument has a credential written in it.",
    why: "Config files are committed, synced and pasted into chats.",
    example: r#""url": "https://example.com/mcp?api_key=4f9a…""#,
    cure: "Keep the value in a variable of your shell and refer to it.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    let spec = &entry.spec;
    let args: Vec<&str> = spec.args.iter().map(|arg| arg.text.as_str()).collect();
    // A random part of an address is hidden in reports, but may just as well be an id.
    let is_credential = |text: &str| {
        url_credentials(text)
            .into_iter()
            .any(|secret| is_real_secret(&text[secret]))
    };
    let is_in_address = |arg: &str| !url_secrets(arg).is_empty();
    let in_args = argument_secrets(&args)
        .into_iter()
        .filter(|(index, _)| !is_in_address(args[*index]) || is_credential(args[*index]))
        .find(|(_, secret)| is_real_secret(secret) && vendor_token(secret).is_none())
        .map(|(index, _)| (&spec.args[index], Role::Args));
    let in_url = spec
        .url
        .iter()
        .filter(|url| is_credential(&url.text))
        .map(|url| (url, Role::Url));
    let in_env = spec
        .env
        .iter()
        .filter(|variable| !is_secret_name(variable.name()) && is_credential(&variable.text))
        .map(|variable| (variable, Role::Env));
    let in_headers = spec
        .headers
        .iter()
        .filter(|header| is_secret_name(header.name()) && is_real_secret(&header.text))
        .map(|header| (header, Role::Headers));
    let note = |(written, role): (&Written, Role)| {
        RULE.note(
            format!("\"{}\" has a credential written in it", written.name()),
            how_to_move_out(entry, "NAME", role),
        )
        .at(written.place.span)
    };
    in_args
        .into_iter()
        .chain(in_url)
        .chain(in_env)
        .chain(in_headers)
        .filter(|_| entry.layer.adapter.is_none())
        .map(note)
        .collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn credentials_are_found_wherever_they_are_written() {
        for entry in [
            r#"{"url": "https://example.com/mcp?api_key=madeUp77"}"#,
            r#"{"url": "https://example.com", "headers": {"Authorization": "Bearer madeUp77"}}"#,
            r#"{"command": "<server>", "args": ["postgres://app:madeUp77@db/app"]}"#,
        ] {
            scene("cursor", entry)
                .check()
                .finds(RULE.code, "${env:NAME}")
                .hides("madeUp77");
        }
    }
}
