//! A handoff, in Markdown or JSON.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = terret_continuity::Capsule::parse(text);
});
