use std::collections::{BTreeMap, BTreeSet};

use super::*;

fn set() -> Collection {
    load("2026-03-11T00:30:00Z".parse().unwrap()).unwrap()
}

#[test]
fn a_hundred_different_questions_name_sessions_that_exist() {
    let Collection { sessions, questions } = set();
    let ids: BTreeSet<_> = sessions.iter().map(|session| &session.id).collect();
    assert_eq!(ids.len(), sessions.len());
    assert!(sessions.len() >= 50 && sessions.iter().all(|session| session.turns.len() >= 2));
    assert_eq!(questions.len(), 100);
    assert_eq!(questions.iter().map(|question| &question.text).collect::<BTreeSet<_>>().len(), 100);

    let mut kinds = BTreeMap::<_, usize>::new();
    for question in &questions {
        assert!(question.gold.iter().all(|id| ids.contains(id)), "{}", question.text);
        *kinds.entry(&question.kind).or_default() += 1;
    }
    assert!(kinds.values().all(|count| *count >= 5), "a kind is misspelt: {kinds:?}");
}

#[test]
fn dates_follow_the_day_of_the_run() {
    let Collection { sessions, questions } = set();
    assert!(
        questions
            .iter()
            .all(|question| !question.text.contains("{month}") && !question.text.contains("{day}"))
    );
    for (words, date) in [("yesterday", "2026-03-10"), ("last week", "2026-03-04")] {
        let dated: Vec<_> = questions.iter().filter(|question| question.text.contains(words)).collect();
        assert!(!dated.is_empty());
        for question in dated {
            let gold = sessions.iter().find(|session| session.id == question.gold[0]).unwrap();
            assert_eq!(gold.start.strftime("%F").to_string(), date, "{}", question.text);
        }
    }
}

#[test]
fn a_name_path_or_flag_is_in_its_gold_sessions() {
    let Collection { sessions, questions } = set();
    for question in
        questions.iter().filter(|question| ["identifier", "path", "flag"].contains(&&*question.kind))
    {
        let words =
            question.text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() > 2);
        let words: Vec<_> = words.map(str::to_lowercase).collect();
        for gold in sessions.iter().filter(|session| question.gold.contains(&session.id)) {
            let text = gold.searchable_text().to_lowercase().replace('_', "");
            let found = words.iter().filter(|word| text.contains(*word)).count();
            assert!(found >= words.len().min(2), "`{}` is not in {}", question.text, gold.id);
        }
    }
}
