//! JavaScript and TypeScript, whose grammars name their nodes alike.

use tree_sitter::Node;

use super::reader::{Reader, Usage, ancestors, children, field, names_in, rest_of};
use crate::outline::{EVERYTHING, Kind};

const DEFAULT: &str = "default";

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    match node.kind() {
        "function_declaration" | "generator_function_declaration" => reader.define(node, Kind::Function, &[]),
        "method_definition" | "method_signature" | "abstract_method_signature" => {
            reader.define(node, Kind::Method, &[])
        }
        "class_declaration" | "abstract_class_declaration" | "class" => {
            let name = field(node, "name").map(|name| reader.text(name));
            reader.bind_name("this", node.byte_range(), Vec::from_iter(name));
            reader.define(node, Kind::Type, &[]);
        }
        "type_alias_declaration" | "enum_declaration" => reader.define(node, Kind::Type, &[]),
        "interface_declaration" => reader.define(node, Kind::Interface, &[]),
        "internal_module" => reader.define(node, Kind::Module, &[]),
        "function_signature" | "function_expression" | "type_parameter" => {
            reader.descend_without(node, "name")
        }
        "public_field_definition" | "field_definition" if is_function(field(node, "value")) => {
            reader.define_as(node, field(node, "name").or(field(node, "property")), Kind::Method, &[]);
            reader.descend(node);
        }
        "assignment_expression" => assignment(reader, node),
        "variable_declarator" => variable(reader, node),
        "formal_parameters" => {
            let reach = node.parent().unwrap_or(node).byte_range();
            for parameter in children(node) {
                let pattern = field(parameter, "pattern").unwrap_or(parameter);
                reader.bind(Some(pattern), reach.clone(), field(parameter, "type"));
            }
            reader.descend(node);
        }
        "arrow_function" | "catch_clause" | "for_in_statement" => {
            reader.bind(field(node, "parameter").or(field(node, "left")), node.byte_range(), None);
            reader.descend(node);
        }
        "import_statement" => imports(reader, node),
        "export_statement" => exports(reader, node),
        "jsx_opening_element" | "jsx_self_closing_element" => {
            let is_html = |name: &Node| {
                name.kind() == "identifier" && reader.text(*name).starts_with(char::is_lowercase)
            };
            let component = field(node, "name").filter(|name| !is_html(name));
            reader.queue(component);
            reader.descend_without(node, "name");
        }
        "jsx_closing_element" => {}
        "call_expression" => reader.call(node),
        "identifier" | "shorthand_property_identifier" | "member_expression" => {
            reader.mention(node, Usage::Value)
        }
        "type_identifier" | "nested_type_identifier" => reader.mention(node, Usage::Static),
        _ => reader.descend(node),
    }
}

fn is_function(value: Option<Node>) -> bool {
    value.is_some_and(|value| {
        matches!(value.kind(), "arrow_function" | "function_expression" | "generator_function")
    })
}

/// CommonJS exports by assigning.
fn assignment<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let (Some(left), Some(right)) = (field(node, "left"), field(node, "right")) else { return };
    match reader.path(left)[..] {
        ["module", "exports"] => {
            reader.import(DEFAULT, None, &reader.path(field(right, "name").unwrap_or(right)));
            if is_function(Some(right)) {
                reader.define_as(node, field(right, "name"), Kind::Function, &[]);
            }
        }
        ["exports", _] | ["module", "exports", _] if is_function(Some(right)) => {
            reader.define_as(node, field(left, "property"), Kind::Function, &[]);
        }
        _ => reader.queue([left]),
    }
    reader.queue([right]);
}

fn variable<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let (Some(name), value) = (field(node, "name"), field(node, "value")) else { return };
    let is_outermost =
        ancestors(node).nth(1).is_some_and(|around| matches!(around.kind(), "program" | "export_statement"));
    if let Some(module) = value.and_then(|value| required(reader, value)) {
        if name.kind() == "identifier" {
            // It is the module, or the one thing that the module exports.
            reader.import(reader.text(name), Some(module), &[DEFAULT]);
            return reader.import(reader.text(name), Some(module), &[]);
        }
        for part in children(name) {
            let [local, original] =
                ["value", "key"].map(|side| reader.text(field(part, side).unwrap_or(part)));
            reader.import(local, Some(module), &[original]);
        }
        return;
    } else if is_function(value) {
        reader.define_as(node, Some(name), Kind::Function, &[]);
    } else if is_outermost {
        reader.define_each(node, names_in(name), Kind::Value);
    } else {
        let class = field(node, "type").or(value.and_then(|value| field(value, "constructor")));
        reader.bind(Some(name), rest_of(node, &["statement_block", "for_statement"]), class);
    }
    reader.descend_without(node, "name");
}

/// The module in `require("…")` or `await import("…")`.
fn required<'t>(reader: &Reader<'t>, value: Node<'t>) -> Option<&'t str> {
    let call = if value.kind() == "await_expression" { value.named_child(0)? } else { value };
    let module = field(call, "arguments")?.named_child(0).filter(|module| module.kind() == "string")?;
    matches!(reader.text(field(call, "function")?), "require" | "import").then(|| reader.unquoted(module))
}

fn imports<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let module = field(node, "source").map(|source| reader.unquoted(source));
    let clauses = children(node).into_iter().filter(|child| child.kind() == "import_clause");
    for part in clauses.flat_map(children) {
        match part.kind() {
            "identifier" => reader.import(reader.text(part), module, &[DEFAULT]),
            _ => names(reader, part, module),
        }
    }
}

/// `{ a, b as c }` or `* as d`, in an import or an export.
fn names<'t>(reader: &mut Reader<'t>, list: Node<'t>, module: Option<&str>) {
    for item in children(list).into_iter().filter(|item| !item.is_extra()) {
        match field(item, "name") {
            Some(name) => {
                reader.import(
                    reader.text(field(item, "alias").unwrap_or(name)),
                    module,
                    &[reader.text(name)],
                );
            }
            None => reader.import(reader.text(item), module, &[]),
        }
    }
}

/// An export under another name, or from another module, is followed as an import is.
fn exports<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let module = field(node, "source").map(|source| reader.unquoted(source));
    let list =
        children(node).into_iter().find(|child| matches!(child.kind(), "export_clause" | "namespace_export"));
    if let Some(list) = list {
        return names(reader, list, module);
    } else if module.is_some() {
        return reader.import(EVERYTHING, module, &[]);
    }
    if node.children(&mut node.walk()).any(|child| child.kind() == DEFAULT)
        && let Some(exported) = field(node, "declaration").or(field(node, "value"))
    {
        reader.import(DEFAULT, None, &reader.path(field(exported, "name").unwrap_or(exported)));
    }
    reader.descend(node);
}
