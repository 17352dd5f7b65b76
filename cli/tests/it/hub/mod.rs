//! The hub. The tests with `postgres` in their names need a real one, and `cargo xtask live` runs them.

mod behaviour;
mod chaos;
mod connecting;
mod frozen;
mod isolation;
mod operating;
mod remote;
mod replica;
mod routes;
mod teams;

use serde_json::Value;
use terret_fixtures::{ClaudeSession, Postgres, Relay, ServedHub, StandIn, TestHome};

pub(crate) use self::operating::{begin, status};
use crate::{each, grant, home, records, sync, text};

/// One suite for each kind of hub.
macro_rules! suite {
    (embedded: $($test:ident),* $(,)?) => {
        mod embedded {
            $(#[test] fn $test() { super::$test(&crate::hub::Site::embedded()) })*
        }
        crate::hub::suite!($($test),*);
    };
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(#[test] fn $test() { super::$test(&crate::hub::Site::sqlite()) })*
        }
        mod postgres {
            $(#[test] #[ignore = "needs PostgreSQL"] fn $test() { super::$test(&crate::hub::Site::postgres()) })*
        }
    };
}
use suite;

pub(crate) fn served(database: Option<&str>, flags: &[&str]) -> ServedHub {
    ServedHub::start(env!("CARGO_BIN_EXE_terret"), database, flags)
}

/// Where records live.
struct Site {
    served: Option<(ServedHub, Relay)>,
    postgres: Option<Postgres>,
}

impl Site {
    fn embedded() -> Self {
        Self { served: None, postgres: None }
    }

    fn sqlite() -> Self {
        Self::on(None)
    }

    fn postgres() -> Self {
        Self::on(Some(Postgres::start()))
    }

    fn on(postgres: Option<Postgres>) -> Self {
        let hub = served(postgres.as_ref().map(Postgres::url).as_deref(), &[]);
        let relay = Relay::to(&[&hub.url]);
        Self { served: Some((hub, relay)), postgres }
    }

    fn hub(&self) -> &ServedHub {
        &self.served.as_ref().unwrap().0
    }

    fn relay(&self) -> &Relay {
        &self.served.as_ref().unwrap().1
    }

    /// A home of this user, in its clone of the shop.
    fn machine(&self, user: &str) -> TestHome {
        let home = shop();
        self.served.iter().for_each(|_| self.connect(&home, &self.hub().key(user, &[])));
        home
    }

    fn connect(&self, home: &TestHome, key: &str) {
        home.terret_with_input(&["hub", "connect", &self.relay().url], key).success();
    }

    fn while_away<T>(&self, work: impl FnOnce() -> T) -> T {
        self.relay().point_at(&[]);
        let result = work();
        self.relay().point_at(&[&self.hub().url]);
        result
    }

    /// Whether a text is anywhere in what the hub stores. PostgreSQL's dead rows are autovacuum's.
    fn stores(&self, text: &str) -> bool {
        match (&self.postgres, &self.served) {
            (Some(postgres), _) => postgres.run("pg_dump", &[]).contains(text),
            (None, Some((hub, _))) => !hub.home.files_holding("", text).is_empty(),
            (None, None) => false,
        }
    }
}

fn shop() -> TestHome {
    let mut home = home();
    home.repository("shop");
    home.git("shop", &["remote", "add", "origin", "https://git.example/acme/shop.git"]);
    home.enter("shop");
    StandIn::install(&home);
    home
}

/// Captures a session whose record says this.
fn capture(home: &TestHome, session: u32, statement: &str) {
    StandIn::of(home).answer_always(&StandIn::answer(statement).to_string());
    ClaudeSession::new(home, session, "shop").turn(&format!("Settle question {session}"), "Done");
    grant(home, &[]);
    assert!(sync(home).starts_with("exit 0, accepted 1"));
}

fn add(home: &TestHome, statement: &str) -> String {
    text(&home.json(&["memory", "add", statement, "--kind", "decision"])["id"]).to_owned()
}

fn statements(home: &TestHome) -> Vec<String> {
    let mut all = Vec::from_iter(records(home).iter().map(|record| text(&record["statement"]).to_owned()));
    all.sort();
    all
}

/// The same, after a sync.
fn synced(home: &TestHome) -> Vec<String> {
    home.terret(&["sync"]).success();
    statements(home)
}

/// The statements in an answer of `get_work_context`, in its order.
fn given(context: &Value) -> Vec<&str> {
    each(&context["records"], "statement").into_iter().map(text).collect()
}
