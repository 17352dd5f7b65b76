use rusqlite::Connection;
use terret_base::Result;
use terret_base::database::Query as _;

/// Times are microseconds since the Unix epoch.
pub(crate) const MIGRATIONS: &[&str] = &["
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

    CREATE TABLE projects (id TEXT PRIMARY KEY, label TEXT NOT NULL, folder TEXT NOT NULL) STRICT;

    -- kind is 'folder' (a physical path), 'origin' (the hash of a git origin) or 'inode' (which a move keeps).
    CREATE TABLE project_aliases (
        kind TEXT NOT NULL,
        alias TEXT NOT NULL,
        project TEXT NOT NULL REFERENCES projects,
        PRIMARY KEY (kind, alias)
    ) STRICT;

    -- The four counts and last_at sum up the turns that stand; opening is the first line of the first.
    -- found_modified is the time that its transcript had when it was first read.
    CREATE TABLE sessions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        ref TEXT NOT NULL UNIQUE,
        harness TEXT NOT NULL,
        native_id TEXT NOT NULL,
        project TEXT REFERENCES projects,
        cwd TEXT,
        branch TEXT,
        title TEXT,
        opening TEXT,
        parent_ref TEXT,
        headless INTEGER NOT NULL DEFAULT 0,
        started_at INTEGER,
        last_at INTEGER,
        found_modified INTEGER NOT NULL,
        turns INTEGER NOT NULL DEFAULT 0,
        last_turn INTEGER NOT NULL DEFAULT 0,
        words INTEGER NOT NULL DEFAULT 0,
        passages INTEGER NOT NULL DEFAULT 0
    ) STRICT;
    CREATE INDEX session_sizes ON sessions (turns, words, passages);
    CREATE INDEX sessions_by_project ON sessions (project);
    CREATE INDEX sessions_by_parent ON sessions (parent_ref) WHERE parent_ref IS NOT NULL;

    -- id is a hash, so that a transcript that is left out leaves no name here.
    CREATE TABLE transcripts (
        id TEXT PRIMARY KEY,
        session INTEGER REFERENCES sessions ON DELETE CASCADE,
        stamp TEXT NOT NULL,
        parser_version INTEGER NOT NULL,
        cursor TEXT,
        problem TEXT
    ) STRICT;

    -- The fact 'all read' sums up the table above, and spares a search from reading it.
    CREATE TRIGGER transcript_added AFTER INSERT ON transcripts BEGIN DELETE FROM facts WHERE name = 'all read'; END;
    CREATE TRIGGER transcript_changed AFTER UPDATE ON transcripts BEGIN DELETE FROM facts WHERE name = 'all read'; END;
    CREATE TRIGGER transcript_removed AFTER DELETE ON transcripts BEGIN DELETE FROM facts WHERE name = 'all read'; END;

    -- The sessions that are left out, so that their forks are too. rule hashes the entry that covers them.
    CREATE TABLE excluded_sessions (ref TEXT PRIMARY KEY, rule TEXT NOT NULL) STRICT, WITHOUT ROWID;

    -- The refs of the sessions that were forgotten, and the keys and digests of their turns. All are hashes.
    CREATE TABLE forgotten (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

    -- key hashes the adapter's key, text_digest what was said, and version all that is stored. digest is the
    -- text_digest from when the turn last changed: new masking rules leave it alone. first_passage
    -- places the turn in the index, and first_word in its session.
    CREATE TABLE turns (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
        number INTEGER NOT NULL,
        transcript TEXT NOT NULL,
        maybe_copy INTEGER NOT NULL,
        rewound INTEGER NOT NULL,
        complete INTEGER NOT NULL,
        at INTEGER,
        reported_at INTEGER,
        digest TEXT NOT NULL,
        text_digest TEXT NOT NULL,
        asked_bytes INTEGER NOT NULL,
        report_bytes INTEGER NOT NULL,
        answers INTEGER NOT NULL,
        version TEXT NOT NULL,
        model TEXT,
        input_tokens INTEGER NOT NULL,
        cached_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        first_passage INTEGER,
        first_word INTEGER NOT NULL DEFAULT 0,
        words INTEGER NOT NULL DEFAULT 0,
        passages INTEGER NOT NULL DEFAULT 0,
        UNIQUE (session, number)
    ) STRICT;
    CREATE INDEX turns_by_word ON turns (session, first_word + words);

    -- All of it is masked. details is JSON: answers, model, branch, files, commands, usage.
    CREATE TABLE turn_texts (
        turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
        user TEXT NOT NULL,
        assistant TEXT NOT NULL,
        details TEXT NOT NULL
    ) STRICT;

    -- The turns that hooks told of. key is the turn's, name the harness's id for it, and reply is kept only
    -- while state is 'open'. A turn that is 'ended' well still lacks its reply; then it is 'closed'.
    CREATE TABLE told_turns (
        id INTEGER PRIMARY KEY,
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
        key TEXT NOT NULL UNIQUE,
        stem TEXT NOT NULL,
        name TEXT,
        at INTEGER NOT NULL,
        state TEXT NOT NULL,
        reply TEXT
    ) STRICT;
    CREATE INDEX told_turns_by_session ON told_turns (session);

    -- The search index, which the index module describes. It can be made anew from the tables above.
    CREATE TABLE index_pages (first INTEGER PRIMARY KEY, end INTEGER NOT NULL, body BLOB NOT NULL) STRICT;
    CREATE TABLE index_segments (id INTEGER PRIMARY KEY, bytes INTEGER NOT NULL, first_passage INTEGER NOT NULL) STRICT;
    CREATE TABLE index_blocks (
        segment INTEGER NOT NULL,
        first_term BLOB NOT NULL,
        last_term BLOB NOT NULL,
        body BLOB NOT NULL,
        UNIQUE (segment, first_term)
    ) STRICT;
"];

pub(crate) fn to_time(microseconds: Option<i64>) -> Option<jiff::Timestamp> {
    jiff::Timestamp::from_microsecond(microseconds?).ok()
}

pub(crate) fn from_time(time: Option<jiff::Timestamp>) -> Option<i64> {
    time.map(jiff::Timestamp::as_microsecond)
}

pub(crate) fn fact(connection: &Connection, name: &str) -> Result<Option<String>> {
    connection.first("SELECT value FROM facts WHERE name = ?", [name], |row| row.get(0))
}

/// Writes only if the value changes, so that a refresh with nothing to do writes nothing.
pub(crate) fn set_fact(connection: &Connection, name: &str, value: Option<&str>) -> Result<()> {
    match value {
        _ if fact(connection, name)?.as_deref() == value => Ok(()),
        Some(value) => connection.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", [name, value]).map(drop),
        None => connection.run("DELETE FROM facts WHERE name = ?", [name]).map(drop),
    }
}
