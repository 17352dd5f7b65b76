//! Finds keys by their shape alone: a known start, or a long run of random letters of both cases.

use std::ops::Range;
use std::sync::LazyLock;

use crate::judge::{
    breaks, is_among, is_generated, is_mostly_words, is_placeholder, is_scrambled, is_wordy, words,
};

const SHORTEST_KEY: usize = 20;

/// Shorter ones are mostly ids, and longer ones data.
const UNKNOWN_KEY: Range<usize> = 30..256;
const CONTEXT_BYTES: usize = 40;

/// How providers' keys begin.
const PREFIXES: &str = "sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- \
    glptt- glsa_ glc_ xox xapp- AIza ya29. GOCSPX- npm_ pypi- hf_ gsk_ xai- pplx- r8_ nvapi- lsv2_ pcsk_ tvly- fc- \
    dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ SG. key- xkeysib- re_ rubygems_ oy2 dckr_pat_ nfp_ HRKU- \
    sbp_ sb_secret_ pscale_ dapi hvs. hvb. pul- dp.st. dp.pt. tskey- sntrys_ sntryu_ NRAK- lin_api_ ntn_ secret_ \
    CCIPAT_ fw_ rnd_ bkua_ napi_ figd_ PMAK- sqp_ squ_ sqa_ sq0atp- sq0csp- AGE-SECRET-KEY- ops_eyJ ATATT ATBB fm2_ terret_hub_ SK LS0tLS1CRUdJTi";

static KNOWN_STARTS: LazyLock<Vec<&str>> = LazyLock::new(|| PREFIXES.split(' ').collect());

/// How ids and public keys begin.
const PUBLIC_PREFIXES: &str = "pk_ pk. cs_ MIG AAAA Qm sha1- sha256- sha384- sha512- chatcmpl- iVBOR MII _Z";

/// A word just before, which says that it is no secret.
const PUBLIC_WORDS: &str = "id ids kid uid hash sha digest checksum integrity fingerprint h etag nonce cursor public pub \
    pubkey publishable sitekey site address wallet signature base http https ssh cid doc document spreadsheet folder mint page next commit tx";

/// What is random in such an address, UUIDs aside, is its key.
const SECRET_ADDRESSES: [&str; 5] =
    ["hooks.slack.com/", "/webhooks/", "/webhook/", "alchemy.com/v2/", "infura.io/v3/"];

fn is_key_byte(byte: &u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'+' | b'/');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(*byte)]
}

/// Adds the keys in a text. Of ordinary words it looks at few bytes.
pub(crate) fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let (bytes, mut start) = (text.as_bytes(), 0);
    while let Some(window) = bytes.get(start..start + SHORTEST_KEY) {
        if let Some(gap) = window.iter().rposition(|byte| !is_key_byte(byte)) {
            start += gap + 1;
            continue;
        }
        let end = start + bytes[start..].iter().take_while(|byte| is_key_byte(byte)).count();
        if bytes[..start].ends_with(b"\\") {
            start += 1;
        }
        let word = text[start..end].trim_end_matches('.');
        if may_hold_key(word) {
            let key = in_word(&text[..start], word, &text[end..]);
            // Atlassian's keys go on after their padding.
            let checksum = text[end..].strip_prefix('=').filter(|_| word.starts_with("ATATT"));
            let more = checksum.map_or(0, |rest| 1 + rest.bytes().take_while(u8::is_ascii_hexdigit).count());
            found.extend(key.map(|key| start + key.start..start + key.end + more));
        }
        start = end;
    }
}

/// Paths and names in code seldom have so many digits, or so many capitals.
fn may_hold_key(word: &str) -> bool {
    let count = |test: fn(&u8) -> bool| word.bytes().filter(test).count();
    count(u8::is_ascii_digit) >= 3 || count(u8::is_ascii_uppercase) >= 6 || word.starts_with("hf_")
}

