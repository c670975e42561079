//! Finds what a misspelt word or path was meant to be.

use std::path::{Path, PathBuf};

use mcptend_model::name_key;

use crate::machine::Machine;

const LONGEST_WORD: usize = 255;

/// The candidate that is nearest to `word`, if it differs only by a slip.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let key = name_key(word);
    // In a short word, two slips make another word.
    let limit = match key.len() {
        0..=3 => 0,
        4..=7 => 1,
        _ => 2,
    };
    let distances = candidates
        .into_iter()
        // The distance takes memory for each pair of characters, and a server's text may be very long.
        .filter(|candidate| {
            *candidate != word && candidate.len() <= LONGEST_WORD && word.len() <= LONGEST_WORD
        })
        .map(|candidate| {
            (
                strsim::damerau_levenshtein(&key, &name_key(candidate)),
                candidate,
            )
        });
    let (distance, candidate) = distances.min()?;
    (distance <= limit).then_some(candidate)
}

/// An existing path that differs from a missing one in one name: by a slip, or by a file's ending.
pub(crate) fn twin_path(machine: &dyn Machine, missing: &Path) -> Option<PathBuf> {
    let folder = missing
        .ancestors()
        .skip(1)
        .find(|folder| machine.is_dir(folder))?;
    let mut rest = missing.strip_prefix(folder).ok()?.iter();
    let name = rest.next()?.to_str()?;
    let with_name = |name: &str| {
        folder
            .join(name)
            .join(rest.as_path())
            .components()
            .collect::<PathBuf>()
    };

    let children = machine.list_folder(folder)?;
    let mut names: Vec<&str> = children
        .iter()
        .filter_map(|child| child.file_name()?.to_str())
        .collect();
    names.retain(|other| *other != name && machine.exists(&with_name(other)));
    names.sort_unstable();
    let has_other_ending = |other: &&str| {
        let own_stem = Path::new(name).file_stem();
        let stem = Path::new(other).file_stem();
        stem == own_stem || stem.is_some_and(|stem| stem == name)
    };
    let twin = nearest(name, names.iter().copied())
        .or_else(|| names.iter().copied().find(has_other_ending))?;
    Some(with_name(twin))
}

/// The one path that is like a missing one, but for a folder more or less before its last name.
pub(crate) fn at_other_depth(machine: &dyn Machine, missing: &Path) -> Option<PathBuf> {
    let name = missing.file_name()?;
    let folder = missing.parent()?;
    let mut found = machine.list_folder(folder).unwrap_or_default();
    found.retain(|child| !child.ends_with("node_modules"));
    found.extend(folder.parent().map(PathBuf::from));
    found.retain(|other| machine.exists(&other.join(name)));
    match &found[..] {
        [only] => Some(only.join(name)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::machine;

    #[test]
    fn a_slip_in_any_name_of_a_path_is_found() {
        let machine = machine()
            .file("/srv/Notes/data/index.db", "")
            .file("/srv/keys.env.txt", "");
        let twin = |path: &str| twin_path(&machine, Path::new(path));
        let index = Some("/srv/Notes/data/index.db".into());
        assert_eq!(twin("/srv/notes/data/index.db"), index);
        assert_eq!(twin("/srv/Notes/data/idnex.db"), index);
        assert_eq!(twin("/srv/keys.env"), Some("/srv/keys.env.txt".into()));
        assert_eq!(twin("/srv/notes/other"), None);
        assert_eq!(
            at_other_depth(&machine, Path::new("/srv/Notes/index.db")),
            index
        );
    }
}
