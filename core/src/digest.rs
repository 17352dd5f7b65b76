use sha2::{Digest as _, Sha256};

/// A stable name for a list of values: the first 128 bits of their SHA-256, in hex.
///
/// Stored identities are built from this, so its output never changes.
///
/// ```
/// assert_eq!(terret_core::digest(["a", "b"]), "cf6ab613e3942391f88ed698557e1680");
/// assert_ne!(terret_core::digest(["a", "b"]), terret_core::digest(["ab"]));
/// ```
pub fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        let part = part.as_ref();
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..16])
}
