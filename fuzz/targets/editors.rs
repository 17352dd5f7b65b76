//! An edit is refused, or else it is stable and its removal restores every byte. The first byte chooses the editor.
#![no_main]

use serde_json::json;
use terret_core::edit::{Change, Entry, Format, Traces};
use terret_core::{HookCommand, Shell};

fn change(choice: u8) -> Change {
    let args = ["mcp".to_owned(), "--base".to_owned(), "/base".to_owned()];
    let fields = json!({ "command": "/bin/t", "args": args });
    let entry = |format, fields| Change::Entry(Entry::new(format, &["servers", "terret"], fields, &args));
    match choice % 8 {
        0 => entry(Format::Toml, fields),
        1 => entry(Format::Json, fields),
        2 => entry(Format::Jsonc, fields),
        3 => entry(Format::Yaml, fields),
        4 => entry(Format::YamlList, json!({ "id": "terret", "config": fields })),
        5 => {
            let mut command = HookCommand::default();
            (command.program, command.harness, command.base) = ("/bin/t".into(), "q".into(), "/base".into());
            Change::Hooks(command.groups(Format::Jsonc, &["Stop"], Shell::PosixNeverFailing, |_| 10))
        }
        _ => Change::Block { name: "terret".into(), text: "Recall first.\n".into() },
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, Ok(before))) = data.split_first().map(|(first, rest)| (first, str::from_utf8(rest)))
    else {
        return;
    };
    let (change, traces) = (change(choice), &mut Traces::default());
    let _ = change.remove(before, &mut Traces::default());
    let Ok(after) = change.apply(before, traces) else { return };
    assert_eq!(change.apply(&after, traces).unwrap(), after);
    let removed = change.remove(&after, traces).unwrap();
    if change.own_lines(before).is_ok_and(|own| own.is_empty()) {
        assert_eq!(removed, before);
    }
});
