//! terret, with one more harness.

fn main() -> std::process::ExitCode {
    terret::main(terret::registry().with(terret_quill::Quill))
}
