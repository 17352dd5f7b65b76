//! JSONPath (RFC 9535), as a mapping uses it.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use serde_json_path::JsonPath;

/// One path, or several of which the first that finds something counts.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Query(Vec<JsonPath>);

impl TryFrom<Value> for Query {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let parse = |path: &Value| {
            let path = path.as_str().ok_or("a JSONPath is a string, or a list of them")?;
            JsonPath::parse(path).map_err(|error| format!("`{path}` is no JSONPath: {error}"))
        };
        value
            .as_array()
            .map_or(std::slice::from_ref(&value), Vec::as_slice)
            .iter()
            .map(parse)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl Query {
    pub(super) fn is_given(&self) -> bool {
        !self.0.is_empty()
    }

    pub(super) fn values<'a>(&self, record: &'a Value) -> Vec<&'a Value> {
        self.0.iter().map(|path| path.query(record).all()).find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub(super) fn strings(&self, record: &Value) -> Vec<String> {
        let strings = |path: &JsonPath| {
            let found = path.query(record).into_iter().filter_map(Value::as_str);
            found.filter(|text| !text.trim().is_empty()).map(Into::into).collect::<Vec<String>>()
        };
        self.0.iter().map(strings).find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub(super) fn text(&self, record: &Value) -> String {
        self.strings(record).join("\n").trim().to_owned()
    }

    /// A string, or a number as one.
    pub(super) fn name(&self, record: &Value) -> Option<String> {
        let number = || self.values(record).into_iter().find(|value| value.is_number()).map(Value::to_string);
        self.strings(record).into_iter().next().or_else(number)
    }

    /// RFC 3339, or a count of seconds or milliseconds since 1970.
    pub(super) fn time(&self, record: &Value) -> Option<Timestamp> {
        // As seconds this is the year 5138, and as milliseconds 1973.
        const SURELY_MILLISECONDS: f64 = 1e11;
        match *self.values(record).first()? {
            Value::String(text) => text.parse().ok(),
            number => {
                let count = number.as_f64().filter(|count| *count > 0.0)?;
                Timestamp::from_millisecond(
                    if count < SURELY_MILLISECONDS { count * 1e3 } else { count } as i64
                )
                .ok()
            }
        }
    }
}

/// A filter expression about a record, such as `@.type == 'user'`.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Condition(Option<JsonPath>);

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let path = JsonPath::parse(&format!("$[?{text}]"));
        path.map(Some)
            .map(Self)
            .map_err(|error| format!("`{text}` is no JSONPath filter: {}", error.message()))
    }
}

impl Condition {
    /// A filter chooses among a list's items, so the record comes as a list of one.
    pub(super) fn holds_for(&self, listed_record: &Value) -> bool {
        self.0.as_ref().is_some_and(|filter| !filter.query(listed_record).is_empty())
    }
}
