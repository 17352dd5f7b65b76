//! The words of a history: a few hundred real ones, then a long tail of invented ones.

use std::collections::HashSet;

use super::dice::{Dice, Zipf};

const GLUE_WORDS: &str = "\
    the to and a is in of it that for with this on not now we i so be as when are but from by should can \
    if no all an was at only before after does still then because into use one which also will please why \
    there each instead same new first both without every again";
const WORK_WORDS: &str = "\
    test file error fix change add run build check update request config function call value user code \
    return type cache query server client token session branch commit module field response path handler \
    schema migration timeout retry connection pool index table queue worker job log event message header \
    route endpoint parser buffer stream lock thread memory leak race flaky failing passing broken slow \
    missing empty stale invalid duplicate default option flag version release deploy rollback docker \
    container cluster secret auth login refresh cookie permission role account billing invoice payment \
    webhook signature certificate proxy socket port database transaction column constraint fixture mock \
    snapshot coverage lint format refactor rename remove replace revert merge rebase review decision \
    approach tradeoff design interface dependency upgrade benchmark latency throughput metric trace alert \
    dashboard component render state layout button form validation locale timezone unicode encoding \
    pagination cursor batch backoff deadline shutdown startup scheduler replica shard backup restore \
    upload download archive checksum postgres redis sqlite kafka nginx terraform kubernetes graphql grpc \
    jwt oauth tls dns";
const FOREIGN_WORDS: &str = "café naïve Größe запрос ошибка 缓存 テスト 배포 → — ✅";

/// These occur nowhere but in needles.
const NEEDLE_WORDS: [[&str; 10]; 3] = [
    ["amber", "brisk", "crimson", "dusky", "emerald", "frosty", "gilded", "hollow", "ivory", "jagged"],
    ["walrus", "heron", "jackal", "lemur", "marmot", "narwhal", "ocelot", "puffin", "quokka", "stoat"],
    ["lantern", "anvil", "bugle", "chisel", "dinghy", "easel", "flagon", "gazebo", "hammock", "inkwell"],
];

pub(crate) struct Vocabulary {
    pub(super) words: Zipf<String>,
    /// For identifiers and folders.
    pub(super) nouns: Zipf<String>,
}

impl Vocabulary {
    pub(crate) fn new(dice: &mut Dice) -> Self {
        let mut seen: HashSet<_> = NEEDLE_WORDS.as_flattened().iter().map(ToString::to_string).collect();
        let rare: Vec<_> =
            (0..70_000).map(|_| invent(dice)).filter(|word| seen.insert(word.clone())).collect();
        let [glue, work, foreign] = [GLUE_WORDS, WORK_WORDS, FOREIGN_WORDS]
            .map(|list| list.split(' ').map(String::from).collect::<Vec<_>>());
        Self {
            words: Zipf::new([&glue, &work, &rare[..300], &foreign, &rare[300..]].concat(), 2_000_000),
            nouns: Zipf::new([&work, &rare[..5_000]].concat(), 100_000),
        }
    }

    pub(crate) fn phrase(&self, dice: &mut Dice, count: usize) -> String {
        (0..count).map(|_| self.words.draw(dice).as_str()).collect::<Vec<_>>().join(" ")
    }
}

fn invent(dice: &mut Dice) -> String {
    let mut word = String::new();
    for _ in 0..dice.between(2..=4) {
        word.push(char::from(*dice.pick(b"bcdfghklmnprstvz")));
        word += *dice.pick(&["a", "e", "i", "o", "u", "ar", "en"]);
    }
    word
}

/// This many different words of the trade.
pub(crate) fn work_words(dice: &mut Dice, count: usize) -> Vec<&'static str> {
    let mut words: Vec<_> = WORK_WORDS.split(' ').collect();
    dice.0.shuffle(&mut words);
    words.truncate(count);
    words
}

/// A hundred phrases of three words, of which no two share more than one.
pub(crate) fn needle_phrases(dice: &mut Dice) -> Vec<String> {
    let [first, second, third] = NEEDLE_WORDS;
    let phrase = |(a, b): (usize, usize)| format!("{} {} {}", first[a], second[b], third[(a + b) % 10]);
    let mut phrases: Vec<_> = (0..100).map(|number| (number / 10, number % 10)).map(phrase).collect();
    dice.0.shuffle(&mut phrases);
    phrases
}
