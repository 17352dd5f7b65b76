//! The `terret` program.

fn main() -> std::process::ExitCode {
    terret::main(terret::registry())
}
