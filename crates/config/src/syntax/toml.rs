//! TOML as a tree with spans.

use std::ops::Range;

use serde_json::Number;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::SyntaxError;
use super::node::{Member, Node, Value};
use super::span::Span;

/// `offset` is where `text` starts in its file.
pub(super) fn parse(text: &str, offset: usize) -> Result<Node, SyntaxError> {
    match DeTable::parse(text) {
        Ok(root) => Ok(Node {
            span: Span::at(offset),
            value: convert_table(root.into_inner(), offset),
        }),
        Err(error) => Err(SyntaxError {
            span: span(error.span().unwrap_or_default(), offset),
            message: error.message().trim().replace('\n', "; "),
        }),
    }
}

fn span(range: Range<usize>, offset: usize) -> Span {
    Span::new(range.start, range.end).shifted(offset)
}

fn convert_table(table: DeTable<'_>, offset: usize) -> Value {
    let members = table.into_iter().map(|(key, value)| Member {
        key_span: span(key.span(), offset),
        key: key.into_inner().into_owned(),
        node: convert(value, offset),
    });
    Value::Map(members.collect())
}

/// The span of a table with a header is that header.
fn convert(spanned: Spanned<DeValue<'_>>, offset: usize) -> Node {
    let span = span(spanned.span(), offset);
    let value = match spanned.into_inner() {
        DeValue::String(text) => Value::Text(text.into_owned()),
        DeValue::Integer(integer) => {
            let integer = i64::from_str_radix(integer.as_str(), integer.radix());
            Value::number_or_zero(integer.ok().map(Number::from))
        }
        DeValue::Float(float) => {
            let float = float.as_str().parse();
            Value::number_or_zero(float.ok().and_then(Number::from_f64))
        }
        DeValue::Boolean(flag) => Value::Flag(flag),
        DeValue::Datetime(moment) => Value::Text(moment.to_string()),
        DeValue::Array(items) => {
            let items = items.into_iter().map(|item| convert(item, offset));
            Value::List(items.collect())
        }
        DeValue::Table(table) => convert_table(table, offset),
    };
    Node { span, value }
}
