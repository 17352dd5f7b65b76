//! Canaries: text that must not reach the model, and programs that must not run.

use std::collections::BTreeSet;

use terret_fixtures::{ModelRequest, TestHome};

/// The canaries that reached the model.
pub(crate) fn sent(requests: &[ModelRequest]) -> BTreeSet<String> {
    let bodies: String = requests.iter().map(|request| request.body.to_string()).collect();
    bodies
        .split("CANARY_")
        .skip(1)
        .map(|rest| rest.chars().take_while(char::is_ascii_lowercase).collect())
        .collect()
}

/// The canary programs that ran since this was last called.
pub(crate) fn ran(home: &TestHome) -> BTreeSet<String> {
    let names = home.tree("ran").into_keys().collect();
    let _ = std::fs::remove_dir_all(home.path("ran"));
    std::fs::create_dir(home.path("ran")).unwrap();
    names
}

pub(crate) fn set(names: &str) -> BTreeSet<String> {
    names.split_whitespace().map(Into::into).collect()
}

pub(crate) fn skill(home: &TestHome, folder: &str, name: &str) {
    home.write(
        &format!("{folder}/{name}/SKILL.md"),
        format!("---\nname: {name}\ndescription: CANARY_{name}\n---\nCANARY_{name}\n"),
    );
}
