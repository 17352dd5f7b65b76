//! The narrow way to a database. Statements are written once, in what SQLite and PostgreSQL both take.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use terret_base::Result;

/// Which database it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Dialect {
    Sqlite,
    Postgres,
}

/// A statement's parameter.
#[derive(Debug, Clone)]
pub enum Value<'a> {
    /// A number, or a truth as 0 or 1.
    Int(i64),
    /// A text, or null.
    Text(Option<Cow<'a, str>>),
}

/// The parameters `?1`, `?2` and so on. A list is JSON, for `json_each`.
#[macro_export]
macro_rules! values {
    ($($value:expr),* $(,)?) => { &[$($crate::sql::Value::from($value)),*] };
}

macro_rules! value_from {
    ($($type:ty => |$own:ident| $value:expr;)*) => {
        $(impl<'a> From<$type> for Value<'a> {
            fn from($own: $type) -> Self {
                $value
            }
        })*
    };
}

value_from! {
    i64 => |number| Self::Int(number);
    usize => |number| Self::Int(number.try_into().unwrap_or(i64::MAX));
    bool => |truth| Self::Int(truth.into());
    &'a str => |text| Self::Text(Some(text.into()));
    &'a String => |text| Self::Text(Some(text.into()));
    String => |text| Self::Text(Some(text.into()));
    Option<&'a str> => |text| Self::Text(text.map(Into::into));
    &'a Option<String> => |text| Self::Text(text.as_ref().map(Into::into));
    &'a [String] => |list| serde_json::Value::from(list).to_string().into();
}

/// One row of an answer.
pub trait Row {
    /// A number or a truth. Null is 0.
    fn int(&self, column: usize) -> i64;

    /// A text, unless it is null.
    fn optional(&self, column: usize) -> Option<&str>;
}

impl dyn Row + '_ {
    /// A text. Null is empty.
    pub fn text(&self, column: usize) -> String {
        self.optional(column).unwrap_or_default().to_owned()
    }

    /// A text that holds JSON.
    pub fn json<T: DeserializeOwned>(&self, column: usize) -> Result<T> {
        Ok(serde_json::from_str(self.optional(column).unwrap_or("null"))?)
    }
}

/// One connection. It holds no rules.
pub trait Sql: Send {
    /// Which database it is.
    fn dialect(&self) -> Dialect;

    /// Runs a statement, and returns how many rows it changed.
    fn run(&self, sql: &str, values: &[Value]) -> Result<usize>;

    /// Gives each row of a query to `read`, which must not use this connection.
    fn each(&self, sql: &str, values: &[Value], read: &mut dyn FnMut(&dyn Row) -> Result<()>) -> Result<()>;

    /// Begins a transaction, whose commit survives a power cut.
    fn begin(&self) -> Result<()>;

    /// Commits it, or rolls it back.
    fn end(&self, commits: bool) -> Result<()>;

    /// Removes what was erased from indexes, logs and free space, as far as this database can.
    fn scrub(&self) -> Result<()>;
}

impl dyn Sql + '_ {
    /// Every row of a query.
    pub fn all<T>(
        &self,
        sql: &str,
        values: &[Value],
        mut read: impl FnMut(&dyn Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each(sql, values, &mut |row| read(row).map(|item| rows.push(item))).map(|()| rows)
    }

    /// The only row of a query.
    pub fn one<T>(
        &self,
        sql: &str,
        values: &[Value],
        read: impl FnMut(&dyn Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, values, read)?.pop())
    }

    /// The first column of every row.
    pub fn texts(&self, sql: &str, values: &[Value]) -> Result<Vec<String>> {
        self.all(sql, values, |row| Ok(row.text(0)))
    }

    /// The one number that a query gives, or 0.
    pub fn int(&self, sql: &str, values: &[Value]) -> Result<i64> {
        Ok(self.one(sql, values, |row| Ok(row.int(0)))?.unwrap_or(0))
    }

    /// Runs `work` in a transaction, which commits only if it succeeds.
    pub fn atomically<T, E: From<terret_base::Error>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.in_transaction(true, work)
    }

    pub(crate) fn in_transaction<T, E: From<terret_base::Error>>(
        &self,
        commits: bool,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        /// A panic must not hand a pool a connection that still holds its locks.
        struct Open<'a, 'b>(Option<&'a (dyn Sql + 'b)>);
        impl Drop for Open<'_, '_> {
            fn drop(&mut self) {
                let _ = self.0.map(|sql| sql.end(false));
            }
        }
        self.begin()?;
        let mut open = Open(Some(self));
        let result = work()?;
        self.end(commits)?;
        open.0 = None;
        Ok(result)
    }
}
