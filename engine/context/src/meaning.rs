//! How near a project's records are to a question in meaning, by the model that the user chose.

use std::collections::HashMap;
use std::path::Path;

use terret_base::Result;
use terret_meaning::{Encoder, likeness};
use terret_memory::Match;
use terret_model::{Kind, Record};

use crate::Recall;
use crate::store::Store;

/// The latest of each kind are compared, so that no kind crowds out another.
const PER_KIND: usize = 500;

/// More would keep an agent waiting. The next questions go on with the rest.
const ENCODED_PER_QUESTION: usize = 150;

/// A score is a record's likeness, and this much of the share of the words that it covers.
const WORDS_WEIGHT: f64 = 0.3;

/// Unrelated sentences of one project are about this alike.
const UNRELATED: f64 = 0.1;

/// So many of the best matches by words are compared however old they are, and so many more are found by meaning alone.
pub(crate) const COMPARED_MATCHES: usize = 30;

/// Records with their likeness to one question, by id.
pub(crate) type Nearness = HashMap<String, (Record, f64)>;

impl Recall<'_> {
    /// Of these records and the project's latest. `None` if the model cannot be used.
    pub(crate) fn nearness(
        &self,
        (model, store): (&Path, &Store),
        question: &str,
        matches: Vec<Record>,
    ) -> Result<Option<Nearness>> {
        let Ok((asked, encoder)) =
            Encoder::open(model).and_then(|encoder| Ok((encoder.encode(question)?, encoder)))
        else {
            return Ok(None);
        };
        let mut records = matches;
        if let Some(project) = &self.project.id {
            for kind in Kind::ALL {
                records.extend(self.memory.latest(project, *kind, PER_KIND)?);
            }
        }
        let (fingerprint, mut new, mut near) = (encoder.fingerprint(), Vec::new(), Nearness::new());
        for record in records {
            if near.contains_key(&record.id) {
                continue;
            }
            let text = record.title.iter().chain([&record.statement]).cloned().collect::<Vec<_>>().join(". ");
            let key = terret_core::digest([&fingerprint[..], text.as_bytes()]);
            let vector = match store.vector(&record.id, &key)? {
                Some(vector) => vector,
                None if new.len() == ENCODED_PER_QUESTION => continue,
                None => {
                    let Ok(vector) = encoder.encode(&text) else { return Ok(None) };
                    new.push((record.id.clone(), key, vector.clone()));
                    vector
                }
            };
            near.insert(record.id.clone(), (record, likeness(&asked, &vector)));
        }
        // A full disk must not cost the agent its answer.
        let _ = store.keep_vectors(&new);
        Ok(Some(near))
    }
}

/// Scores the matches by words anew, and adds the wanted records that are near in meaning alone.
pub(crate) fn with_meaning(
    mut matches: Vec<Match>,
    mut near: Nearness,
    is_wanted: impl Fn(&Record) -> bool,
) -> Vec<Match> {
    let rescore = |found: &mut Match, likeness: f64| {
        let score = likeness + WORDS_WEIGHT * found.score;
        (found.score, found.weight) = (score.clamp(0.0, 1.0), (score - UNRELATED).max(0.0).powi(2));
    };
    for found in &mut matches {
        let likeness = near.remove(&found.record.id).map_or(found.score / 2.0, |(_, likeness)| likeness);
        rescore(found, likeness);
    }
    let mut rest: Vec<_> = near.into_values().filter(|(_, likeness)| *likeness > UNRELATED).collect();
    rest.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.id.cmp(&b.0.id)));
    for (record, likeness) in rest.into_iter().filter(|(record, _)| is_wanted(record)).take(COMPARED_MATCHES)
    {
        let mut found = Match::without_words(record);
        rescore(&mut found, likeness);
        matches.push(found);
    }
    matches
}
