//! Word's body text and tables, as they read with tracked changes accepted.

use std::io::{Cursor, Read as _};

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::ReadError;
use crate::writer::Writer;

const EXPANDED_BYTES: u64 = 100 << 20;

/// Elements whose text is deleted, is a second copy, or is only layout.
const PASSED_OVER: [&str; 5] = ["del", "moveFrom", "Fallback", "pPr", "rPrChange"];

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(crate) fn text(bytes: &[u8]) -> Result<String, ReadError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| ReadError::NotDocx)?;
    let name = part(&mut archive, "_rels/.rels").ok().and_then(|relations| main_part(&relations));
    body(&part(&mut archive, name.as_deref().unwrap_or("word/document.xml"))?).ok_or(ReadError::NotDocx)
}

/// The size that an archive declares may be false, so what comes out is counted too.
fn part(archive: &mut Archive, name: &str) -> Result<String, ReadError> {
    let (part, mut bytes) = (archive.by_name(name).map_err(|_| ReadError::NotDocx)?, Vec::new());
    if part.size() > EXPANDED_BYTES {
        return Err(ReadError::ExpandsTooFar);
    }
    part.take(EXPANDED_BYTES + 1).read_to_end(&mut bytes).map_err(|_| ReadError::NotDocx)?;
    if bytes.len() as u64 > EXPANDED_BYTES {
        return Err(ReadError::ExpandsTooFar);
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Word on the web gives it another name.
fn main_part(relations: &str) -> Option<String> {
    let mut reader = Reader::from_str(relations);
    loop {
        match reader.read_event().ok()? {
            Event::Empty(tag) | Event::Start(tag)
                if attribute(&tag, "Type").is_some_and(|kind| kind.ends_with("/officeDocument")) =>
            {
                return Some(attribute(&tag, "Target")?.trim_start_matches('/').to_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name);
    found.map(|attribute| attribute.value.into_owned())
}

fn body(xml: &str) -> Option<String> {
    let (mut reader, mut out) = (Reader::from_str(xml), Writer::default());
    reader.config_mut().expand_empty_elements = true;
    let (mut tables, mut span, mut is_in_text, mut is_hidden, mut is_whole) = (0, 1, false, false, false);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                name if PASSED_OVER.contains(&name) => {
                    reader.read_to_end(tag.name()).ok()?;
                }
                "t" => is_in_text = !is_hidden,
                "vanish" => {
                    is_hidden = !matches!(attribute(&tag, "val").as_deref(), Some("0" | "false" | "off"))
                }
                "tab" => out.push("\t"),
                "noBreakHyphen" => out.push("-"),
                "br" | "cr" => out.end_line(tables > 0),
                "tbl" => tables += 1,
                "gridSpan" => span = attribute(&tag, "val").and_then(|span| span.parse().ok()).unwrap_or(1),
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                "t" => is_in_text = false,
                "r" => is_hidden = false,
                "p" => out.end_line(tables > 0),
                // A merged cell keeps its neighbours under their headings.
                "tc" => (0..std::mem::replace(&mut span, 1).clamp(1, 8)).for_each(|_| out.end_cell()),
                "tr" => out.end_row(tables > 1),
                "tbl" => tables -= 1,
                "document" => is_whole = true,
                _ => {}
            },
            Event::Text(text) if is_in_text => out.push(&text),
            Event::CData(text) if is_in_text => out.push(&text),
            Event::GeneralRef(name) if is_in_text => match name.resolve_char_ref().ok()? {
                Some(character) => out.push(character.encode_utf8(&mut [0; 4])),
                None => out.push(resolve_predefined_entity(&name)?),
            },
            Event::Eof => return is_whole.then(|| out.finish()),
            _ => {}
        }
    }
}
