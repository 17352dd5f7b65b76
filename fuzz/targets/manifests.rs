//! A manifest is refused, or else it can be located. This also tries the reader of `terret.toml`.
#![no_main]

use terret_core::{Harness as _, Host, own_toml};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(Ok(manifest)) = own_toml::decode(data).map(|text| terret_manifest::Manifest::parse(&text)) {
        manifest.locate(&Host::new("/nowhere"));
    }
});
