use terret_core::Request;
use terret_model::Invalid;

use crate::Packet;
use crate::payer::Tuning;

const INSTRUCTIONS: &str = include_str!("prompt.md");
const FOR_DOCUMENTS: &str = include_str!("documents/prompt.md");
const PRIVATE_NAMES: &str = include_str!("prompt_names.md");

/// The question for the model. A correction names the broken rules, and repeats nothing of the rejected answer.
pub(crate) fn request(packet: &Packet, problems: Option<&Invalid>, tuning: &Tuning) -> Request {
    let (task, schema) = match packet.excerpt {
        None => (INSTRUCTIONS, terret_model::answer_schema(packet.veil.is_some())),
        Some(_) => (FOR_DOCUMENTS, terret_model::document_answer_schema(packet.veil.is_some())),
    };
    let names = if packet.veil.is_some() { format!("\n{PRIVATE_NAMES}") } else { String::new() };
    let mut instructions = format!(
        "{task}{names}\nAnswer with one JSON object that matches this schema, and nothing else:\n\n{schema}\n"
    );
    if let Some(invalid) = problems {
        instructions.push_str(
            "\nAn earlier answer to this input was rejected. Answer again in full, without these faults:\n",
        );
        instructions.extend(invalid.problems().iter().map(|problem| format!("- {problem}\n")));
    }
    let mut request = Request::new(instructions, packet.as_input(), schema, tuning.deadline);
    (request.model, request.reasoning) = (tuning.model.clone(), tuning.reasoning);
    request
}
