//! The reader of the messages in Cursor's chats, which is private to its adapter.
#![no_main]

#[path = "../../adapters/cursor/src/sessions/protobuf.rs"]
mod protobuf;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    assert!(protobuf::fields(data, 1).map(<[u8]>::len).sum::<usize>() <= data.len());
});
