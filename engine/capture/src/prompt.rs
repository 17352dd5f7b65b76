use std::time::Duration;

use terret_core::Request;
use terret_model::Invalid;

use crate::Packet;

const INSTRUCTIONS: &str = include_str!("prompt.md");
const DEADLINE: Duration = Duration::from_secs(180);

/// The question for the model. A correction names the broken rules, and repeats nothing of the rejected answer.
pub(crate) fn request(packet: &Packet, problems: Option<&Invalid>) -> Request {
    let schema = terret_model::answer_schema();
    let mut instructions = format!("{INSTRUCTIONS}\n{schema}\n");
    if let Some(invalid) = problems {
        instructions.push_str(
            "\nAn earlier answer to this input was rejected. Answer again in full, without these faults:\n",
        );
        instructions.extend(invalid.problems().iter().map(|problem| format!("- {problem}\n")));
    }
    Request::new(instructions, serde_json::json!(packet), schema, DEADLINE)
}
