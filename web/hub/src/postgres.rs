//! [`Sql`] on PostgreSQL.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::error::Error as _;
use std::sync::LazyLock;
use std::time::Duration;

use postgres::config::{Host as Server, SslMode};
use postgres::fallible_iterator::FallibleIterator as _;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, Statement};
use regex::Regex;
use terret_base::{Error, Result};
use terret_core::Host;
use terret_hub::sql::{Dialect, Row, Sql, Value};
use terret_hub::values;
use tokio_postgres_rustls::MakeRustlsConnect;

const CONNECT_DEADLINE: Duration = Duration::from_secs(5);

/// Every statement goes by an index, and keeps its plan. A replica that hangs inside a transaction must not hold its
/// user's lock for good.
const SESSION: &str = "SET enable_seqscan = off; SET jit = off; SET plan_cache_mode = force_generic_plan;
    SET idle_in_transaction_session_timeout = '60s'; SET default_transaction_isolation = 'read committed';
    SET client_min_messages = warning";

/// On a small table any index that starts with the owner looks as good as the right one, and such a plan later reads all
/// their rows. So a connection plans anew after the first of these numbers of statements, then at each doubling, and
/// in the end after each of the second.
const PLAN_LIFE: [u64; 2] = [256, 8192];

/// "terret" in ASCII.
const MIGRATION_LOCK: i64 = 0x7465_7272_6574;

pub(crate) struct Settings {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Settings {
    pub(crate) fn parse(url: &str, host: &Host) -> Result<Self> {
        // `require` checks the certificate here.
        let config = url.trim().replace("sslmode=verify-full", "sslmode=require").parse::<Config>();
        let mut config = config
            .map_err(|_| Error::HubDatabase("its address must look like postgres://USER@HOST/NAME".into()))?;
        if let Some(password) = host.variable("PGPASSWORD").filter(|_| config.get_password().is_none()) {
            config.password(password.as_encoded_bytes());
        }
        let is_far = |server: &Server| matches!(server, Server::Tcp(name) if !terret_http::is_loopback(name));
        if config.get_ssl_mode() == SslMode::Prefer {
            config.ssl_mode(if config.get_hosts().iter().any(is_far) {
                SslMode::Require
            } else {
                SslMode::Disable
            });
        }
        config.application_name("terret").connect_timeout(CONNECT_DEADLINE);
        let mut roots = rustls::RootCertStore::empty();
        if config.get_ssl_mode() != SslMode::Disable {
            roots.add_parsable_certificates(
                terret_http::roots(host).map_err(|why| Error::HubDatabase(why.cause))?,
            );
        }
        let tls = rustls::ClientConfig::builder_with_provider(terret_http::crypto())
            .with_safe_default_protocol_versions()
            .map_err(|cause| Error::HubDatabase(cause.to_string()))?;
        Ok(Self {
            config,
            tls: MakeRustlsConnect::new(tls.with_root_certificates(roots).with_no_client_auth()),
        })
    }

    pub(crate) fn connect(&self) -> Result<Postgres> {
        let mut client = self.config.connect(self.tls.clone()).map_err(|error| describe(&error))?;
        client.batch_execute(SESSION).map_err(|error| describe(&error))?;
        Ok(Postgres {
            client: client.into(),
            statements: RefCell::default(),
            executed: 0.into(),
            is_broken: false.into(),
        })
    }
}

/// Without the server's detail, which can quote a row.
fn describe(error: &postgres::Error) -> Error {
    Error::HubDatabase(match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => format!("{} ({})", refusal.message(), refusal.code().code()),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    })
}

/// A statement in PostgreSQL's spelling. As an array, a list is an index's condition whatever the planner expects of its length.
fn translate(sql: &str) -> String {
    static RULES: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
        [
            (r"IN \((SELECT [^?]{1,30} FROM json_each\(\?\d+\))\)", "= ANY (ARRAY($1))"),
            (r"json_each\((\?\d+)\)", "json_array_elements_text(CAST($1 AS json))"),
            (r"\?(\d)", "$$$1"),
        ]
        .map(|(pattern, replacement)| (Regex::new(pattern).expect("a valid pattern"), replacement))
    });
    RULES
        .iter()
        .fold(sql.to_owned(), |sql, (pattern, replacement)| pattern.replace_all(&sql, *replacement).into())
}

pub(crate) struct Postgres {
    client: RefCell<Client>,
    statements: RefCell<HashMap<String, Statement>>,
    executed: Cell<u64>,
    is_broken: Cell<bool>,
}

impl Postgres {
    pub(crate) fn is_broken(&self) -> bool {
        self.is_broken.get() || self.client.borrow().is_closed()
    }

