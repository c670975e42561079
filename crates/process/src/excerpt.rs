//! Keeps the start of another program's output, for quoting later.

/// Far more than a report quotes, so that masking sees the whole of any secret in the quoted part.
const EXCERPT_LIMIT: usize = 4096;

/// The start of `bytes` as trimmed text. It is not masked.
pub fn excerpt(bytes: &[u8]) -> String {
    let start = &bytes[..bytes.len().min(EXCERPT_LIMIT)];
    String::from_utf8_lossy(start).trim().to_owned()
}