fn in_word(before: &str, word: &str, after: &str) -> Option<Range<usize>> {
    if PUBLIC_PREFIXES.split(' ').any(|prefix| word.starts_with(prefix)) {
        return None;
    } else if word.starts_with("1//0")
        || (has_known_start(word) && !word.ends_with('/') && is_scrambled(word) && !is_file(word))
    {
        return Some(0..word.len());
    }
    let (mut start, address) = (0, SECRET_ADDRESSES.iter().find_map(|address| word.find(address)));
    for part in word.split('/') {
        let is_bot_token = start == 0
            && part.starts_with("AA")
            && before.strip_suffix(':').is_some_and(|id| id.ends_with(|c: char| c.is_ascii_digit()));
        let is_in_secret_address = address.is_some_and(|at| at < start) && part.matches('-').count() != 4;
        if part.len() >= SHORTEST_KEY
            && (has_known_start(part)
                || is_jwt(part)
                || ((is_bot_token || is_in_secret_address) && is_generated(part)))
        {
            return Some(start..start + part.len());
        }
        start += part.len() + 1;
    }
    (is_unknown_key(word) && !is_said_to_be_public(before) && !is_in_block(before, after))
        .then_some(0..word.len())
}

fn has_known_start(word: &str) -> bool {
    let is_aws_id = (word.starts_with("AKIA") || word.starts_with("ASIA"))
        && word.len() == 20
        && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let is_mailchimp_key = word.split_once("-us").is_some_and(|(key, centre)| {
        key.len() == 32 && centre.parse::<u8>().is_ok() && key.bytes().all(|byte| byte.is_ascii_hexdigit())
    });
    let is_airtable_key = word.starts_with("pat") && word.len() == 82 && word.find('.') == Some(17);
    // `sk-learn-compatible-estimator` is a name.
    let is_body = |body: &str| {
        let is_random = is_generated(body) || longest_run(body) >= if is_wordy(body) { 30 } else { 16 };
        body.len() >= 16 && is_random && !is_placeholder(body)
    };
    let mut bodies = KNOWN_STARTS.iter().filter_map(|prefix| word.strip_prefix(prefix));
    is_aws_id || is_mailchimp_key || is_airtable_key || bodies.any(is_body)
}

fn longest_run(word: &str) -> usize {
    word.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).map(<[u8]>::len).max().unwrap_or(0)
}

fn is_jwt(word: &str) -> bool {
    word.starts_with("eyJ")
        && word.split('.').take(2).all(|part| part.len() >= 11)
        && word.matches('.').count() >= 2
}

fn is_file(word: &str) -> bool {
    let is_name = |part: &str| part.len() >= 3 && part.bytes().all(|byte| byte.is_ascii_lowercase());
    word.rsplit_once('.').is_some_and(|(_, ending)| ending.len() <= 5)
        || word.split('/').filter(|part| is_name(part)).count() * 40 > word.len()
}

/// Hashes and UUIDs have one letter case, so they are never taken for one.
fn is_unknown_key(word: &str) -> bool {
    let body =
        word.trim_start_matches(|c: char| c.is_ascii_lowercase()).strip_prefix(['_', '-']).unwrap_or(word);
    let has_share = |test: fn(&u8) -> bool| body.bytes().filter(test).count() * 6 >= body.len();
    UNKNOWN_KEY.contains(&body.len())
        && has_share(u8::is_ascii_uppercase)
        && has_share(u8::is_ascii_lowercase)
        && breaks(body) * 4 >= body.len()
        && words(body).count() * 4 >= body.len()
        && is_scrambled(body)
        && !is_mostly_words(body)
        && !is_file(word)
        && !word.starts_with("//")
}

fn is_said_to_be_public(before: &str) -> bool {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..];
    let line = near.rsplit('\n').next().unwrap_or(near);
    let last: Vec<&str> = words(line).collect();
    // In a URL, only a parameter's name tells.
    let is_parameter = line.ends_with('=') && line.contains(['?', '&']);
    is_parameter || last.iter().rev().take(3).any(|word| is_among(word, PUBLIC_WORDS))
}

/// A line of a certificate, a signature or other wrapped data.
fn is_in_block(before: &str, after: &str) -> bool {
    let is_data = |line: &mut dyn Iterator<Item = u8>| {
        line.take(SHORTEST_KEY).take_while(is_key_byte).count() == SHORTEST_KEY
    };
    let (above, below) = (before.trim_end_matches([' ', '\t']), after.trim_start_matches(['=', '\r']));
    let above = above.strip_suffix('\n').or(above.strip_suffix("\\n")).map(str::trim_end);
    let below = below.strip_prefix('\n').or(below.strip_prefix("\\n")).map(str::trim_start);
    above.is_some_and(|above| {
        above.ends_with("-----")
            || is_data(&mut above.bytes().rev())
            || below.is_some_and(|below| is_data(&mut below.bytes()))
    })
}
