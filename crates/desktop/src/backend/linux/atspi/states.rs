//! The states of an element, as an app reports them.

use atspi_common::State;

/// A bit for each [`State`]. Unlike `atspi_common::StateSet`, which fails to parse at a bit that it does not know, this
/// takes whatever an app sends.
#[derive(Clone, Copy, Default)]
pub struct StateSet(u64);

impl StateSet {
    /// The bus carries the set as two words, the low one first.
    pub fn from_words(words: &[u32]) -> Self {
        let low = words.first().copied().unwrap_or(0);
        let high = words.get(1).copied().unwrap_or(0);
        Self(u64::from(high) << 32 | u64::from(low))
    }

    pub fn has(self, state: State) -> bool {
        // The value of each variant is its bit.
        self.0 & state as u64 != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_is_found_in_either_word_beside_unknown_bits() {
        let states = StateSet::from_words(&[1 << 4, 1 << 11 | 1 << 31]);
        assert!(states.has(State::Checked));
        assert!(states.has(State::ReadOnly));
        assert!(!states.has(State::Focused));
    }
}
