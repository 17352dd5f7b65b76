//! A login that OpenCode has stored, and how a private run uses it without spending its refresh token.

use serde_json::{Value, json};
use terret_core::edit::Format;
use terret_core::sqlite::Store;
use terret_core::{Invocation, Job, Launcher, Obstacle, PrepareError};

use super::lockdown::cannot_isolate;
use crate::layout;
use crate::program::{Major, Program};

pub(super) const REMEDY: &str = "run `opencode auth login`, or renew the provider's key";

/// OpenCode refreshes a token up to five minutes before its end, and a preparation takes a few more.
const TOKEN_LIFE_MILLISECONDS: i64 = 10 * 60_000;

pub(super) struct Login {
    provider: String,
    /// In the form that the version that will run stores.
    value: Value,
    /// The run works on the user's own `auth.json`, and refreshes the token there. Otherwise it gets a copy.
    is_used_in_place: bool,
}

enum Stored {
    /// Version 2 has not opened the database, so the logins are still in `auth.json`.
    NotMigrated,
    Migrated(Option<Value>),
}

impl Login {
    pub(super) fn find(
        launcher: Launcher,
        major: Major,
        provider: &str,
    ) -> Result<Option<Self>, PrepareError> {
        let in_file = Format::Json.read(&launcher.installation.home.join("auth.json")).get(provider).cloned();
        let in_database = credential(launcher, provider).map_err(|cause| {
            PrepareError::blocked(
                Obstacle::Login,
                format!("cannot read OpenCode's logins: {cause}"),
                "try again later",
            )
        })?;
        let (mut value, may_refresh) = match (major, in_file, in_database) {
            // A migration copies the token, and a refresh by version 1 would sign version 2 out.
            (Major::One, Some(own), Stored::Migrated(Some(copy))) if own["refresh"] == copy["refresh"] => {
                (own, false)
            }
            (Major::One, Some(own), _) => (own, true),
            (Major::Two, _, Stored::Migrated(Some(own))) => (own, false),
            (Major::Two, Some(old), Stored::NotMigrated) if old["type"] == "api" => {
                (json!({ "type": "key", "key": old["key"] }), false)
            }
            (Major::Two, Some(_), Stored::NotMigrated) => {
                return Err(needs_opencode("OpenCode 2 has not yet taken over your login"));
            }
            _ => return Ok(None),
        };
        // GitHub's token, for one, stands in both fields and is never exchanged.
        let rotates = value["type"] == "oauth" && value["refresh"] != value["access"];
        if rotates && !may_refresh {
            // The copy gets only the access token, which must outlast the run.
            let needed_until = launcher.host.now().as_millisecond() + TOKEN_LIFE_MILLISECONDS;
            if value["expires"].as_i64().is_none_or(|end| end < needed_until) {
                return Err(needs_opencode(
                    "OpenCode's login is due for a refresh, which terret leaves to OpenCode",
                ));
            }
            value["refresh"] = "".into();
        }
        Ok(Some(Self { provider: provider.to_owned(), value, is_used_in_place: rotates && may_refresh }))
    }

    pub(super) fn label(&self) -> &'static str {
        if self.value["key"].is_string() {
            "the key stored by `opencode auth login`"
        } else {
            "your OpenCode login"
        }
    }

    /// What tells one login from another, and survives a refresh or a migration.
    pub(super) fn identity(&self) -> String {
        let fields = ["/key", "/accountId", "/metadata/accountID", "/metadata/orgID"];
        fields.iter().find_map(|field| self.value.pointer(field)?.as_str()).unwrap_or_default().to_owned()
    }

    pub(super) async fn share(
        &self,
        launcher: Launcher<'_>,
        job: &Job<'_>,
        program: &Program,
        private: Invocation,
    ) -> Result<Invocation, PrepareError> {
        let home = &launcher.installation.home;
        if self.is_used_in_place {
            // The database stays in memory.
            let data = home.parent().filter(|_| home.ends_with("opencode")).ok_or_else(cannot_isolate)?;
            return Ok(private.variable("XDG_DATA_HOME", data));
        }
        if program.major == Major::One {
            job.write("data/opencode/auth.json", json!({ &self.provider: self.value }).to_string())?;
            return Ok(private);
        }
        let entry = json!({
            "id": "cred_terret", "integrationID": self.provider, "label": "terret", "active": true,
            "value": self.value,
        });
        let import = private.clone().args(["auth", "import", program.isolating_flag()]);
        let output = job.run(import.stdin(json!([entry]).to_string())).await?;
        if output.success { Ok(private) } else { Err(cannot_isolate()) }
    }
}

/// The provider's active row in version 2's table. No other is read.
fn credential(launcher: Launcher, provider: &str) -> std::io::Result<Stored> {
    let path = layout::database(launcher.installation);
    if !path.exists() {
        return Ok(Stored::NotMigrated);
    }
    let store = Store::open(&path)?;
    if !store.has_table("session_v2")? {
        return Ok(Stored::NotMigrated);
    }
    let sql = "SELECT value FROM credential WHERE integration_id = ?
               ORDER BY active DESC, time_created DESC, id DESC LIMIT 1";
    let value = store.all(sql, &[provider], |row| serde_json::from_str::<Value>(&row.json(0)?).ok())?.pop();
    Ok(Stored::Migrated(value.filter(Value::is_object)))
}

fn needs_opencode(cause: &str) -> PrepareError {
    PrepareError::blocked(Obstacle::Login, cause, "send any prompt in OpenCode; the next sync then goes on")
}
