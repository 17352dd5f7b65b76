//! The commands that reopen the recorded sessions.

use std::fmt::Write as _;

use terret_core::native_id::qualified;
use terret_core::{Host, Installation};

use crate::{export, home, text};

#[test]
fn each_recorded_session_has_its_harnesss_command_unless_only_an_editor_opens_it() {
    let (registry, mut listing) = (terret::registry(), String::new());
    for harness in registry.iter().filter(|harness| harness.sessions().is_some()) {
        let home = home();
        harness.samples().unwrap().unpack_home(&home.path("")).unwrap();
        for name in ["opencode", "opencode2"] {
            home.add_script(name, "#!/bin/sh\n");
        }
        let installation = harness.locate(&Host::new(home.path("")).with_variable("PATH", home.bin()));
        let shape = |id: &str| match harness.resume_command(&installation, id) {
            Some(words) => words.join(" ").replace(id, "ID"),
            None => "none".to_owned(),
        };
        let mut shapes: Vec<String> =
            export(&home).iter().map(|session| shape(text(&session["nativeId"]))).collect();
        shapes.sort();
        shapes.dedup();
        writeln!(listing, "{}: {}", harness.id(), shapes.join(", ")).unwrap();
        assert_eq!(shape("--yolo-0123abcd"), "none");
    }
    insta::assert_snapshot!(listing);
}

#[test]
fn a_name_that_the_user_chose_loses_its_suffix() {
    let (registry, installation) = (terret::registry(), Installation::at("/none"));
    for harness in ["gemini", "pi"].map(|id| registry.find(id).unwrap()) {
        let words = harness.resume_command(&installation, &qualified("my-notes", "/shop")).unwrap();
        assert_eq!(words.last().unwrap(), "my-notes");
    }
}
