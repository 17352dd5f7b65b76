//! `hub headers`, which a harness runs so that the key is in no config.

use serde_json::Map;
use terret_remote::project_headers;

use crate::app::App;
use crate::error::{CliError, Result};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Refuse unless this is the connected hub's address, so that the key goes to no other
    #[arg(long)]
    url: Option<String>,
    /// Also name this folder's project
    #[arg(long)]
    here: bool,
}

pub(super) fn run(app: &App, args: &Args) -> Result {
    let connection = super::connection(app)?;
    if let Some(url) = &args.url
        && terret_remote::Client::address(url)?.url() != connection.url
    {
        return Err(CliError::new(format!("the key is for {}, and not for that address", connection.url))
            .hint(format!("run `terret install --all{}`", app.base_flag())));
    }
    let mut headers = Map::new();
    headers.insert("Authorization".into(), format!("Bearer {}", connection.key(&app.base)?).into());
    if args.here {
        let project = terret_mcp::project_at(&app.base, &app.host, app.host.cwd()).map_err(CliError::new)?;
        headers
            .extend(project_headers(&project).into_iter().map(|(name, value)| (name.into(), value.into())));
    }
    Ok(app.out.json_line(&headers)?)
}
