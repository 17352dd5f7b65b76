use terret_base::Result;
use terret_model::{Record, Status};
use terret_text::{Analyzer, Query, idf};

use crate::Memory;

const CANDIDATES: usize = 300;

/// Enough to lift a reviewed record above an unreviewed one that matches as well.
const APPROVED_BOOST: f64 = 1.1;

impl Memory {
    /// The records that may be recalled and that match, each with its score, best first.
    ///
    /// A record scores by how rare the query's terms that it holds are. Among equals the later leads,
    /// so that a change of mind stands above what it changed.
    pub fn find(&self, query: &Query, project: Option<&str>) -> Result<Vec<(Record, f64)>> {
        let mut records = self.hub.store().candidates(query, project, CANDIDATES)?;
        records.retain(|record| record.status.is_recalled());
        let mut analyzer = Analyzer::default();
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
        found.sort_by(|(a_score, a), (b_score, b)| {
            b_score.total_cmp(a_score).then(b.occurred_at.cmp(&a.occurred_at))
        });
        Ok(found.into_iter().map(|(score, record)| (record, score)).collect())
    }
}
