use terret_base::Base;
use terret_core::Wiring;

/// What to wire for a base: its server, started from this absolute path, with guidance and a skill.
///
/// The texts name no harness, since one file can serve several.
pub fn wiring(base: &Base, program: &str) -> Wiring {
    let name = base.server_name();
    let mut wiring = Wiring::default();
    wiring.program = program.to_owned();
    // Harnesses start servers with a cleared environment, so the base cannot be left to a default.
    wiring.args = vec!["mcp".into(), "--base".into(), base.path().to_string_lossy().into()];
    wiring.signature = wiring.args.clone();
    wiring.guidance = include_str!("guidance.md").replace("{server}", &name);
    // Some harnesses show the model only a skill's name, so the name says when to use it.
    wiring.skill_name = format!("{name}-recall-past-work");
    wiring.skill = include_str!("skill.md").replace("{server}", &name).replace("{skill}", &wiring.skill_name);
    wiring.name = name;
    wiring
}
