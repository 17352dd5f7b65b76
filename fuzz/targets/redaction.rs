//! What is masked once is masked for good.
#![no_main]

use terret_redact::{has_absolute_path, has_code_block, has_email_address, has_secret, mask};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let masked = mask(text);
    assert!(!has_secret(&masked), "{masked:?}");
    let _ = (has_absolute_path(text), has_code_block(text), has_email_address(text));
});
