use serde_json::json;
use terret_base::{UserFolders, files};
use terret_core::Harness as _;
use terret_external::TrustStore;

use crate::adapters;
use crate::app::App;
use crate::error::{CliError, Result};
use crate::output::quoted;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The NAME in terret-adapter-NAME, a program on your PATH
    name: String,

    /// Stop running it
    #[arg(long)]
    revoke: bool,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let typed = adapters::id_of(&args.name);
    let id = typed.strip_prefix("terret-adapter-").unwrap_or(&typed).to_owned();
    if !terret_core::is_valid_id(&id) {
        return Err(CliError::usage(format!("`{}` is not an adapter's name", args.name))
            .hint("put the program terret-adapter-NAME on PATH, and give its NAME"));
    }
    let (folder, out) = (UserFolders::of(&app.host).trust, &app.out);
    let store = TrustStore::new(&app.host, folder.clone());
    if args.revoke {
        let was_trusted = store.revoke(&id)?;
        return Ok(out.report(&json!({ "id": id, "revoked": was_trusted }), || {
            out.line(if was_trusted {
                "terret no longer runs it. Its wiring and its history stay."
            } else {
                "It was not trusted."
            })
        })?);
    }
    app.require_user("trust a program")?;
    let program = terret_external::on_path(&app.host).remove(&id).ok_or_else(|| {
        CliError::new(format!("there is no program `terret-adapter-{id}` on PATH"))
            .hint("install it there, and make it executable")
    })?;
    let is_trusted_already = store.all().iter().any(|(_, old)| old.as_ref().is_ok_and(|old| old.id() == id));
    if !is_trusted_already {
        app.added.check_id(&app.registry, &id).map_err(CliError::new)?;
    }
    let adapter = store.examine(&id, &program).map_err(|error| {
        CliError::new(format!("cannot trust `{}`: {error}", program.display())).hint(format!(
            "nothing was changed; `{} < /dev/null` shows what it prints, which must start with its declaration",
            quoted(&program)
        ))
    })?;
    files::create_private_folder(&folder)?;
    store.trust(&adapter)?;

    let pin = adapter.pin();
    out.report(
        &json!({ "id": id, "program": pin.program, "sha256": pin.sha256, "declaration": pin.declaration }),
        || {
            out.line(format!(
                "Trusted {} for {}, with SHA-256 {}.",
                out.path(&pin.program),
                adapter.name(),
                pin.sha256
            ))?;
            out.line("It runs with your rights. It declares:")?;
            out.indented("  ", &format!("{:#}", pin.declaration))?;
            out.line(format!(
                "If either changes, terret stops running it. `terret harness trust {id} --revoke` ends this."
            ))
        },
    )?;
    Ok(())
}
