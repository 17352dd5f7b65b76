//! A YAML document as a tree with positions.

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span};
use serde_json::Value;

use super::{EditError, EditErrorKind};

const DEPTH_LIMIT: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Scalar,
    Mapping,
    List,
}

pub(super) struct Node {
    pub(super) kind: Kind,
    pub(super) start: usize,
    /// After its last character that is not white space or a comment.
    pub(super) end: usize,
    /// It is written in braces or brackets.
    pub(super) is_flow: bool,
    pub(super) members: Vec<Member>,
    scalar: Value,
}

/// A pair of a mapping, or an item of a list.
pub(super) struct Member {
    pub(super) key: String,
    /// Where its key or its dash stands.
    pub(super) start: usize,
    /// After its key's colon.
    pub(super) after_key: usize,
    pub(super) node: Node,
}

impl Node {
    pub(super) fn value(&self) -> Value {
        match self.kind {
            Kind::Scalar => self.scalar.clone(),
            Kind::Mapping => self.members.iter().map(|member| (&member.key, member.node.value())).collect(),
            Kind::List => self.members.iter().map(|member| member.node.value()).collect(),
        }
    }

    /// Whether it is `null`, `{}` or `[]`.
    pub(super) fn is_empty(&self) -> bool {
        self.members.is_empty() && self.scalar.is_null()
    }

    /// Its scalars in order, without those of `except`.
    pub(super) fn scalars<'a>(&'a self, except: Option<&Self>, found: &mut Vec<&'a Value>) {
        if !except.is_some_and(|except| std::ptr::eq(self, except)) {
            found.extend(Some(&self.scalar).filter(|scalar| !scalar.is_null()));
            self.members.iter().for_each(|member| member.node.scalars(except, found));
        }
    }
}

/// The document's root, unless the text is blank or all comments.
pub(super) fn parse(text: &str) -> Result<Option<Node>, EditError> {
    // To YAML it ends a line, and to everything that counts and cuts lines here it does not.
    if let Some((at, _)) = text.match_indices('\r').find(|(at, _)| !text[at + 1..].starts_with('\n')) {
        return Err(EditError::at(EditErrorKind::Syntax, text, at, "a line ends in a bare carriage return"));
    }
    let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let events = Parser::new_from_str(text).collect::<Result<Vec<_>, _>>().map_err(|error| {
        let message = format!("not valid YAML: {}", error.info());
        EditError { kind: EditErrorKind::Syntax, line: error.marker().line().max(1), message }
    })?;
    let mut reader = Reader { text, line_starts, events: events.into_iter() };
    let mut root = None;
    while let Some((event, span)) = reader.events.next() {
        match event {
            Event::DocumentStart(_) if root.is_some() => {
                return Err(reader.refusal(span, "a second YAML document"));
            }
            Event::DocumentStart(_) => root = reader.node(0, 0)?,
            _ => {}
        }
    }
    Ok(root.filter(|root| root.start < root.end))
}

struct Reader<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    events: std::vec::IntoIter<(Event<'a>, Span)>,
}

impl Reader<'_> {
    /// The parser counts characters.
    fn offset(&self, marker: Marker) -> usize {
        let start =
            self.line_starts.get(marker.line().saturating_sub(1)).map_or(self.text.len(), |start| *start);
        self.text[start..].char_indices().nth(marker.col()).map_or(self.text.len(), |(at, _)| start + at)
    }

    fn refusal(&self, span: Span, message: &str) -> EditError {
        EditError::at(EditErrorKind::Syntax, self.text, self.offset(span.start), message)
    }

    /// The next node, or `None` at the end of a collection. A value that is left out stands at `before`.
    fn node(&mut self, before: usize, depth: usize) -> Result<Option<Node>, EditError> {
        let Some((event, span)) = self.events.next() else { return Ok(None) };
        let start = self.offset(span.start);
        let end = self.text[..self.offset(span.end)].trim_end().len().max(start);
        let mut node =
            Node { kind: Kind::Scalar, start, end, is_flow: false, members: Vec::new(), scalar: Value::Null };
        match event {
            _ if depth > DEPTH_LIMIT => return Err(self.refusal(span, "the YAML is nested too deeply")),
            Event::Scalar(text, ScalarStyle::Plain, ..)
                if !self.text[start..].starts_with(text.get(..1).unwrap_or("\0"))
                    && matches!(&*text, "" | "~") =>
            {
                (node.start, node.end) = (before, before);
            }
            Event::Scalar(text, style, ..) => node.scalar = scalar(&text, style),
            Event::Alias(anchor) => node.scalar = format!("*{anchor}").into(),
            Event::MappingStart(..) => self.fill(&mut node, Kind::Mapping, depth)?,
            Event::SequenceStart(..) => self.fill(&mut node, Kind::List, depth)?,
            _ => return Ok(None),
        }
        Ok(Some(node))
    }

    fn fill(&mut self, node: &mut Node, kind: Kind, depth: usize) -> Result<(), EditError> {
        node.kind = kind;
        node.is_flow = node.end > node.start && self.text[node.start..].starts_with(['{', '[']);
        loop {
            let next = self.events.as_slice().first().map(|(_, span)| self.offset(span.start));
            // An item that is left out stands after its dash.
            let before = next.filter(|_| kind == Kind::List).unwrap_or(node.end);
            let Some(first) = self.node(before, depth + 1)? else {
                if node.is_flow {
                    node.end = next.map_or(node.end, |at| self.text.ceil_char_boundary(at + 1));
                }
                return Ok(());
            };
            let member = if kind == Kind::List {
                let dash = self.text[..first.start].rfind('-').filter(|_| !node.is_flow);
                Member {
                    key: String::new(),
                    start: dash.unwrap_or(first.start),
                    after_key: first.start,
                    node: first,
                }
            } else {
                // In braces, a key needs no colon.
                let after_colon = self.text[first.end..].trim_start().strip_prefix(':');
                let after_key = after_colon.map_or(first.end, |rest| self.text.len() - rest.len());
                let Some(value) = self.node(after_key, depth + 1)? else { return Ok(()) };
                Member {
                    key: first.scalar.as_str().unwrap_or_default().to_owned(),
                    start: first.start,
                    after_key,
                    node: value,
                }
            };
            node.end = member.node.end;
            node.members.push(member);
        }
    }
}

fn scalar(text: &str, style: ScalarStyle) -> Value {
    match text {
        _ if style != ScalarStyle::Plain => text.into(),
        "~" | "null" => Value::Null,
        "true" | "false" => (text == "true").into(),
        _ => text.parse::<i64>().map_or_else(|_| text.into(), Into::into),
    }
}
