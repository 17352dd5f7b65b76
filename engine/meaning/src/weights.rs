//! Reads tensors from a safetensors file. Half of it is the table of pieces, of which a text needs a few rows.

use std::collections::HashMap;
use std::io::{Read as _, Seek as _, SeekFrom};
use std::path::Path;

use ndarray::{Array1, Array2};
use serde::Deserialize;

use crate::{ModelError, unusable};

const FILE: &str = "model.safetensors";
const FILE_BYTES: u64 = 512 << 20;
const HEADER_BYTES: u64 = 1 << 20;

/// The header's entry for notes has none of the fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

pub(crate) struct Weights {
    file: fs_err::File,
    tensors: HashMap<String, Tensor>,
    data_start: u64,
    data_bytes: u64,
}

impl Weights {
    pub(crate) fn open(folder: &Path) -> Result<Self, ModelError> {
        let (mut file, mut length) = (fs_err::File::open(folder.join(FILE))?, [0; 8]);
        let bytes = file.metadata()?.len();
        if bytes > FILE_BYTES {
            return Err(unusable(FILE, "is over 512 MiB"));
        }
        let damaged = || unusable(FILE, "is not a whole safetensors file");
        file.read_exact(&mut length).map_err(|_| damaged())?;
        let length = u64::from_le_bytes(length).min(HEADER_BYTES);
        let mut header = Vec::new();
        (&mut file).take(length).read_to_end(&mut header)?;
        let tensors: HashMap<String, Tensor> = serde_json::from_slice(&header).map_err(|_| damaged())?;
        let (data_start, data_bytes) = (8 + length, bytes.saturating_sub(8 + length));
        if tensors.values().any(|tensor| tensor.data_offsets.iter().any(|offset| *offset > data_bytes)) {
            return Err(damaged());
        }
        Ok(Self { file, tensors, data_start, data_bytes })
    }

    pub(crate) fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>, ModelError> {
        self.read(self.start_of(name, |shape| shape == [length])?, length).map(Array1::from)
    }

    pub(crate) fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Array2<f32>, ModelError> {
        let values = self.read(self.start_of(name, |shape| shape == [rows, columns])?, rows * columns)?;
        Array2::from_shape_vec((rows, columns), values).map_err(|_| misshapen(name))
    }

    pub(crate) fn row(&self, name: &str, row: usize, width: usize) -> Result<Array1<f32>, ModelError> {
        let start =
            self.start_of(name, |shape| matches!(shape, &[rows, columns] if row < rows && columns == width))?;
        self.read(start + 4 * (row * width) as u64, width).map(Array1::from)
    }

    /// Where a tensor starts, if its shape fits and the file has room for it.
    fn start_of(&self, name: &str, fits: impl Fn(&[usize]) -> bool) -> Result<u64, ModelError> {
        let is_usable = |tensor: &&Tensor| {
            let bytes = tensor.shape.iter().try_fold(4_u64, |bytes, side| bytes.checked_mul(*side as u64));
            tensor.dtype == "F32"
                && fits(&tensor.shape)
                && bytes.is_some_and(|bytes| bytes <= self.data_bytes)
        };
        let tensor = self.tensors.get(name).filter(is_usable).ok_or_else(|| misshapen(name))?;
        Ok(self.data_start + tensor.data_offsets[0])
    }

    fn read(&self, start: u64, count: usize) -> Result<Vec<f32>, ModelError> {
        let (mut file, mut bytes) = (&self.file, vec![0; 4 * count]);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect())
    }
}

fn misshapen(name: &str) -> ModelError {
    unusable(FILE, format!("has no 32-bit `{name}` of the size that the model's other files give"))
}
