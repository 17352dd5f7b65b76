//! Records that match by meaning.

use std::path::Path;

use serde_json::{Value, json};
use terret_fixtures::TestHome;

use crate::{database, each, home, text};

const PHOTOS: &str = "Photos upload on wifi only, to spare the data plan.";
const PARAPHRASE: &str = "Why aren't pictures being sent over cellular?";

fn home_with_records() -> TestHome {
    let mut home = home();
    home.enter("app");
    for statement in [PHOTOS, "Invoices are rounded per line."] {
        home.json(&["memory", "add", statement, "--kind", "decision"]);
    }
    home
}

fn found(home: &TestHome, question: &str) -> Vec<Value> {
    each(&home.json(&["context", question])["records"], "statement").into_iter().cloned().collect()
}

/// A model without layers, to which "photos" and "pictures" are one word, and "invoices" its opposite.
pub(crate) fn write_small_model(home: &TestHome) {
    let pieces =
        [[0.0; 4], [0.0; 4], [0.0; 4], [1.0, -1.0, 0.0, 0.0], [1.0, -1.0, 0.0, 0.0], [-1.0, 1.0, 0.0, 0.0]];
    let tensors: [(&str, &[usize], &[f32]); 5] = [
        ("word_embeddings.weight", &[6, 4], pieces.as_flattened()),
        ("position_embeddings.weight", &[32, 4], &[0.0; 128]),
        ("token_type_embeddings.weight", &[1, 4], &[0.0; 4]),
        ("LayerNorm.weight", &[4], &[1.0; 4]),
        ("LayerNorm.bias", &[4], &[0.0; 4]),
    ];
    let (mut header, mut data) = (json!({ "__metadata__": { "format": "pt" } }), Vec::new());
    for (name, shape, values) in tensors {
        let offsets = [data.len(), data.len() + 4 * values.len()];
        header[format!("embeddings.{name}")] =
            json!({ "dtype": "F32", "shape": shape, "data_offsets": offsets });
        data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }
    let header = header.to_string().into_bytes();
    home.write(
        "model/model.safetensors",
        [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat(),
    );
    home.write("model/vocab.txt", "[UNK]\n[CLS]\n[SEP]\nphotos\npictures\ninvoices\n");
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": 4, "intermediate_size": 4, "num_attention_heads": 1,
        "num_hidden_layers": 0, "max_position_embeddings": 32, "layer_norm_eps": 1e-12,
    });
    home.write("model/config.json", config.to_string());
}

#[test]
fn a_model_adds_matches_by_meaning_and_an_erased_records_vector_goes_too() {
    let home = home_with_records();
    write_small_model(&home);
    assert!(found(&home, PARAPHRASE).is_empty());
    home.json(&["config", "set", "recall.model", "../model"]);
    assert_eq!(found(&home, PARAPHRASE), [PHOTOS]);
    assert!(found(&home, "Which font is used?").is_empty());
    let filtered = home.json(&["context", PARAPHRASE, "--kind", "fact"]);
    assert_eq!(
        (&filtered["records"], &filtered["coverage"]["searched"]["byMeaning"]),
        (&json!([]), &json!(2))
    );

    let vectors = || -> u32 {
        database(&home, "recall.db").query_row("SELECT count(*) FROM vectors", [], |row| row.get(0)).unwrap()
    };
    assert_eq!(vectors(), 2);
    home.json(&["memory", "purge", text(&crate::records(&home)[0]["id"]), "--approved"]);
    assert_eq!(vectors(), 1);
}

#[test]
fn a_damaged_model_is_refused_and_one_that_breaks_later_costs_only_meaning() {
    let home = home_with_records();
    write_small_model(&home);
    let set = ["config", "set", "recall.model", "../model"];
    home.json(&set);
    let whole = std::fs::read(home.path("model/model.safetensors")).unwrap();
    for damaged in [&whole[..whole.len() - 1], &whole[..20], &[0xff; 64], b""] {
        home.write("model/model.safetensors", damaged);
        home.terret(&set).fails(1, "`model.safetensors` is not a whole safetensors file");
    }
    let answer = home.terret(&["context", "invoices"]).success().stdout;
    assert!(
        answer.contains("Invoices are rounded") && answer.contains("only words were compared"),
        "{answer}"
    );
}

#[test]
#[ignore = "needs all-MiniLM-L6-v2, which `cargo xtask release-check` downloads"]
#[expect(clippy::disallowed_methods, reason = "the test is told where the model is")]
fn the_real_model_gives_the_published_vectors_and_finds_a_paraphrase() {
    let folder = std::env::var("TERRET_LIVE_MODEL").unwrap();
    let encoder = terret_meaning::Encoder::open(Path::new(&folder)).unwrap();
    // ONNX Runtime gives these for the same model.
    for (sentence, start) in [
        (PARAPHRASE, [0.011_222, 0.023_114, 0.066_012, -0.019_802]),
        ("Café ÜBER src/money.ts 缓存 unaffordability 🦀", [-0.021_859, -0.001_036, 0.003_630, 0.018_172]),
    ] {
        let vector = encoder.encode(sentence).unwrap();
        assert!(
            vector.iter().zip(start).all(|(own, other)| (own - other).abs() < 1e-4),
            "{:?}",
            &vector[..4]
        );
    }
    let home = home_with_records();
    home.json(&["config", "set", "recall.model", &folder]);
    assert_eq!(found(&home, PARAPHRASE), [PHOTOS]);
    assert!(found(&home, "Which font is used?").is_empty());
}
