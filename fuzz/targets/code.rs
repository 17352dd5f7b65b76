//! Files, which form feeds part, are outlined and linked. The first byte chooses the language.
#![no_main]

use terret_base::Base;
use terret_core::Host;
use terret_graph::Graph;

const NAMES: [[&str; 3]; 5] = [
    ["src/lib.rs", "src/b.rs", "Cargo.toml"],
    ["src/a.ts", "src/b.tsx", "package.json"],
    ["src/a.js", "src/b.js", "package.json"],
    ["src/a.py", "src/b.py", "src/__init__.py"],
    ["a.go", "src/b.go", "go.mod"],
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, files)) = data.split_first() else { return };
    let home = tempfile::tempdir().unwrap();
    let (host, project) = (Host::new(home.path()), home.path().join("shop"));
    std::fs::create_dir_all(project.join("src")).unwrap();
    for (name, bytes) in
        NAMES[usize::from(choice) % NAMES.len()].iter().zip(files.split(|byte| *byte == 0x0c))
    {
        std::fs::write(project.join(name), bytes).unwrap();
    }
    let base = Base::resolve(&host, None).unwrap();
    let mut graph = Graph::open(&base, &host, &project).unwrap();
    if graph.build(&|_, _| ()).is_ok() {
        graph.explain("pay", 10).unwrap();
    }
});
