//! One text, stored as what it has in place of the middle of another.

use serde::{Deserialize, Serialize};

/// The difference between a base and a text.
#[derive(Serialize, Deserialize)]
pub(crate) struct Delta {
    /// How many bytes at the start of the base are kept.
    head: usize,
    /// What the text has between the two kept parts.
    middle: String,
    /// How many bytes at the end of the base are kept.
    tail: usize,
}

impl Delta {
    pub fn between(base: &str, text: &str) -> Self {
        let head = common_length(base.chars().zip(text.chars()));
        let backwards = base[head..].chars().rev().zip(text[head..].chars().rev());
        let tail = common_length(backwards);
        let middle = text[head..text.len() - tail].into();
        Self { head, middle, tail }
    }

    /// `None` if it was not made for this base.
    pub fn apply(&self, base: &str) -> Option<String> {
        let head = base.get(..self.head)?;
        let tail_start = base.len().checked_sub(self.tail)?;
        let tail = base.get(tail_start..)?;
        Some([head, &self.middle, tail].concat())
    }
}

/// The length in bytes of the characters before the first pair that differs.
fn common_length(pairs: impl Iterator<Item = (char, char)>) -> usize {
    let common = pairs.take_while(|(ours, theirs)| ours == theirs);
    common.map(|(character, _)| character.len_utf8()).sum()
}

#[test]
fn every_text_comes_back_from_every_base() {
    let texts = ["", "a", "aa", "aéa", "aèa", "éé", "abab", "ab"];
    for base in texts {
        for text in texts {
            assert_eq!(Delta::between(base, text).apply(base).unwrap(), text);
        }
    }
}
