//! A pool of connections to either database, and the tables that only a server has.

use std::path::PathBuf;
use std::time::Duration;

use r2d2::{ManageConnection, NopErrorHandler, Pool, PooledConnection};
use terret_base::{Error, Result};
use terret_core::Host;
use terret_hub::sql::{Dialect, Row, Sql, Value};
use terret_hub::{FORMAT, Sqlite};

use crate::postgres::{Postgres, Settings};

/// How long a request waits for a connection before it is told to come back.
const PATIENCE: Duration = Duration::from_secs(3);

pub(crate) const TABLES: [&str; FORMAT] = ["
    -- secret signs the user's references and cursors.
    CREATE TABLE users (owner TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, secret TEXT NOT NULL) STRICT;

    CREATE TABLE keys (
        id TEXT PRIMARY KEY,
        hash TEXT NOT NULL UNIQUE,
        owner TEXT NOT NULL REFERENCES users,
        harness TEXT,
        is_read_only INTEGER NOT NULL,
        created_at TEXT NOT NULL,
        revoked_at TEXT
    ) STRICT;

    -- The requests of each key in its latest minute. It is written for every request, and a crash may lose it.
    CREATE /* UNLOGGED */ TABLE key_use (key TEXT PRIMARY KEY, minute INTEGER NOT NULL, requests INTEGER NOT NULL) STRICT;

    CREATE TABLE teams (name TEXT PRIMARY KEY) STRICT;
    CREATE TABLE members (
        team TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
        owner TEXT NOT NULL REFERENCES users,
        PRIMARY KEY (owner, team)
    ) STRICT;

    CREATE TABLE projects (owner TEXT NOT NULL, id TEXT NOT NULL, label TEXT NOT NULL, PRIMARY KEY (owner, id)) STRICT;

    -- kind is 'id', for what one of the user's machines calls the project, or 'origin'.
    CREATE TABLE project_aliases (
        owner TEXT NOT NULL,
        kind TEXT NOT NULL,
        alias TEXT NOT NULL,
        project TEXT NOT NULL,
        PRIMARY KEY (owner, kind, alias),
        FOREIGN KEY (owner, project) REFERENCES projects ON DELETE CASCADE
    ) STRICT;
    CREATE INDEX aliases_by_project ON project_aliases (owner, project);

    CREATE TABLE shares (
        owner TEXT NOT NULL,
        project TEXT NOT NULL,
        team TEXT NOT NULL,
        PRIMARY KEY (owner, project, team),
        FOREIGN KEY (owner, project) REFERENCES projects ON DELETE CASCADE,
        FOREIGN KEY (owner, team) REFERENCES members ON DELETE CASCADE
    ) STRICT;
    CREATE INDEX shares_by_team ON shares (team);

    -- body is one session's profile observations, as JSON. at is in seconds.
    CREATE TABLE observations (
        owner TEXT NOT NULL,
        session_ref TEXT NOT NULL,
        at INTEGER NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (owner, session_ref)
    ) STRICT;
"];

/// A hub's database. It must be dropped outside an async task, since PostgreSQL's connections block to close.
#[derive(Clone)]
pub struct Database {
    pool: Pool<Source>,
}

enum Source {
    Sqlite(PathBuf),
    Postgres(Box<Settings>),
}

enum Link {
    Sqlite(Sqlite),
    Postgres(Box<Postgres>),
}

impl ManageConnection for Source {
    type Connection = Link;
    type Error = Error;

    fn connect(&self) -> Result<Link> {
        match self {
            Self::Sqlite(path) => Sqlite::open(path, TABLES).map(Link::Sqlite),
            Self::Postgres(settings) => settings.connect().map(|own| Link::Postgres(own.into())),
        }
    }

    fn is_valid(&self, _: &mut Link) -> Result<()> {
        Ok(())
    }

    fn has_broken(&self, link: &mut Link) -> bool {
        matches!(link, Link::Postgres(own) if own.is_broken())
    }
}

impl Database {
    /// Opens or makes a SQLite file.
    pub fn sqlite(path: PathBuf, connections: u32) -> Result<Self> {
        Sqlite::open(&path, TABLES)?;
        Ok(Self::pooled(Source::Sqlite(path), connections))
    }

    /// Connects to PostgreSQL, and runs the migrations that it lacks. No error holds the address.
    pub fn postgres(url: &str, host: &Host, connections: u32) -> Result<Self> {
        let settings = Settings::parse(url, host)?;
        settings.connect()?.migrate()?;
        Ok(Self::pooled(Source::Postgres(settings.into()), connections))
    }

    fn pooled(source: Source, connections: u32) -> Self {
        let builder = Pool::builder().max_size(connections).min_idle(Some(0)).test_on_check_out(false);
        Self {
            pool: builder
                .connection_timeout(PATIENCE)
                .error_handler(Box::new(NopErrorHandler))
                .build_unchecked(source),
        }
    }

    /// A connection on which `first` has succeeded. Those that a restart of the database has cut are passed over.
    pub(crate) fn begin_with<T>(&self, first: impl Fn(&dyn Sql) -> Result<T>) -> Result<(Box<dyn Sql>, T)> {
        let mut tries = self.pool.max_size();
        loop {
            let link = Pooled(self.pool.get().map_err(|cause| Error::HubDatabase(cause.to_string()))?);
            match first(&link) {
                Err(_) if tries > 0 && matches!(&*link.0, Link::Postgres(own) if own.is_broken()) => {
                    tries -= 1
                }
                result => return result.map(|value| (Box::new(link) as Box<dyn Sql>, value)),
            }
        }
    }

    pub(crate) fn connection(&self) -> Result<Box<dyn Sql>> {
        self.begin_with(|_| Ok(())).map(|(sql, ())| sql)
    }

    /// How many connections are open, and how many of them are in use.
    pub(crate) fn load(&self) -> [u32; 2] {
        let state = self.pool.state();
        [state.connections, state.connections - state.idle_connections]
    }
}

struct Pooled(PooledConnection<Source>);

impl Pooled {
    fn sql(&self) -> &dyn Sql {
        match &*self.0 {
            Link::Sqlite(own) => own,
            Link::Postgres(own) => &**own,
        }
    }
}

impl Sql for Pooled {
    fn dialect(&self) -> Dialect {
        self.sql().dialect()
    }

    fn run(&self, sql: &str, values: &[Value]) -> Result<usize> {
        self.sql().run(sql, values)
    }

    fn each(&self, sql: &str, values: &[Value], read: &mut dyn FnMut(&dyn Row) -> Result<()>) -> Result<()> {
        self.sql().each(sql, values, read)
    }

    fn begin(&self) -> Result<()> {
        self.sql().begin()
    }

    fn end(&self, commits: bool) -> Result<()> {
        self.sql().end(commits)
    }

    /// Another user's long read only delays it, until the log is next written over.
    fn scrub(&self) -> Result<()> {
        self.sql()
            .scrub()
            .or_else(|error| if matches!(error, Error::StillRead) { Ok(()) } else { Err(error) })
    }
}
