//! A sentence model's folder is refused, or else it encodes. Form feeds part its three files.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let files = data.splitn(3, |byte| *byte == 0x0c);
    for (name, bytes) in ["config.json", "vocab.txt", "model.safetensors"].into_iter().zip(files) {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    if let Ok(encoder) = terret_meaning::Encoder::open(folder.path()) {
        let _ = (encoder.fingerprint(), encoder.encode(&String::from_utf8_lossy(data)));
    }
});
