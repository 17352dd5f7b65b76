//! The choice between this machine alone and a hub. It is carried out at once, and sends nothing: the review can
//! count the model calls only when it is known which turns the hub holds.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use terret_remote::Connection;

use super::{Asker, heading, runs};
use crate::app::App;
use crate::commands::hub::{client_for, client_from_input, connect, disconnect};
use crate::error::Result;
use crate::output::{DIM, Line};
use crate::prompt::Prompter;

const OFF: &str = "off";

/// The base's hub.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Joined {
    pub(super) url: String,
    pub(super) user: String,
    read_only: bool,
}

impl Joined {
    pub(super) fn of(app: &App) -> Result<Option<Self>> {
        let joined = |Connection { url, identity, .. }| Self {
            url,
            user: identity.user,
            read_only: identity.read_only,
        };
        Ok(Connection::of(&app.base)?.map(joined))
    }
}

/// What the page sends. It has no `Debug` and no `Serialize`, so the key cannot be shown by mistake.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Credentials {
    url: String,
    key: String,
}

pub(super) struct Choosing<'a> {
    pub(super) app: &'a App,
    pub(super) asker: Asker,
    pub(super) abandons: bool,
}

impl Choosing<'_> {
    /// Connecting ends the grants, and with them an unfinished run.
    fn check_allowed(&self) -> Result {
        self.asker.must_be_user(self.app, "choose the hub")?;
        runs::active(self.app)?.iter().try_for_each(|run| runs::may_drop(self.app, run, self.abandons))
    }

    /// Without credentials, it disconnects.
    pub(super) fn by_page(&self, credentials: Option<Credentials>) -> Result<Value> {
        self.check_allowed()?;
        Ok(match credentials {
            Some(Credentials { url, key }) => json!(connect(self.app, &client_for(self.app, &url, &key)?)?),
            None => json!(disconnect(self.app)?),
        })
    }

    /// Takes an address, or `off`.
    pub(super) fn by_flag(&self, answer: &str) -> Result {
        self.check_allowed()?;
        let (app, is_told) = (self.app, !self.app.out.wants_json());
        if answer.eq_ignore_ascii_case(OFF) {
            return Ok(disconnect(app)?.filter(|_| is_told).map_or(Ok(()), |done| done.print(app))?);
        }
        let connected = connect(app, &client_from_input(app, answer)?)?;
        Ok(if is_told { connected.print(app) } else { Ok(()) }?)
    }

    pub(super) fn by_question(&self, prompter: &Prompter) -> Result {
        if self.asker == Asker::Agent {
            return Ok(());
        }
        heading(self.app, "Hub")?;
        let about =
            "A hub keeps your records for all your machines, and for a team. It gets none of your sessions.";
        self.app.out.line(Line::of(DIM, about))?;
        let standing = Joined::of(self.app)?.map_or(OFF.to_owned(), |hub| hub.url);
        let question = format!("A hub's address, or `off` for this machine only [{standing}]:");
        loop {
            let answer = prompter.ask(&question, |answer| Ok(answer.to_owned()))?;
            match if answer.is_empty() { Ok(()) } else { self.by_flag(&answer) } {
                Ok(()) => return Ok(()),
                Err(error) => error.print(),
            }
        }
    }
}
