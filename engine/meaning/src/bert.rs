//! BERT's forward pass, with the mean of the last layer as a text's vector.

use std::f32::consts::FRAC_1_SQRT_2;
use std::path::Path;

use ndarray::{Array1, Array2, Axis, Slice};
use serde::Deserialize;

use crate::weights::Weights;
use crate::{ModelError, read_small, unusable};

const CONFIG: &str = "config.json";
const PIECES: &str = "embeddings.word_embeddings.weight";

/// Sentence encoders are trained on no more pieces than this.
const LONGEST_INPUT: usize = 128;

#[derive(Deserialize)]
struct Config {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    layer_norm_eps: f32,
}

struct Dense {
    weight: Array2<f32>,
    bias: Array1<f32>,
}

impl Dense {
    fn apply(&self, input: &Array2<f32>) -> Array2<f32> {
        input.dot(&self.weight.t()) + &self.bias
    }
}

struct Norm {
    weight: Array1<f32>,
    bias: Array1<f32>,
    epsilon: f32,
}

impl Norm {
    fn apply(&self, mut input: Array2<f32>) -> Array2<f32> {
        for mut row in input.rows_mut() {
            row -= row.sum() / row.len() as f32;
            row /= (row.dot(&row) / row.len() as f32 + self.epsilon).sqrt();
        }
        input * &self.weight + &self.bias
    }
}

struct Layer {
    query: Dense,
    key: Dense,
    value: Dense,
    attended: (Dense, Norm),
    widened: Dense,
    narrowed: (Dense, Norm),
}

impl Layer {
    fn apply(&self, input: Array2<f32>, head_width: usize) -> Array2<f32> {
        let (query, key, value) =
            (self.query.apply(&input), self.key.apply(&input), self.value.apply(&input));
        let mut heads = Array2::zeros(input.raw_dim());
        for start in (0..input.ncols()).step_by(head_width) {
            let head = Slice::from(start..start + head_width);
            let [query, key, value] = [&query, &key, &value].map(|all| all.slice_axis(Axis(1), head));
            let mut attention = query.dot(&key.t()) / (head_width as f32).sqrt();
            for mut row in attention.rows_mut() {
                let highest = row.fold(f32::MIN, |highest, score| highest.max(*score));
                row.mapv_inplace(|score| (score - highest).exp());
                row /= row.sum();
            }
            heads.slice_axis_mut(Axis(1), head).assign(&attention.dot(&value));
        }
        let attended = self.attended.1.apply(self.attended.0.apply(&heads) + input);
        let widened =
            self.widened.apply(&attended).mapv_into(|x| x * (1.0 + libm::erff(x * FRAC_1_SQRT_2)) / 2.0);
        self.narrowed.1.apply(self.narrowed.0.apply(&widened) + attended)
    }
}

pub(crate) struct Bert {
    weights: Weights,
    /// With the vector of the one sentence's type added.
    positions: Array2<f32>,
    norm: Norm,
    layers: Vec<Layer>,
    head_width: usize,
}

impl Bert {
    pub(crate) fn open(folder: &Path) -> Result<Self, ModelError> {
        let is_supported = |config: &Config| {
            (config.model_type.as_str(), config.hidden_act.as_str()) == ("bert", "gelu")
                && config.hidden_size > 0
                && config.max_position_embeddings > 2
                && config.hidden_size.is_multiple_of(config.num_attention_heads)
        };
        let config = serde_json::from_str(&read_small(folder, CONFIG)?).ok().filter(is_supported);
        let config = config.ok_or_else(|| unusable(CONFIG, "does not describe a BERT encoder"))?;
        let (weights, width, inner) = (Weights::open(folder)?, config.hidden_size, config.intermediate_size);
        let dense = |name: &str, rows, columns| -> Result<_, ModelError> {
            let weight = weights.matrix(&format!("{name}.weight"), rows, columns)?;
            Ok(Dense { weight, bias: weights.vector(&format!("{name}.bias"), rows)? })
        };
        let norm = |name: &str| -> Result<_, ModelError> {
            let part = |part| weights.vector(&format!("{name}.LayerNorm.{part}"), width);
            Ok(Norm { weight: part("weight")?, bias: part("bias")?, epsilon: config.layer_norm_eps })
        };
        let layer = |number| {
            let name = |part| format!("encoder.layer.{number}.{part}");
            Ok(Layer {
                query: dense(&name("attention.self.query"), width, width)?,
                key: dense(&name("attention.self.key"), width, width)?,
                value: dense(&name("attention.self.value"), width, width)?,
                attended: (
                    dense(&name("attention.output.dense"), width, width)?,
                    norm(&name("attention.output"))?,
                ),
                widened: dense(&name("intermediate.dense"), inner, width)?,
                narrowed: (dense(&name("output.dense"), width, inner)?, norm(&name("output"))?),
            })
        };
        let positions =
            weights.matrix("embeddings.position_embeddings.weight", config.max_position_embeddings, width)?;
        Ok(Self {
            positions: positions + weights.row("embeddings.token_type_embeddings.weight", 0, width)?,
            norm: norm("embeddings")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_, ModelError>>()?,
            head_width: width / config.num_attention_heads,
            weights,
        })
    }

    pub(crate) fn longest_input(&self) -> usize {
        self.positions.nrows().min(LONGEST_INPUT)
    }

    pub(crate) fn fingerprint(&self) -> Vec<u8> {
        let biases = self.layers.iter().flat_map(|layer| layer.narrowed.0.bias.iter().take(8));
        biases.flat_map(|value| value.to_le_bytes()).collect()
    }

    pub(crate) fn encode(&self, pieces: &[usize]) -> Result<Vec<f32>, ModelError> {
        let mut input = self.positions.slice_axis(Axis(0), Slice::from(..pieces.len())).to_owned();
        for (mut row, piece) in input.rows_mut().into_iter().zip(pieces) {
            row += &self.weights.row(PIECES, *piece, self.positions.ncols())?;
        }
        let output = self
            .layers
            .iter()
            .fold(self.norm.apply(input), |input, layer| layer.apply(input, self.head_width));
        let sum = output.sum_axis(Axis(0));
        Ok((&sum / sum.dot(&sum).sqrt().max(f32::MIN_POSITIVE)).to_vec())
    }
}
