use std::borrow::Cow;

use jsonc_parser::ast::{ObjectPropName, Value as Ast};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, parse_to_ast};
use mcptend_launch::without_lone_surrogates;
use serde::de::IgnoredAny;

use super::{Liberty, Member, Node, Span, SyntaxError, Value, lazy};

/// `offset` is where `text` starts in its file.
pub(super) fn parse(
    text: &str,
    offset: usize,
    is_json5: bool,
    liberties: &mut Vec<(Liberty, Span)>,
) -> Result<Node, SyntaxError> {
    // jsonc-parser lets through what `JSON.parse` refuses, such as a line break in a string, so serde_json judges.
    let judge = |text: &str| {
        if is_json5 {
            Ok(IgnoredAny)
        } else {
            serde_json::from_str::<IgnoredAny>(text)
        }
    };
    let mut text = Cow::Borrowed(text);
    let mut verdict = judge(&text);
    if verdict.is_err() {
        for (liberty, span) in find_liberties(&without_lone_surrogates(&text)) {
            text.to_mut()
                .replace_range(span.range(), &" ".repeat(span.end - span.start));
            liberties.push((liberty, Span::new(span.start + offset, span.end + offset)));
        }
        verdict = judge(&text);
    }
    if verdict.is_ok() && !is_json5 && text.len() >= lazy::LARGE {
        return Ok(lazy::root(text.into_owned(), offset));
    }
    let error_at = |start: usize, message: String| SyntaxError {
        span: Span::at(offset + start),
        message,
    };
    let build = |text: &str| -> Result<Option<Node>, ParseError> {
        Ok(
            parse_to_ast(text, &CollectOptions::default(), &options(is_json5))?
                .value
                .map(|ast| convert(ast, offset)),
        )
    };
    match (
        build(&text).or_else(|_| build(&without_lone_surrogates(&text))),
        verdict,
    ) {
        (Ok(None), _) => {
            liberties.push((Liberty::EmptyFile, Span::at(0)));
            Ok(Node {
                span: Span::at(offset + text.len()),
                value: Value::Map(Vec::new()),
            })
        }
        (Ok(Some(root)), Ok(_)) => Ok(root),
        (Err(error), _) => Err(error_at(
            error.range().start,
            error.kind().to_string().to_lowercase(),
        )),
        (_, Err(error)) => {
            let line_start: usize = text
                .split_inclusive('\n')
                .take(error.line() - 1)
                .map(str::len)
                .sum();
            let start = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
            Err(error_at(
                start,
                error
                    .to_string()
                    .split(" at line")
                    .next()
                    .unwrap_or_default()
                    .into(),
            ))
        }
    }
}

fn options(is_json5: bool) -> ParseOptions {
    ParseOptions {
        allow_comments: is_json5,
        allow_loose_object_property_names: is_json5,
        allow_trailing_commas: is_json5,
        allow_missing_commas: false,
        allow_single_quoted_strings: is_json5,
        allow_hexadecimal_numbers: is_json5,
        allow_unary_plus_numbers: is_json5,
        allow_bare_decimal_point_numbers: is_json5,
        allow_non_finite_numbers: is_json5,
        allow_extended_string_escapes: is_json5,
    }
}

fn find_liberties(text: &str) -> Vec<(Liberty, Span)> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut found, mut comma, mut follows_value) = (Vec::new(), None, false);
    while let Ok(Some(token)) = scanner.scan() {
        let span = Span::new(scanner.token_start(), scanner.token_end());
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => {
                found.push((Liberty::Comment, span));
                continue;
            }
            Token::CloseBrace | Token::CloseBracket => {
                found.extend(comma.map(|comma| (Liberty::TrailingComma, comma)))
            }
            _ => {}
        }
        comma = (token == Token::Comma && follows_value).then_some(span);
        follows_value = !matches!(
            token,
            Token::Comma | Token::Colon | Token::OpenBrace | Token::OpenBracket
        );
    }
    found
}

fn convert(ast: Ast<'_>, offset: usize) -> Node {
    let span = |ranged: &dyn Ranged| Span::new(ranged.start() + offset, ranged.end() + offset);
    let member = |name: ObjectPropName<'_>, value| Member {
        key_span: span(&name),
        key: name.into_string(),
        node: convert(value, offset),
    };
    let node_span = span(&ast);
    let value = match ast {
        Ast::NullKeyword(_) => Value::Null,
        Ast::BooleanLit(flag) => Value::Flag(flag.value),
        Ast::NumberLit(number) => Value::Number(number.value.parse().unwrap_or_else(|_| 0.into())),
        Ast::StringLit(text) => Value::Text(text.value.into_owned()),
        Ast::Array(list) => Value::List(
            list.elements
                .into_iter()
                .map(|item| convert(item, offset))
                .collect(),
        ),
        Ast::Object(map) => Value::Map(
            map.properties
                .into_iter()
                .map(|property| member(property.name, property.value))
                .collect(),
        ),
    };
    Node {
        span: node_span,
        value,
    }
}
