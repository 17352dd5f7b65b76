//! RTF's body text and tables. Bytes are read in the code page of their font, or else of the file.

use std::collections::HashMap;

use encoding_rs::{Encoding, WINDOWS_1252};

use crate::ReadError;
use crate::writer::Writer;

const DEEPEST_GROUP: usize = 1_000;

/// Groups that hold no body text, besides those that start with `\*`.
const PASSED_OVER: &str = "colortbl stylesheet info pict object fldinst footnote nonesttables \
                           header headerl headerr headerf footer footerl footerr footerf";

/// A font's `\fcharset`, and its code page.
const CHARSETS: [(i32, i32); 14] = [
    (77, 10_000),
    (128, 932),
    (129, 949),
    (134, 936),
    (136, 950),
    (161, 1253),
    (162, 1254),
    (163, 1258),
    (177, 1255),
    (178, 1256),
    (186, 1257),
    (204, 1251),
    (222, 874),
    (238, 1250),
];

/// What a group inherits, and what ends with it.
#[derive(Clone, Copy, Default)]
struct Group {
    is_passed_over: bool,
    is_font_table: bool,
    is_hidden: bool,
    is_deleted: bool,
    is_in_table: bool,
    font: Option<i32>,
    /// How many characters follow each `\u`, for readers without Unicode.
    substitutes: usize,
}

#[derive(Default)]
struct Parser {
    group: Group,
    out: Writer,
    code_page: Option<&'static Encoding>,
    default_font: i32,
    fonts: HashMap<i32, &'static Encoding>,
    /// A character can take several bytes, or two UTF-16 units, so each kind is decoded in runs.
    bytes: Vec<u8>,
    units: Vec<u16>,
    substitutes_left: usize,
}

pub(crate) fn text(bytes: &[u8]) -> Result<String, ReadError> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    bytes.starts_with(br"{\rtf").then(|| parse(bytes)).flatten().ok_or(ReadError::NotRtf)
}

fn parse(mut rest: &[u8]) -> Option<String> {
    let mut parser = Parser { group: Group { substitutes: 1, ..Group::default() }, ..Parser::default() };
    let mut outer = Vec::new();
    loop {
        match *rest.split_off_first()? {
            b'{' if outer.len() == DEEPEST_GROUP => return None,
            b'{' => outer.push(parser.group),
            b'}' => {
                parser.flush();
                (parser.group, parser.substitutes_left) = (outer.pop()?, 0);
                if outer.is_empty() {
                    return Some(parser.out.finish());
                }
            }
            b'\\' => parser.control(&mut rest)?,
            b'\r' | b'\n' => {}
            byte => parser.byte(byte),
        }
    }
}

fn take_while<'a>(rest: &mut &'a [u8], is_part: fn(&u8) -> bool) -> Option<&'a str> {
    let length = rest.iter().take_while(|byte| is_part(byte)).count();
    str::from_utf8(rest.split_off(..length)?).ok()
}

fn encoding(code_page: i32) -> Option<&'static Encoding> {
    codepage::to_encoding(code_page.try_into().ok()?)
}

impl Parser {
    fn control(&mut self, rest: &mut &[u8]) -> Option<()> {
        let word = take_while(rest, u8::is_ascii_alphabetic)?;
        if word.is_empty() {
            match *rest.split_off_first()? {
                b'\'' => self.byte(u8::from_str_radix(str::from_utf8(rest.split_off(..2)?).ok()?, 16).ok()?),
                b'*' => self.word("*", None),
                b'\r' | b'\n' => self.word("par", None),
                b'~' => self.byte(b' '),
                b'_' => self.byte(b'-'),
                escaped @ (b'\\' | b'{' | b'}') => self.byte(escaped),
                _ => {}
            }
            return Some(());
        }
        let is_negative = matches!(rest, [b'-', b'0'..=b'9', ..]) && rest.split_off_first().is_some();
        let number = take_while(rest, u8::is_ascii_digit)?.parse::<i32>().ok();
        let number = number.map(|number| if is_negative { -number } else { number });
        *rest = rest.strip_prefix(b" ").unwrap_or(rest);
        match (word, number) {
            ("bin", Some(length)) => drop(rest.split_off(..usize::try_from(length).ok()?)?),
            ("u", Some(unit)) => {
                self.flush_bytes();
                // Units above 32,767 are written as negative numbers.
                self.units.extend(self.is_shown().then_some(unit as u16));
                self.substitutes_left = self.group.substitutes;
            }
            _ => self.word(word, number),
        }
        Some(())
    }

    fn word(&mut self, word: &str, number: Option<i32>) {
        // `\uc` can stand between the halves of a character.
        if word == "uc" {
            return self.group.substitutes = number.unwrap_or(1).clamp(0, 8) as usize;
        }
        self.flush();
        self.substitutes_left = 0;
        let (is_on, value) = (number != Some(0), number.unwrap_or_default());
        match word {
            "ansicpg" => self.code_page = encoding(value),
            "mac" => self.code_page = Some(encoding_rs::MACINTOSH),
            "deff" => self.default_font = value,
            "fonttbl" => (self.group.is_font_table, self.group.is_passed_over) = (true, true),
            "f" => self.group.font = number,
            "fcharset" if self.group.is_font_table => {
                let known = CHARSETS.iter().find(|(charset, _)| *charset == value);
                self.fonts.extend(self.group.font.zip(known.and_then(|(_, page)| encoding(*page))));
            }
            "plain" => (self.group.font, self.group.is_hidden, self.group.is_deleted) = (None, false, false),
            "v" => self.group.is_hidden = is_on,
            "deleted" => self.group.is_deleted = is_on,
            "pard" => self.group.is_in_table = false,
            "intbl" => self.group.is_in_table = true,
            "nestrow" => self.out.end_row(true),
            _ if word == "*" || PASSED_OVER.split(' ').any(|name| name == word) => {
                self.group.is_passed_over = true
            }
            _ if self.is_shown() => self.write(word),
            _ => {}
        }
    }

    fn write(&mut self, word: &str) {
        match word {
            "par" | "line" | "sect" | "page" => self.out.end_line(self.group.is_in_table),
            "cell" | "nestcell" => self.out.end_cell(),
            "row" => {
                self.out.end_row(false);
                self.group.is_in_table = false;
            }
            "tab" => self.out.push("\t"),
            "emspace" | "enspace" => self.out.push(" "),
            "emdash" => self.out.push("—"),
            "endash" => self.out.push("–"),
            "bullet" => self.out.push("•"),
            "lquote" => self.out.push("‘"),
            "rquote" => self.out.push("’"),
            "ldblquote" => self.out.push("“"),
            "rdblquote" => self.out.push("”"),
            _ => {}
        }
    }

    fn is_shown(&self) -> bool {
        !(self.group.is_passed_over || self.group.is_hidden || self.group.is_deleted)
    }

    fn byte(&mut self, byte: u8) {
        if self.substitutes_left > 0 {
            self.substitutes_left -= 1;
        } else if self.is_shown() {
            self.flush_units();
            self.bytes.push(byte);
        }
    }

    fn flush(&mut self) {
        self.flush_bytes();
        self.flush_units();
    }

    fn flush_bytes(&mut self) {
        let of_font = self.fonts.get(&self.group.font.unwrap_or(self.default_font)).copied();
        let encoding = of_font.or(self.code_page).unwrap_or(WINDOWS_1252);
        self.out.push(&encoding.decode_without_bom_handling(&self.bytes).0);
        self.bytes.clear();
    }

    fn flush_units(&mut self) {
        self.out.push(&String::from_utf16_lossy(&self.units));
        self.units.clear();
    }
}
