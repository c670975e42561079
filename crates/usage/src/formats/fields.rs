//! Lenient types for the fields of a record.
//!
//! A struct that holds a [`Text`] needs `#[serde(bound = "'de: 'a")]`, which lets it borrow from the record.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::Deserialize;

/// A string that is copied only if it has escapes. Null and absence read as empty.
#[derive(Default, Deserialize)]
pub struct Text<'a>(#[serde(borrow)] Option<Borrowed<'a>>);

/// serde borrows a `Cow` only where it is a field by itself, and not inside an `Option`.
#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

impl Text<'_> {
    pub fn get(&self) -> &str {
        self.0.as_ref().map_or("", |text| &text.0)
    }
}

/// RFC 3339 text, or Unix milliseconds. A call with anything else is still a call.
#[derive(Default, Deserialize)]
pub struct Time(serde_json::Value);

impl Time {
    pub fn get(&self) -> Option<Timestamp> {
        match self.0.as_str() {
            Some(text) => text.parse().ok(),
            None => Timestamp::from_millisecond(self.0.as_f64()? as i64).ok(),
        }
    }
}
