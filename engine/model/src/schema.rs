use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::Payload;
use crate::parse::RANGE_FIELDS;

/// The JSON Schema of a payload.
pub fn payload_schema() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Payload>().to_value()
}

/// The schema of what a model writes: a payload without its range, in the strict form that providers
/// enforce, where every property is required and an optional one is null.
pub fn answer_schema(with_names: bool) -> Value {
    let mut schema = payload_schema();
    if let Some(properties) = schema["properties"].as_object_mut() {
        properties
            .retain(|name, _| !RANGE_FIELDS.contains(&name.as_str()) && (with_names || name != "names"));
    }
    make_strict(&mut schema);
    schema
}

fn make_strict(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, _| {
        !["$schema", "title", "format", "minimum", "default"].contains(&keyword.as_str())
    });
    if let Some(items) = keywords.get_mut("items") {
        make_strict(items);
    }
    if let Some(properties) = keywords.get_mut("properties").and_then(Value::as_object_mut) {
        properties.values_mut().for_each(make_strict);
        let names: Vec<String> = properties.keys().cloned().collect();
        keywords.insert("required".into(), json!(names));
    }
}

/// Stands for a timestamp in schemas.
pub(crate) struct Time;

impl schemars::JsonSchema for Time {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "format": "date-time" })
    }
}
