//! Plain FTS5 BM25: a row for each session, Porter stems, any term, stop words removed.

use anyhow::Result;
use rusqlite::Connection;

const STOP_WORDS: &str = "a about after all also am an and any are as at be been before being both but by can \
    could did do does doing during for from had has have having he her hers him his how i if in into is it its \
    me my of on or our s she should so some t than that the their them then there these they this those to us \
    was we were what when where which while who whom whose why will with would you your";

pub(crate) struct Baseline(Connection);

impl Baseline {
    pub(crate) fn new<'a>(sessions: impl IntoIterator<Item = (&'a str, String)>) -> Result<Self> {
        let database = Connection::open_in_memory()?;
        database.execute(
            "CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, text, tokenize='porter unicode61')",
            [],
        )?;
        for session in sessions {
            database.execute("INSERT INTO t VALUES (?, ?)", session)?;
        }
        Ok(Self(database))
    }

    /// The ids of the best sessions.
    pub(crate) fn search(&self, question: &str, limit: usize) -> Result<Vec<String>> {
        let terms: Vec<_> = terms(question).iter().map(|term| format!("\"{term}\"")).collect();
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let mut query = self.0.prepare_cached("SELECT id FROM t WHERE t MATCH ? ORDER BY bm25(t) LIMIT ?")?;
        Ok(query.query_map((terms.join(" OR "), limit), |row| row.get(0))?.collect::<Result<_, _>>()?)
    }
}

/// The distinct words that are not stop words, or all of them if none would remain.
fn terms(question: &str) -> Vec<String> {
    let words = question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut words: Vec<_> = words.map(str::to_lowercase).collect();
    words.sort();
    words.dedup();
    let (stop, rest): (Vec<_>, Vec<_>) =
        words.into_iter().partition(|word| STOP_WORDS.split(' ').any(|stop| stop == word));
    if rest.is_empty() { stop } else { rest }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_stemmed_term_matches_and_stop_words_do_not() {
        let sessions = [("a", "the cache"), ("b", "retries in auth.rs"), ("c", "the the the")];
        let baseline = Baseline::new(sessions.map(|(id, text)| (id, text.to_owned()))).unwrap();
        assert_eq!(baseline.search("the retry in auth.rs, or caching?", 20).unwrap(), ["b", "a"]);
        assert_eq!(baseline.search("the", 1).unwrap(), ["c"]);
        assert!(baseline.search("?", 20).unwrap().is_empty());
    }
}
