//! JSON and JSON5, with the extensions of JSON that some agents accept.

use std::sync::Arc;

use jsonc_parser::ast::{ObjectPropName, Value as Ast};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::tokens::Token;
use jsonc_parser::{
    CollectOptions, ParseOptions, Scanner, ScannerOptions, parse_to_ast, parse_to_serde_value,
};
use mcptend_launch::without_lone_surrogates;
use serde::de::IgnoredAny;

use super::{Member, Node, Span, SyntaxError, SyntaxExtension, Unreadable, Value, lazy};

/// Reads `file` from `offset` on, which is past any byte-order mark.
pub(super) fn parse(
    file: &Arc<String>,
    offset: usize,
    extensions: &mut Vec<(SyntaxExtension, Span)>,
) -> Result<Node, Unreadable> {
    let strict = parse_strict(file, offset, extensions);
    if !matches!(strict, Err(Unreadable::Syntax(_))) {
        return strict;
    }
    let found = find_extensions(&without_lone_surrogates(&file[offset..]));
    if found.is_empty() {
        return strict;
    }
    // Spaces take their place, so that every span stays true.
    let mut blanked = String::clone(file);
    for (extension, span) in found {
        let span = Span::new(span.start + offset, span.end + offset);
        blanked.replace_range(span.range(), &" ".repeat(span.range().len()));
        extensions.push((extension, span));
    }
    parse_strict(&Arc::new(blanked), offset, extensions)
}

/// `offset` is where `text` starts in its file.
pub(super) fn parse_json5(
    text: &str,
    offset: usize,
    extensions: &mut Vec<(SyntaxExtension, Span)>,
) -> Result<Node, Unreadable> {
    let root = build_tree(text, offset, true)?;
    Ok(root.unwrap_or_else(|| empty_file(offset + text.len(), extensions)))
}

fn parse_strict(
    file: &Arc<String>,
    offset: usize,
    extensions: &mut Vec<(SyntaxExtension, Span)>,
) -> Result<Node, Unreadable> {
    let text = &file[offset..];
    if text.len() >= lazy::LARGE && text.trim_ascii_start().starts_with(['{', '[']) {
        return lazy::root(file, offset).map_err(|error| {
            if error.is_data() {
                Unreadable::TooManyKeys
            } else {
                large_file_error(&error, text, offset)
            }
        });
    }
    let Some(root) = build_tree(text, offset, false)? else {
        return Ok(empty_file(file.len(), extensions));
    };
    // jsonc-parser lets through what `JSON.parse` refuses, such as a line break in a string.
    match serde_json::from_str::<IgnoredAny>(text) {
        Ok(_) => Ok(root),
        Err(error) => Err(serde_error(&error, text, offset)),
    }
}

/// `None` for a text that holds no value.
fn build_tree(text: &str, offset: usize, is_json5: bool) -> Result<Option<Node>, Unreadable> {
    let build = |text: &str| -> Result<Option<Node>, ParseError> {
        let parsed = parse_to_ast(text, &CollectOptions::default(), &options(is_json5))?;
        Ok(parsed.value.map(|ast| convert(ast, offset)))
    };
    // JavaScript takes half of a surrogate pair in a string, and jsonc-parser does not.
    let built = build(text).or_else(|_| build(&without_lone_surrogates(text)));
    built.map_err(|error| jsonc_error(&error, offset))
}

fn empty_file(end: usize, extensions: &mut Vec<(SyntaxExtension, Span)>) -> Node {
    extensions.push((SyntaxExtension::EmptyFile, Span::at(0)));
    Node {
        span: Span::at(end),
        value: Value::Map(Vec::new()),
    }
}

/// The error that a small file would get, found without building a tree.
fn large_file_error(error: &serde_json::Error, text: &str, offset: usize) -> Unreadable {
    match parse_to_serde_value::<IgnoredAny>(&without_lone_surrogates(text), &options(false)) {
        Err(error) => jsonc_error(&error, offset),
        Ok(_) => serde_error(error, text, offset),
    }
}

fn jsonc_error(error: &ParseError, offset: usize) -> Unreadable {
    Unreadable::Syntax(SyntaxError {
        span: Span::at(offset + error.range().start),
        message: error.kind().to_string().to_lowercase(),
    })
}

fn serde_error(error: &serde_json::Error, text: &str, offset: usize) -> Unreadable {
    let lines_above = text.split_inclusive('\n').take(error.line() - 1);
    let line_start: usize = lines_above.map(str::len).sum();
    let start = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
    let message = error.to_string();
    let without_place = message.split(" at line").next().unwrap_or_default();
    Unreadable::Syntax(SyntaxError {
        span: Span::at(offset + start),
        message: without_place.into(),
    })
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

fn find_extensions(text: &str) -> Vec<(SyntaxExtension, Span)> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut found, mut comma, mut follows_value) = (Vec::new(), None, false);
    while let Ok(Some(token)) = scanner.scan() {
        let span = Span::new(scanner.token_start(), scanner.token_end());
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => {
                found.push((SyntaxExtension::Comment, span));
                continue;
            }
            Token::CloseBrace | Token::CloseBracket => {
                found.extend(comma.map(|comma| (SyntaxExtension::TrailingComma, comma)))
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
