use serde_json::json;
use terret_base::Home;
use terret_install::{Scope, Site};

use super::print::Part;
use crate::adapters;
use crate::app::{App, block_on};
use crate::error::Result;
use crate::output::{DIM, Line, NAME};

pub(super) fn run(app: &App) -> Result {
    let (homes, out) = (app.located_homes(), &app.out);
    let (mut listed, stopped) = (Vec::new(), adapters::stopped(&app.host));
    for (home, version) in homes.iter().zip(versions(app, &homes)) {
        let (Home { harness, installation }, capabilities) = (home, capabilities(app, home));
        listed.push(json!({
            "id": harness.id(),
            "name": harness.name(),
            "detected": home.is_detected(),
            "version": version,
            "capabilities": capabilities,
            "verified": harness.verification(),
            "home": installation.home.to_string_lossy(),
            "program": installation.program.as_deref().map(|program| program.to_string_lossy()),
            "adapter": app.added.sources.get(harness.id()).map(|source| source.to_string_lossy()),
            "stopped": stopped.get(harness.id()).map(ToString::to_string),
        }));
        if !out.wants_json() {
            let state = match (version, &installation.program) {
                _ if stopped.contains_key(harness.id()) => "adapter stopped".to_owned(),
                (Some(version), _) => version,
                (None, Some(_)) => "version unknown".to_owned(),
                (None, None) if home.is_detected() => "no program".to_owned(),
                (None, None) => "not found".to_owned(),
            };
            let line = Line::of(NAME, format!("{:<15} ", harness.id()))
                .plain(format!("{state:<16} {}", out.path(&installation.home)));
            let detail =
                stopped.get(harness.id()).map_or_else(|| capabilities.join(", "), ToString::to_string);
            out.line(line.styled(DIM, format!("  {detail}")))?;
        }
    }
    let mut untrusted = terret_external::on_path(&app.host);
    untrusted.retain(|id, _| !app.added.sources.contains_key(id));
    let programs: Vec<_> = untrusted
        .iter()
        .map(|(id, program)| json!({ "id": id, "adapter": program.to_string_lossy() }))
        .collect();
    out.report(&json!({ "harnesses": listed, "untrusted": programs }), || {
        untrusted.iter().try_for_each(|(id, program)| {
            let line = Line::of(NAME, format!("{id:<15} ")).plain(format!(
                "{:<16} {}",
                "not trusted",
                out.path(program)
            ));
            out.line(line.styled(DIM, format!("  see `terret harness trust {id}`")))
        })
    })?;
    Ok(())
}

/// Side by side, since some programs take a second to start.
fn versions(app: &App, homes: &[Home]) -> Vec<Option<String>> {
    let runner = &app.runner();
    std::thread::scope(|scope| {
        let probes: Vec<_> = (homes.iter())
            .map(|home| {
                scope.spawn(move || block_on(home.harness.version(&home.installation, runner)).ok()?)
            })
            .collect();
        probes.into_iter().map(|probe| probe.join().ok()?).collect()
    })
}

fn capabilities(app: &App, home: &Home) -> Vec<&'static str> {
    let wired = |scope| Site::new(&app.base, home, scope, "terret").with_edits(&app.host, home.harness);
    let for_user = wired(Scope::User);
    let writes = |part| for_user.edits.iter().any(|edit| Part::of(edit, &for_user.site.wiring()) == part);
    let all = [
        ("sessions", home.harness.sessions().is_some()),
        ("prepare", home.harness.preparer().is_some()),
        ("mcp", writes(Part::Entry)),
        ("hooks", home.harness.hooks().is_some()),
        ("guidance", writes(Part::Guidance)),
        ("skill", writes(Part::Skill)),
        ("project", !wired(Scope::Project(app.host.cwd().to_owned())).edits.is_empty()),
    ];
    all.into_iter().filter_map(|(name, has)| has.then_some(name)).collect()
}
