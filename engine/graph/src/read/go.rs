use tree_sitter::Node;

use super::reader::{Reader, Usage, children, field, rest_of};
use crate::outline::{EVERYTHING, Kind, UNKNOWN};

const SCOPES: &[&str] = &["block", "if_statement", "for_statement", "expression_switch_statement"];
const FUNCTIONS: &[&str] =
    &["function_declaration", "method_declaration", "func_literal", "function_type", "method_elem"];

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    let names = || -> Vec<Node> {
        node.children_by_field_name("name", &mut node.walk()).filter(Node::is_named).collect()
    };
    match node.kind() {
        "package_clause" => {
            reader.outline.package =
                node.named_child(0).map(|name| terret_redact::mask(reader.text(name)).into());
        }
        "function_declaration" | "method_elem" => reader.define(node, Kind::Function, &[]),
        "method_declaration" => {
            let class = field(node, "receiver").and_then(|list| field(list.named_child(0)?, "type"));
            let owner = class.map(|class| reader.path(class)).filter(|path| !path.is_empty());
            reader.define(node, Kind::Method, &owner.unwrap_or(vec![UNKNOWN]));
        }
        "type_spec" | "type_alias" => {
            let is_interface = field(node, "type").is_some_and(|body| body.kind() == "interface_type");
            reader.define(node, if is_interface { Kind::Interface } else { Kind::Type }, &[]);
        }
        "const_spec" | "var_spec" if reader.within() == Kind::File => {
            reader.define_each(node, names(), Kind::Value);
            reader.descend_without(node, "name");
        }
        "const_spec" | "var_spec" | "parameter_declaration" | "variadic_parameter_declaration" => {
            let reach = rest_of(node, if node.kind().ends_with("spec") { SCOPES } else { FUNCTIONS });
            names().into_iter().for_each(|name| reader.bind(Some(name), reach.clone(), field(node, "type")));
            reader.descend_without(node, "name");
        }
        "short_var_declaration" | "range_clause" => {
            reader.bind(field(node, "left"), rest_of(node, SCOPES), None);
            reader.descend_without(node, "left");
        }
        "import_spec" => {
            // Without a name of its own, it goes by that of the package, which another file declares.
            let name = field(node, "name").map_or(UNKNOWN, |name| reader.text(name));
            let module = field(node, "path").map(|path| reader.unquoted(path));
            reader.import(if name == "." { EVERYTHING } else { name }, module, &[]);
        }
        // A plain key is nearly always a field's name.
        "keyed_element" => {
            let is_field = |key: &Node| key.named_child(0).is_some_and(|name| name.kind() == "identifier");
            let parts = children(node);
            let skipped = usize::from(parts.first().is_some_and(is_field));
            reader.queue(parts.into_iter().skip(skipped));
        }
        "call_expression" => reader.call(node),
        "identifier" | "selector_expression" => reader.mention(node, Usage::Value),
        "type_identifier" | "qualified_type" => reader.mention(node, Usage::Static),
        _ => reader.descend(node),
    }
}
