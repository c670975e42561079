//! Completions in the real shells, and man pages in a real formatter.

use mcptend_testkit::{Scene, require_packages};

use crate::Mcptend;

const BASH: &str = r#"source <(mcptend completions bash)
COMP_WORDS=($1) COMP_CWORD=$(($(wc -w <<<"$1") - 1))
$(complete -p mcptend | grep -oP '(?<=-F )\S+') mcptend "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[@]}""#;

/// zsh completes only in its line editor, so the line is typed at a terminal, and run by a function that prints it.
const ZSH: &str = r#"mcptend completions zsh >_mcptend
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'fpath+=($PWD); autoload compinit; compinit -uD; mcptend() { print -r -- $@[-1] >word; exit }; print RE""ADY'
zpty -r shell seen '*READY*'
zpty -w shell "$1"$'\t'
zpty -r shell >/dev/null
cat word"#;

const FISH: &str = "mcptend completions fish | source; complete --do-complete $argv[1] | cut -f 1";

#[test]
#[ignore = "needs zsh and fish"]
fn each_shell_completes_commands_flags_agents_and_rules() {
    require_packages("zsh fish");
    let scene = Scene::new().shell(&format!(
        "ln -s {} ~/mcptend",
        env!("CARGO_BIN_EXE_mcptend")
    ));
    let scene = scene
        .env("PATH", "<home>:/usr/bin:/bin")
        .env("TERM", "vt100")
        .ready();
    for shell in [
        &["bash", "-c", BASH, "bash"][..],
        &["zsh", "-c", ZSH, "zsh"],
        &["fish", "-c", FISH],
    ] {
        for (line, word) in [
            ("mcptend doc", "doctor"),
            ("mcptend doctor --no-exp", "--no-experiments"),
            ("mcptend check --format sa", "sarif"),
            ("mcptend check --agent claude-d", "claude-desktop"),
            ("mcptend check --platform wi", "windows"),
            ("mcptend fix --rule unpinned-p", "unpinned-package"),
            ("mcptend grants rev", "revoke"),
        ] {
            let output = scene
                .command("timeout")
                .arg("120")
                .args(shell)
                .arg(line)
                .output()
                .unwrap();
            assert_eq!(
                String::from_utf8_lossy(&output.stdout).trim(),
                word,
                "{}: {line}\n{output:?}",
                shell[0]
            );
        }
    }
    scene.run("completions csh").exits(64).says("zsh");
}

#[test]
#[ignore = "needs mandoc"]
fn each_command_has_a_man_page_that_renders() {
    require_packages("mandoc");
    let scene = Scene::new().file("taken", "").ready();
    scene.run("manpages man/man1").exits(0);
    let page = |name: &str| {
        let output = scene
            .command("mandoc")
            .args(["-Werror", "-Tascii"])
            .arg(format!("man/man1/{name}.1"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        // Bold and underlined letters are struck over, after a backspace.
        String::from_utf8(output.stdout).unwrap().chars().fold(
            String::new(),
            |mut text, character| {
                match character {
                    '\u{8}' => drop(text.pop()),
                    _ => text.push(character),
                }
                text
            },
        )
    };
    assert!(page("mcptend").contains("mcptend-doctor(1)"));
    assert!(page("mcptend-doctor").contains("--no-experiments"));
    assert!(page("mcptend-grants-revoke").contains("mcptend grants revoke"));
    scene
        .run("manpages taken")
        .exits(1)
        .says("taken cannot be written");
}
