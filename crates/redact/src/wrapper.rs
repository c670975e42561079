//! In `mcptend run --secret NAME -- COMMAND`, what follows the flag names a secret and is none.

use crate::references::is_variable_name;

/// The indexes of such names in a list of arguments, which may start with the program.
pub(crate) fn names_among<S: AsRef<str>>(args: &[S]) -> Vec<usize> {
    let word = |index: usize| args.get(index).map(AsRef::as_ref);
    let Some(run) = (0..2).find(|&index| word(index) == Some("run")) else {
        return Vec::new();
    };
    let mut names = Vec::new();
    let mut flag = run + 1;
    while let Some(name @ ("--name" | "--agent" | "--secret" | "--trial")) = word(flag) {
        if name == "--secret" && word(flag + 1).is_some_and(is_name) {
            names.push(flag + 1);
        }
        flag += if name == "--trial" { 1 } else { 2 };
    }
    if word(flag) != Some("--") {
        names.clear();
    }
    names
}

/// Whether `value` is such a name in `text`, which may be a command line or a line of a config.
pub(crate) fn is_name_in(text: &str, value: &str) -> bool {
    if !is_name(value) {
        return false;
    }
    let words: Vec<&str> = text
        .split([' ', ',', '"', '\'', '[', ']', '`'])
        .filter(|word| !word.is_empty())
        .skip_while(|word| *word != "run")
        .collect();
    names_among(&words).iter().any(|&at| words[at] == value)
}

/// `NAME`, or `NAME:VARIABLE`.
fn is_name(word: &str) -> bool {
    word.split(':').all(is_variable_name)
}

#[cfg(test)]
mod tests {
    use crate::Secrets;

    #[test]
    fn only_the_wrappers_own_flag_takes_a_name() {
        let args = [
            "run", "--secret", "E2B_KEY", "--", "notes", "--secret", "JBSWY3DP",
        ];
        let mut secrets = Secrets::default();
        secrets.add_arguments(&args);
        let masker = secrets.masker();
        assert_eq!(
            masker.arguments(&args).join(" "),
            "run --secret E2B_KEY -- notes --secret ••••"
        );
        assert_eq!(
            &*Secrets::default().masker().text(&format!("a = {args:?}")),
            r#"a = ["run", "--secret", "E2B_KEY", "--", "notes", "--secret", "••••"]"#
        );
    }
}
