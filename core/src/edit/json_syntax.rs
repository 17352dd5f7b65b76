//! What the dialects of JSON allow.

use std::borrow::Cow;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde::de::DeserializeOwned;

use super::{EditError, EditErrorKind, Format};
use crate::jsonl::replace_lone_surrogates;

/// The text as strict JSON, with every byte in its place: what only the dialect allows becomes spaces.
pub(super) fn strict(text: &str, format: Format) -> String {
    let text = replace_lone_surrogates(Cow::Borrowed(text));
    if format == Format::Json {
        return text.into_owned();
    }
    let mut bytes = text.as_bytes().to_vec();
    let mut scanner = Scanner::new(&text, &ScannerOptions::default());
    let (mut comma, mut follows_value) = (None, false);
    // What the scanner cannot read stays, for the strict parser to name.
    while let Ok(Some(token)) = scanner.scan() {
        let range = scanner.token_start()..scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => {
                bytes[range].iter_mut().filter(|byte| !b"\r\n".contains(byte)).for_each(|byte| *byte = b' ');
                continue;
            }
            Token::CloseBrace | Token::CloseBracket if format == Format::Jsonc => {
                comma.into_iter().for_each(|at: usize| bytes[at] = b' ');
            }
            _ => {}
        }
        comma = (token == Token::Comma && follows_value).then_some(range.start);
        follows_value = !matches!(token, Token::Comma | Token::Colon | Token::OpenBrace | Token::OpenBracket);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Parses the result of [`strict`].
pub(super) fn parse_strict<T: DeserializeOwned>(strict: &str) -> Result<T, EditError> {
    serde_json::from_str(strict).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let message = format!("not valid JSON: {cause} (column {})", error.column());
        EditError { kind: EditErrorKind::Syntax, line: error.line().max(1), message }
    })
}

/// Where the comma stands that follows the value ending at `from`, if one does.
pub(super) fn comma_after(text: &str, from: usize) -> Option<usize> {
    let rest = replace_lone_surrogates(Cow::Borrowed(&text[from..]));
    let mut scanner = Scanner::new(&rest, &ScannerOptions::default());
    loop {
        match scanner.scan().ok()?? {
            Token::CommentLine(_) | Token::CommentBlock(_) => {}
            Token::Comma => return Some(from + scanner.token_start()),
            _ => return None,
        }
    }
}