    /// Replicas that start together take turns. A database from a newer terret is refused untouched.
    pub(crate) fn migrate(&self) -> Result<()> {
        let (sql, migrations) =
            (self as &dyn Sql, terret_hub::migrations(Dialect::Postgres, crate::database::TABLES));
        sql.atomically(|| {
            sql.run("SELECT pg_advisory_xact_lock(?1)", values![MIGRATION_LOCK])?;
            if sql.texts("SHOW server_encoding", &[])? != ["UTF8"] {
                return Err(Error::HubDatabase("its encoding must be UTF8".into()));
            }
            self.batch("CREATE TABLE IF NOT EXISTS terret_format (version BIGINT PRIMARY KEY)")?;
            let (found, known) =
                (sql.int("SELECT max(version) FROM terret_format", &[])? as usize, migrations.len());
            if found > known {
                return Err(Error::Newer { path: "the PostgreSQL database".into(), found, known });
            }
            (1_usize..).zip(&migrations).skip(found).try_for_each(|(version, migration)| {
                self.batch(migration)?;
                sql.run("INSERT INTO terret_format VALUES (?1)", values![version]).map(drop)
            })
        })
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.checked(self.client.borrow_mut().batch_execute(sql))
    }

    fn checked<T>(&self, result: Result<T, postgres::Error>) -> Result<T> {
        // Classes 08 and 57 are those of a connection that is ending.
        let is_fatal = |error: &postgres::Error| {
            error.code().is_none_or(|state| ["08", "57"].contains(&&state.code()[..2]))
        };
        result
            .inspect_err(|error| self.is_broken.update(|was| was || is_fatal(error)))
            .map_err(|error| describe(&error))
    }

    fn prepared(&self, sql: &str, values: &[Value]) -> Result<Statement> {
        self.executed.update(|count| count + 1);
        let (count, [shortest, longest]) = (self.executed.get(), PLAN_LIFE);
        if count >= shortest && (count.is_power_of_two() || count.is_multiple_of(longest)) {
            self.batch("DISCARD PLANS")?;
        }
        if let Some(statement) = self.statements.borrow().get(sql) {
            return Ok(statement.clone());
        }
        let types: Vec<Type> = values
            .iter()
            .map(|value| if matches!(value, Value::Int(_)) { Type::INT8 } else { Type::TEXT })
            .collect();
        let statement = self.checked(self.client.borrow_mut().prepare_typed(&translate(sql), &types))?;
        self.statements.borrow_mut().insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }
}

fn parameters<'a>(values: &'a [Value]) -> impl ExactSizeIterator<Item = &'a dyn ToSql> {
    values.iter().map(|value| match value {
        Value::Int(number) => number as &dyn ToSql,
        Value::Text(text) => text,
    })
}

struct Columns(postgres::Row);

impl Row for Columns {
    fn int(&self, column: usize) -> i64 {
        match *self.0.columns()[column].type_() {
            Type::BOOL => self.0.try_get::<_, bool>(column).map(i64::from),
            Type::INT4 => self.0.try_get::<_, i32>(column).map(i64::from),
            _ => self.0.try_get(column),
        }
        .unwrap_or(0)
    }

    fn optional(&self, column: usize) -> Option<&str> {
        self.0.try_get(column).ok().flatten()
    }
}

impl Sql for Postgres {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn run(&self, sql: &str, values: &[Value]) -> Result<usize> {
        let (statement, mut client) = (self.prepared(sql, values)?, self.client.borrow_mut());
        let mut rows = self.checked(client.query_raw(&statement, parameters(values)))?;
        while self.checked(rows.next())?.is_some() {}
        Ok(rows.rows_affected().unwrap_or(0) as usize)
    }

    fn each(&self, sql: &str, values: &[Value], read: &mut dyn FnMut(&dyn Row) -> Result<()>) -> Result<()> {
        let (statement, mut client) = (self.prepared(sql, values)?, self.client.borrow_mut());
        let mut rows = self.checked(client.query_raw(&statement, parameters(values)))?;
        while let Some(row) = self.checked(rows.next())? {
            read(&Columns(row))?;
        }
        Ok(())
    }

    fn begin(&self) -> Result<()> {
        self.batch("BEGIN")
    }

    fn end(&self, commits: bool) -> Result<()> {
        self.batch(if commits { "COMMIT" } else { "ROLLBACK" }).inspect_err(|_| self.is_broken.set(true))
    }

    /// That is autovacuum's work, and the operator's.
    fn scrub(&self) -> Result<()> {
        Ok(())
    }
}
