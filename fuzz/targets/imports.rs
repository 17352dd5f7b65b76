//! An export of history, which also goes through the index. A second import adds nothing.
#![no_main]

use terret_base::Base;
use terret_core::Host;
use terret_history::History;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let home = tempfile::tempdir().unwrap();
    let host = Host::new(home.path());
    let mut history = History::open(&Base::resolve(&host, None).unwrap(), &host).unwrap();
    history.import(data).unwrap();
    let again = history.import(data).unwrap();
    assert_eq!((again.sessions, again.turns), (0, 0));
    for session in history.sessions().unwrap() {
        history.turns(&session, 1..=u32::MAX).unwrap();
    }
});
