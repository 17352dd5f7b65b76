use terret_base::Result;
use terret_model::{Record, Status};
use terret_text::{Analyzer, Query, idf};

use crate::Memory;

const CANDIDATES: usize = 300;
const ALIASES: usize = 100;

/// Enough to lift a reviewed record above an unreviewed one that matches as well.
const APPROVED_BOOST: f64 = 1.1;

impl Memory {
    /// The records that may be recalled and that match, each with its score, best first.
    ///
    /// A record scores by how rare the query's terms that it holds are. Among equals the later leads,
    /// so that a change of mind stands above what it changed.
    pub fn find(&self, query: &Query, project: Option<&str>) -> Result<Vec<(Record, f64)>> {
        let mut records = self.hub.store().candidates(query, project, CANDIDATES)?;
        let mut analyzer = Analyzer::default();
        if let Some(aliases) = self.aliases_named_by(query, &mut analyzer) {
            let mut named = self.hub.store().candidates(&aliases, project, CANDIDATES)?;
            named.retain(|record| records.iter().all(|known| known.id != record.id));
            records.extend(named);
        }
        records.retain(|record| record.status.is_recalled());
        let records = self.restored(records);
        let terms: Vec<String> =
            records.iter().map(|record| analyzer.terms(&record.searchable_text())).collect();

        let (total, mut scores) = (self.count()?, vec![0.0; records.len()]);
        for wanted in query.terms() {
            let holders: Vec<usize> =
                (0..terms.len()).filter(|&at| terms[at].split(' ').any(|term| term == wanted.text)).collect();
            holders.iter().for_each(|&at| scores[at] += wanted.weight * idf(holders.len(), total));
        }
        let boost = |record: &Record| if record.status == Status::Approved { APPROVED_BOOST } else { 1.0 };
        let mut found: Vec<_> =
            records.into_iter().zip(scores).map(|(record, score)| (score * boost(&record), record)).collect();
        found.retain(|(score, _)| *score > 0.0);
        found.sort_by(|(a_score, a), (b_score, b)| {
            b_score.total_cmp(a_score).then(b.occurred_at.cmp(&a.occurred_at))
        });
        Ok(found.into_iter().map(|(score, record)| (record, score)).collect())
    }

    /// The hub knows only aliases, so a name in a query is looked up by the random part of its own.
    fn aliases_named_by(&self, query: &Query, analyzer: &mut Analyzer) -> Option<Query> {
        let is_asked = |term: &str| query.terms().iter().any(|wanted| wanted.text == term);
        let named = self.names.iter().filter(|(_, name)| analyzer.terms(name).split(' ').any(is_asked));
        let parts: Vec<&str> =
            named.filter_map(|(alias, _)| alias.rsplit('-').next()).take(ALIASES).collect();
        Query::parse_verbatim(&parts.join(" ")).ok().filter(|_| !parts.is_empty())
    }
}
