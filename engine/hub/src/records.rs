use jiff::Timestamp;
use terret_model::{
    Area, Attribution, Citation, Confidence, Delivery, DocumentEnvelope, DocumentSource, Evidence, Origin,
    Record, Role, Source, Status, TurnSource,
};

/// The record for an evidence item of a valid delivery, without its ids.
pub(crate) fn from_item(delivery: &Delivery, item: &Evidence, now: Timestamp) -> Record {
    let mut record = Record::new(item.kind, item.statement.trim().to_owned(), Origin::Session, now);
    for source in item.sources.iter().filter_map(|citation| source(delivery, citation)) {
        record.occurred_at = record.occurred_at.max(source.at);
        let source = Source::Turn(source);
        if !record.sources.contains(&source) {
            record.sources.push(source);
        }
    }
    // What the payload leaves open is never filled with the user's authority.
    let is_assistants_word = item.sources.iter().all(|source| source.role == Role::Assistant);
    let (attribution, confidence) = if is_assistants_word {
        (Attribution::Assistant, Confidence::Reported)
    } else {
        (Attribution::Unknown, Confidence::Inferred)
    };
    record.attribution = item.attribution.unwrap_or(attribution);
    record.confidence = item.confidence.unwrap_or(confidence);
    record.title = Some(item.title.trim().to_owned());
    record.work_context = Some(item.work_context.trim().to_owned());
    record.area = item.area.unwrap_or(Area::Other);
    record.entities = item.entities.clone().unwrap_or_default();
    record.episode.clone_from(&delivery.payload.episode);
    (record.project, record.project_label) =
        delivery.project.as_ref().map(|project| (project.id.clone(), project.label.clone())).unzip();
    match &delivery.document {
        Some(document) => cite_document(&mut record, delivery, document, item),
        None => record.harness = Some(delivery.payload.harness.clone()),
    }
    record
}

fn cite_document(record: &mut Record, delivery: &Delivery, document: &DocumentEnvelope, item: &Evidence) {
    let mut items = delivery.payload.evidence.iter().zip(&document.support);
    let support = items.find(|(other, _)| other.item_ref == item.item_ref).map(|(_, support)| support);
    record.origin = Origin::Document;
    record.attribution = item.attribution.unwrap_or(Attribution::Unknown);
    record.confidence = item.confidence.unwrap_or(Confidence::Inferred);
    if support.is_none_or(|support| support.candidate) {
        record.status = Status::Candidate;
    }
    record.sources.extend(delivery.turns.iter().map(|chunk| {
        Source::Document(DocumentSource {
            name: document.name.clone(),
            document_ref: delivery.payload.session_ref.clone(),
            chunk: chunk.turn,
            chunk_key: chunk.key.clone(),
            passages: support.map(|support| support.passages.clone()).unwrap_or_default(),
        })
    }));
}

fn source(delivery: &Delivery, citation: &Citation) -> Option<TurnSource> {
    let message = delivery.messages.iter().find(|message| message.locator == citation.locator)?;
    let turn = delivery.turns.iter().find(|turn| turn.turn == message.turn)?;
    Some(TurnSource {
        harness: delivery.payload.harness.clone(),
        session_ref: delivery.payload.session_ref.clone(),
        turn: turn.turn,
        role: message.role,
        at: message.at,
        locator: message.locator.clone(),
        turn_key: turn.key.clone(),
        turn_digest: turn.digest.clone(),
    })
}
