//! Help with the ids that harnesses give their sessions.

use crate::digest;

const SUFFIX_LENGTH: usize = 8;

/// Whether the text has the shape of a UUID.
pub fn is_uuid(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && id.split('-').all(is_hex)
}

/// An id that is unique in the harness. A name that the user chose may be unique only in some `scope`,
/// such as a project, so anything but a UUID gets a suffix.
///
/// ```
/// use terret_core::native_id::{qualified, unqualified};
///
/// let (here, there) = (qualified("my-notes", "/shop"), qualified("my-notes", "/blog"));
/// assert!(here != there && unqualified(&here) == Some("my-notes"));
///
/// let uuid = "2d42aaaa-0000-4000-8000-00000000abcd";
/// assert_eq!(unqualified(&qualified(uuid, "/shop")), Some(uuid));
/// ```
pub fn qualified(id: &str, scope: &str) -> String {
    if is_uuid(id) { id.to_owned() } else { format!("{id}-{}", &digest([scope])[..SUFFIX_LENGTH]) }
}

/// The harness's own id, from one that [`qualified`] made.
pub fn unqualified(id: &str) -> Option<&str> {
    let (name, suffix) = id.rsplit_once('-')?;
    if is_uuid(id) { Some(id) } else { (suffix.len() == SUFFIX_LENGTH && is_hex(suffix)).then_some(name) }
}

/// A command's words, with the id in place of `{id}`. Ids come from files and imports, so one that a
/// program or a shell could take for something else gives `None`.
///
/// ```
/// use terret_core::native_id::command;
///
/// assert_eq!(command(&["quill", "--resume={id}"], "s_7").unwrap(), ["quill", "--resume=s_7"]);
/// assert_eq!(command(&["quill", "resume", "{id}"], "--yolo"), None);
/// assert_eq!(command(&["quill", "resume", "{id}"], "a&b"), None);
/// ```
pub fn command(words: &[impl AsRef<str>], id: &str) -> Option<Vec<String>> {
    let is_plain = id.starts_with(char::is_alphanumeric)
        && id.chars().all(|letter| letter.is_alphanumeric() || "-_.:".contains(letter));
    let filled = || words.iter().map(|word| word.as_ref().replace("{id}", id)).collect();
    (is_plain && !words.is_empty()).then(filled)
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
