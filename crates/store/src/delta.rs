//! One text, stored as what it has in place of the middle of another.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Delta {
    /// How many bytes at the start of the base are kept.
    head: usize,
    middle: String,
    /// How many at its end.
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
        let tail = base.get(base.len().checked_sub(self.tail)?..)?;
        Some([head, &self.middle, tail].concat())
    }
}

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
