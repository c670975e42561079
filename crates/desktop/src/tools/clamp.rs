//! Bounds the numbers that agents send. One that is out of range is never an error.

use std::ops::RangeInclusive;

/// The number, or `default` if the agent gave none, brought into the range.
pub fn clamped(number: Option<i64>, default: u32, range: RangeInclusive<u32>) -> u32 {
    let least = i64::from(*range.start());
    let most = i64::from(*range.end());
    number.unwrap_or(default.into()).clamp(least, most) as u32
}
