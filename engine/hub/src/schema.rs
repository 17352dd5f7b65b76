//! The tables of records, which every hub and every replica has.

use crate::sql::Dialect;

/// The format version. Each one's statements never change once released.
pub const FORMAT: usize = 1;

const TABLES: [&str; FORMAT] = ["
    -- sequence numbers the owner's changes. A feed's reader starts afresh when generation changes.
    CREATE TABLE owners (owner TEXT PRIMARY KEY, sequence INTEGER NOT NULL, generation TEXT NOT NULL) STRICT;

    -- The envelope's columns outlast a purged delivery, so that erasing the session or project finds the other records.
    CREATE TABLE receipts (
        owner TEXT NOT NULL,
        id TEXT NOT NULL,
        sequence INTEGER NOT NULL,
        digest TEXT NOT NULL,
        accepted_at TEXT NOT NULL,
        harness TEXT,
        session_ref TEXT,
        project TEXT,
        turn_keys TEXT,
        delivery TEXT,
        PRIMARY KEY (owner, id),
        UNIQUE (owner, digest),
        UNIQUE (owner, sequence)
    ) STRICT;

    CREATE TABLE held_turns (
        owner TEXT NOT NULL,
        turn_key TEXT NOT NULL,
        receipt TEXT NOT NULL,
        turn INTEGER NOT NULL,
        turn_digest TEXT NOT NULL,
        PRIMARY KEY (owner, turn_key)
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX held_turns_by_receipt ON held_turns (owner, receipt);

    -- body is the record's current version, as JSON. number is its row in record_terms.
    CREATE TABLE records (
        number INTEGER PRIMARY KEY,
        owner TEXT NOT NULL,
        id TEXT NOT NULL UNIQUE,
        sequence INTEGER NOT NULL,
        project TEXT,
        kind TEXT NOT NULL,
        is_approved INTEGER NOT NULL,
        is_pinned INTEGER NOT NULL,
        supersedes TEXT,
        receipt TEXT,
        item_ref TEXT,
        is_users INTEGER NOT NULL,
        wording TEXT NOT NULL,
        body TEXT NOT NULL,
        UNIQUE (owner, sequence)
    ) STRICT;
    CREATE INDEX records_by_kind ON records (owner, project, kind, is_approved, number);
    CREATE INDEX pinned_records ON records (owner, project) WHERE is_pinned = 1;
    CREATE INDEX records_by_wording ON records (owner, wording);
    CREATE INDEX records_by_receipt ON records (owner, receipt);
    CREATE INDEX records_by_predecessor ON records (owner, supersedes) WHERE supersedes IS NOT NULL;

    CREATE TABLE earlier_versions (
        record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
        sequence INTEGER NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (record, sequence)
    ) STRICT;

    -- What is left of an erased record, so that its going is a change like any other.
    CREATE TABLE erased_records (id TEXT PRIMARY KEY, owner TEXT NOT NULL, sequence INTEGER NOT NULL, UNIQUE (owner, sequence)) STRICT;
    CREATE TABLE purged_turns (owner TEXT NOT NULL, turn_key TEXT NOT NULL, PRIMARY KEY (owner, turn_key)) STRICT, WITHOUT ROWID;

    -- Each record that has ever been approved in a project, with its last change while it was: the feed of a share.
    CREATE TABLE published (
        owner TEXT NOT NULL,
        project TEXT NOT NULL,
        id TEXT NOT NULL,
        sequence INTEGER NOT NULL,
        PRIMARY KEY (owner, project, id),
        UNIQUE (owner, project, sequence)
    ) STRICT, WITHOUT ROWID;

    -- key is a hash of a request's id and of what it was aimed at.
    CREATE TABLE requests (owner TEXT NOT NULL, key TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (owner, key)) STRICT, WITHOUT ROWID;

    -- Counting rows would be most of a search in a large base. project is '' for records that have none.
    CREATE TABLE record_counts (owner TEXT NOT NULL, project TEXT NOT NULL, records INTEGER NOT NULL, PRIMARY KEY (owner, project)) STRICT, WITHOUT ROWID;
"];

const SQLITE_INDEX: [&str; FORMAT] = [
    "CREATE VIRTUAL TABLE record_terms USING fts5 (terms, content = '', contentless_delete = 1, tokenize = 'ascii');",
];

/// Every look-up reads the whole pending list, so it is kept short.
const POSTGRES_INDEX: [&str; FORMAT] = ["
    CREATE TABLE record_terms (rowid BIGINT PRIMARY KEY, terms tsvector NOT NULL);
    CREATE INDEX record_terms_index ON record_terms USING gin (terms) WITH (gin_pending_list_limit = 128);
"];

/// The statements of each format version, with the caller's `own` tables, which are written as for SQLite.
pub fn migrations(dialect: Dialect, own: [&str; FORMAT]) -> [String; FORMAT] {
    std::array::from_fn(|version| match dialect {
        Dialect::Sqlite => [TABLES[version], own[version], SQLITE_INDEX[version]].concat(),
        Dialect::Postgres => {
            for_postgres(&[TABLES[version], own[version]].concat()) + POSTGRES_INDEX[version]
        }
    })
}

fn for_postgres(tables: &str) -> String {
    [
        ("number INTEGER PRIMARY KEY", "number BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"),
        ("/* UNLOGGED */", "UNLOGGED"),
        (" STRICT, WITHOUT ROWID;", ";"),
        (" STRICT;", ";"),
        (" INTEGER", " BIGINT"),
        // The order of bytes, as in SQLite.
        (" TEXT", " TEXT COLLATE \"C\""),
    ]
    .iter()
    .fold(tables.to_owned(), |tables, (from, to)| tables.replace(from, to))
}
