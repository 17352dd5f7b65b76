//! Signs references and cursors, so that they hold only for the memory that gave them.

/// Between a reference or cursor and its signature.
const MARK: char = '~';

/// Every digit costs the agent tokens, and a guess costs it a call.
const SIGNATURE_DIGITS: usize = 10;

/// Holds the key.
pub(crate) struct Signer(pub(crate) Vec<u8>);

impl Signer {
    /// The text with a signature that holds for this key and this purpose alone.
    pub(crate) fn sign(&self, text: &str, purpose: &str) -> String {
        let signature = terret_core::digest([&self.0[..], purpose.as_bytes(), text.as_bytes()]);
        format!("{text}{MARK}{}", &signature[..SIGNATURE_DIGITS])
    }

    /// The text without its signature, if that is right.
    pub(crate) fn verify<'a>(&self, signed: &'a str, purpose: &str) -> Option<&'a str> {
        Some(unsigned(signed)).filter(|text| self.sign(text, purpose) == signed)
    }
}

/// A reference or cursor without its signature, which is not checked.
pub(crate) fn unsigned(signed: &str) -> &str {
    signed.rsplit_once(MARK).map_or(signed, |(text, _)| text)
}
