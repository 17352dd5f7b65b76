//! What the model is given for each kind of file. The files are made here, after the formats' specifications.

use std::io::{Cursor, Write as _};

use terret_fixtures::TestHome;
use zip::write::SimpleFileOptions;

use crate::documents::{grant_folder, home_with_a_folder};
use crate::{items, text};

pub(crate) fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each file's passages, with their speakers in brackets.
fn readings(home: &TestHome) -> String {
    grant_folder(home, &[]);
    let mut lines = String::new();
    for packet in items(&home.json(&["capture", "files", "review"])["packets"]) {
        lines += &format!("== {}\n", text(&packet["document"]));
        for passage in items(&packet["passages"]) {
            lines += &format!(
                "[{}] {}\n",
                passage["speaker"].as_str().unwrap_or_default(),
                text(&passage["text"])
            );
        }
    }
    lines
}

#[test]
fn text_reads_the_same_in_any_encoding() {
    let home = home_with_a_folder();
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    home.write("notes/1 bom.txt", "\u{feff}Grüße\r\naus Köln");
    home.write("notes/2 le.txt", utf16("\u{feff}缓存失效 🙂", u16::to_le_bytes));
    home.write("notes/3 be.txt", utf16("\u{feff}Größe", u16::to_be_bytes));
    home.write("notes/4 unmarked.txt", utf16("No mark, café, DB_PASSWORD=plum47canary", u16::to_le_bytes));
    home.write("notes/5 1252.txt", b"The caf\xe9 said \x93we\x92re open\x94 for 5 \x80 a day.");
    home.write("notes/6 1251.txt", b"\xcc\xfb \xf0\xe5\xf8\xe8\xeb\xe8 \xf5\xf0\xe0\xed\xe8\xf2\xfc \xe7\xe0\xea\xe0\xe7\xfb \xe2 \xe1\xe0\xe7\xe5.");
    home.write("notes/7 damaged.txt", ["Мы решили ".as_bytes(), b"\xff", " так.".as_bytes()].concat());
    insta::assert_snapshot!(readings(&home));
}

#[test]
fn word_and_rtf_give_their_text_and_tables() {
    let home = home_with_a_folder();
    let cell = |text: &str| format!("<w:tc><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>");
    let body = format!(
        r#"<w:document xmlns:w="w"><w:body><w:p><w:pPr><w:tabs><w:tab w:pos="1"/></w:tabs></w:pPr>
        <w:r><w:t>R&amp;D ke</w:t></w:r><w:r><w:t xml:space="preserve">eps caf&#233; </w:t></w:r>
        <w:del><w:r><w:delText>DELETED</w:delText></w:r></w:del><w:r><w:rPr><w:vanish/></w:rPr><w:t>HIDDEN</w:t></w:r>
        <w:ins><w:r><w:t>open</w:t><w:br/><w:t>all day</w:t></w:r></w:ins><w:r><w:instrText>FIELD</w:instrText></w:r></w:p>
        <w:tbl><w:tr>{}{}{}</w:tr><w:tr>{}<w:tc><w:p/></w:tc>{}</w:tr></w:tbl></w:body></w:document>"#,
        cell("Task"),
        cell("Owner"),
        cell("Due"),
        cell("Backups"),
        cell("May"),
    );
    let relations = r#"<Relationships><Relationship Type="x/officeDocument" Target="/word/document2.xml"/></Relationships>"#;
    home.write("notes/a.DOCX", archive(&[("_rels/.rels", relations), ("word/document2.xml", &body)]));
    home.write(
        "notes/b.rtf",
        r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Cyr;}{\f2\fcharset128 Mincho;}}
{\colortbl;\red0\green0\blue0;}{\*\generator HIDDEN;}{\info{\author HIDDEN}}{\pict\bin2 }}}
\pard Caf\'e9 \{open\} {\f1 \'c4\'e0} {\f2 \'93\'fa\'96\'7b} \u8364\'80 \u-10179?\u-8638?{\v HIDDEN}{\deleted HIDDEN}\par
{\field{\*\fldinst HYPERLINK HIDDEN}{\fldrslt a link}}\
\trowd\cellx1\cellx2\pard\intbl Task\cell Owner\cell\row
\trowd\cellx1\cellx2\pard\intbl Nightly\par backups\cell Bo\cell\row\pard After.}",
    );
    insta::assert_snapshot!(readings(&home));
}

#[test]
fn speakers_are_found_in_the_usual_layouts() {
    let home = home_with_a_folder();
    home.write("notes/1.md", "**Ana Lima (Acme):** One.\nStill her.\n[00:12] Bo: Two.\nAna Lima (10:02 AM): Three.\n# Summary\nNobody's.");
    home.write(
        "notes/2.txt",
        "Lima, Ana   0:03\nOne.\n\nBo Chen  1:02:09\nTwo, at https://example.com today.",
    );
    home.write("notes/3.txt", "Date: Monday\nAna Lima will own the backups.");
    insta::assert_snapshot!(readings(&home));
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_costs_the_others_nothing() {
    let home = home_with_a_folder();
    let mut swollen = archive(&[("word/document.xml", "<document>CANARY</document>")]);
    let directory = swollen.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    swollen[directory + 24..directory + 28].copy_from_slice(&(200_u32 << 20).to_le_bytes());
    home.write("notes/swollen.docx", swollen);
    home.write("notes/cut.docx", archive(&[("word/document.xml", "<document><p><t>CANARY")]));
    home.write("notes/cut.rtf", r"{\rtf1 CANARY");
    home.write("notes/renamed.docx", "CANARY");
    home.write("notes/binary.txt", [1, 2, 3, 4].repeat(50));
    home.write("notes/empty.md", " \n");
    home.write("notes/good.md", "Orders stay in Postgres.");
    std::fs::File::create(home.path("notes/large.txt")).unwrap().set_len((20 << 20) + 1).unwrap();
    grant_folder(&home, &[]);
    insta::assert_snapshot!(home.terret(&["capture", "files"]));
}
