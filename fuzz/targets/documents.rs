//! Plain text, RTF and Word, as the file's start tells.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let name = match data.first() {
        Some(b'{') => "a.rtf",
        Some(b'P') => "a.docx",
        _ => "a.txt",
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), data).unwrap();
    for chunk in terret_documents::list(folder.path()).unwrap()[0].chunks().unwrap_or_default() {
        assert!(!chunk.passages.is_empty());
    }
});
