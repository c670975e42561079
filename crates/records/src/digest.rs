//! What stands for a call id or a path in the ledger.

use std::path::Path;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest as _, Sha256};

const LETTERS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// 66 bits of SHA-256, held as the letters that are stored, so that loading decodes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; Self::LENGTH]);

impl Digest {
    pub const LENGTH: usize = 11;

    pub fn of(parts: &[&[u8]]) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update(part);
            // Keeps `ab`, `c` apart from `a`, `bc`.
            hasher.update([0]);
        }
        let hash = hasher.finalize();
        let letter = |index: usize| LETTERS[usize::from(hash[index] % 64)];
        Self(std::array::from_fn(letter))
    }

    pub fn of_path(path: &Path) -> Self {
        Self::of(&[path.as_os_str().as_encoded_bytes()])
    }

    /// Of the last name in a path.
    pub fn of_name(path: &Path) -> Option<Self> {
        Some(Self::of(&[path.file_name()?.as_encoded_bytes()]))
    }

    /// The digests of a text that has them end to end.
    pub fn all_in(text: &str) -> impl Iterator<Item = Self> {
        let (digests, _rest) = text.as_bytes().as_chunks();
        digests.iter().copied().map(Self)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let letters = text.as_bytes().try_into().map_err(D::Error::custom)?;
        Ok(Self(letters))
    }
}
