use serde_json::Number;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Member, Node, Span, SyntaxError, Value};

pub(super) fn parse(text: &str, offset: usize) -> Result<Node, SyntaxError> {
    match DeTable::parse(text) {
        Ok(root) => Ok(Node {
            span: Span::at(offset),
            value: table(root.into_inner(), offset),
        }),
        Err(error) => Err(SyntaxError {
            span: span(error.span().unwrap_or_default(), offset),
            message: error.message().trim().replace('\n', "; "),
        }),
    }
}

fn span(range: std::ops::Range<usize>, offset: usize) -> Span {
    Span::new(range.start + offset, range.end + offset)
}

fn table(table: DeTable<'_>, offset: usize) -> Value {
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
    let number = |number: Option<Number>| Value::Number(number.unwrap_or_else(|| 0.into()));
    let value = match spanned.into_inner() {
        DeValue::String(text) => Value::Text(text.into_owned()),
        DeValue::Integer(integer) => number(
            i64::from_str_radix(integer.as_str(), integer.radix())
                .ok()
                .map(Number::from),
        ),
        DeValue::Float(float) => number(float.as_str().parse().ok().and_then(Number::from_f64)),
        DeValue::Boolean(flag) => Value::Flag(flag),
        DeValue::Datetime(moment) => Value::Text(moment.to_string()),
        DeValue::Array(items) => Value::List(
            items
                .into_iter()
                .map(|item| convert(item, offset))
                .collect(),
        ),
        DeValue::Table(members) => table(members, offset),
    };
    Node { span, value }
}
