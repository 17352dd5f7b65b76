//! Plain text, in whichever encoding.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use unicode_normalization::UnicodeNormalization as _;

use crate::ReadError;

/// How much the guess at an encoding looks at.
const SAMPLE_BYTES: usize = 256 << 10;

pub(crate) fn text(bytes: &[u8]) -> Result<String, ReadError> {
    // A byte order mark overrules the guess.
    let (text, ..) = utf16(bytes).unwrap_or_else(|| narrow(bytes)).decode(bytes);
    let controls = text.chars().filter(|c| c.is_control() && !c.is_whitespace()).count();
    if controls > 4 + text.len() / 50 { Err(ReadError::NotText) } else { Ok(text.into_owned()) }
}

/// In UTF-16, spaces and line ends put their zero bytes on one side.
fn utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let zeros = |side: usize| sample.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    let outweighs = |many: usize, few: usize| many > 4 * few + sample.len() / 50;
    let (even, odd) = (zeros(0), zeros(1));
    outweighs(odd, even).then_some(UTF_16LE).or(outweighs(even, odd).then_some(UTF_16BE))
}

fn narrow(bytes: &[u8]) -> &'static Encoding {
    let (mut sound, mut broken) = (0, 0);
    for part in bytes.utf8_chunks() {
        sound += part.valid().chars().filter(|c| !c.is_ascii()).count();
        broken += usize::from(!part.invalid().is_empty());
    }
    // A damaged byte does not turn UTF-8 into a code page.
    if broken * 4 <= sound {
        return UTF_8;
    }
    let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(16);
    let end = bytes.len().min(start + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}

/// One spelling for line ends, spaces and accents, so that the same words are the same text in any format.
pub(crate) fn tidy(text: &str) -> String {
    let plain = |c: char| match c {
        '\n' | '\r' | '\x0b' | '\x0c' | '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        '\t' => Some(c),
        '\u{a0}' => Some(' '),
        '\u{ad}' | '\u{200b}' | '\u{feff}' => None,
        _ => Some(c).filter(|c| !c.is_control()),
    };
    text.replace("\r\n", "\n").chars().filter_map(plain).nfc().collect()
}
