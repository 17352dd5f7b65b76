//! A payload, as a person or a model writes it. One that is read can be written and read again.
#![no_main]

use terret_model::{Payload, Range};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let range = Range { harness: "codex".into(), session_ref: "s".into(), from_turn: 1, to_turn: 2 };
    for payload in [Payload::parse(text), Payload::parse_answer(text, &range)].iter().flatten() {
        assert_eq!(&Payload::parse(&serde_json::to_string(payload).unwrap()).unwrap(), payload);
    }
});
