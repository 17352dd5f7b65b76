//! A block of Markdown between two marker comments.

use std::ops::Range;

use super::text::{append_section, cut_section, line_end, splice};
use super::{EditError, EditErrorKind, Traces};

fn markers(name: &str) -> (String, String) {
    (format!("<!-- {name}:begin -->"), format!("<!-- {name}:end -->"))
}

/// The block's lines, markers included.
pub(super) fn find(text: &str, name: &str) -> Result<Option<Range<usize>>, EditError> {
    let (begin, end) = markers(name);
    let broken =
        |offset, message: String| Err(EditError::at(EditErrorKind::BrokenMarkers, text, offset, message));
    let (mut open, mut found, mut offset) = (None, None, 0);
    for line in text.split_inclusive('\n') {
        if line.trim() == begin {
            if open.is_some() || found.is_some() {
                return broken(offset, format!("a second `{begin}`"));
            }
            open = Some(offset);
        } else if line.trim() == end {
            let Some(start) = open.take() else {
                return broken(offset, format!("`{end}` has no `{begin}` before it"));
            };
            found = Some(start..offset + line.len());
        }
        offset += line.len();
    }
    match open {
        Some(start) => broken(start, format!("`{begin}` has no `{end}` after it")),
        None => Ok(found),
    }
}

pub(super) fn apply(text: &str, name: &str, content: &str, traces: &mut Traces) -> Result<String, EditError> {
    let (begin, end) = markers(name);
    let section = format!("{begin}\n{}\n{end}\n", content.trim_end());
    Ok(match find(text, name)? {
        None => append_section(text, &section, traces),
        Some(lines) if text[lines.clone()].lines().eq(section.lines()) => text.to_owned(),
        Some(lines) => splice(text, lines, &section.replace('\n', line_end(text))),
    })
}

pub(super) fn remove(text: &str, name: &str, traces: &mut Traces) -> Result<String, EditError> {
    Ok(find(text, name)?.map_or_else(|| text.to_owned(), |lines| cut_section(text, lines, traces)))
}
