//! When two spellings name the same server.

/// What names have in common that differ only in case and separators, such as `my-notes` and `MyNotes`.
pub fn name_key(name: &str) -> String {
    let key: String = name
        .chars()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect();
    if key.is_empty() { name.into() } else { key }
}
