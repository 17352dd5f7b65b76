use tree_sitter::Node;

use super::reader::{Reader, Usage, ancestors, children, field, names_in, rest_of};
use crate::outline::{EVERYTHING, Kind};

const FUNCTIONS: &[&str] = &["function_definition", "lambda"];

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    match node.kind() {
        "function_definition" | "class_definition" => definition(reader, node),
        "decorated_definition" => reader.queue(field(node, "definition")),
        "import_statement" | "import_from_statement" => imports(reader, node),
        "parameters" | "lambda_parameters" => {
            for parameter in children(node) {
                let name = match parameter.kind() {
                    "typed_parameter" => parameter.named_child(0),
                    _ => field(parameter, "name").or(Some(parameter)),
                };
                if name.is_some_and(|name| !matches!(reader.text(name), "self" | "cls")) {
                    reader.bind(name, rest_of(node, FUNCTIONS), field(parameter, "type"));
                }
                reader.queue(["type", "value"].into_iter().filter_map(|part| field(parameter, part)));
            }
        }
        "assignment" | "for_statement" => assignment(reader, node),
        "for_in_clause" => {
            reader.bind(field(node, "left"), node.parent().unwrap_or(node).byte_range(), None);
            reader.descend(node);
        }
        "as_pattern_target" => reader.bind(Some(node), rest_of(node, FUNCTIONS), None),
        "keyword_argument" => reader.descend_without(node, "name"),
        "call" => reader.call(node),
        "identifier" | "attribute" => reader.mention(node, Usage::Value),
        _ => reader.descend(node),
    }
}

fn definition<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    if node.kind() == "class_definition" {
        let class = Vec::from_iter(field(node, "name").map(|name| reader.text(name)));
        ["self", "cls"].into_iter().for_each(|name| reader.bind_name(name, node.byte_range(), class.clone()));
        reader.define(node, Kind::Type, &[]);
    } else {
        reader.define(node, Kind::Function, &[]);
    }
    let decorated = ancestors(node).take(1).filter(|around| around.kind() == "decorated_definition");
    reader.queue(decorated.flat_map(children).filter(|child| child.kind() == "decorator"));
}

fn assignment<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let Some(left) = field(node, "left") else { return };
    let names = names_in(left);
    if names.is_empty() {
        return reader.descend(node);
    }
    match (reader.within(), node.kind()) {
        (Kind::File, "assignment") => reader.define_each(node, names, Kind::Value),
        (Kind::Type, _) => {}
        _ => reader.bind(
            Some(left),
            rest_of(field(node, "right").unwrap_or(node), FUNCTIONS),
            field(node, "type"),
        ),
    }
    reader.descend_without(node, "left");
}

fn imports<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let module = field(node, "module_name").map(|module| reader.text(module));
    if children(node).iter().any(|child| child.kind() == "wildcard_import") {
        reader.import(EVERYTHING, module, &[]);
    }
    for item in node.children_by_field_name("name", &mut node.walk()) {
        let name = reader.text(field(item, "name").unwrap_or(item));
        let top = name.split('.').next().unwrap_or(name);
        match (module, field(item, "alias").map(|alias| reader.text(alias))) {
            (Some(_), alias) => reader.import(alias.unwrap_or(name), module, &[name]),
            (None, Some(alias)) => reader.import(alias, Some(name), &[]),
            (None, None) => reader.import(top, Some(top), &[]),
        }
    }
}
