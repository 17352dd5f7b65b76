//! What other programs say: a hook's payload, a failed command's output, a quota's end, and an address.
#![no_main]

use terret_core::{Command, Host, PrepareError};
use terret_fuzz::REGISTRY;
use terret_http::Address;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let host = Host::new("/nowhere").with_variable("TZ", "UTC");
    if let Ok(payload) = serde_json::from_str(text) {
        for hooks in REGISTRY.iter().filter_map(|harness| harness.hooks()) {
            hooks.events().into_iter().for_each(|event| drop(hooks.decode(&host, event, &payload)));
        }
        return;
    }
    let _ = Command::new("make", Some(1)).with_output(text);
    let _ = PrepareError::over_quota().lifting_as_told(text, &host);
    if let Ok(address) = Address::parse(text) {
        assert_eq!(Address::parse(&address.url()).unwrap().url(), address.url());
    }
});
