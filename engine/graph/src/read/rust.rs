use tree_sitter::Node;

use super::reader::{Reader, Usage, ancestors, children, field, names_in, rest_of};
use crate::outline::{EVERYTHING, Kind, UNKNOWN};

pub(super) fn visit<'t>(reader: &mut Reader<'t>, node: Node<'t>) {
    match node.kind() {
        "function_item" | "function_signature_item" => member(reader, node, Kind::Function),
        "const_item" | "static_item" => member(reader, node, Kind::Value),
        "type_item" => member(reader, node, Kind::Type),
        "struct_item" | "enum_item" | "union_item" => reader.define(node, Kind::Type, &[]),
        "trait_item" => {
            bind_self(reader, node, field(node, "name"));
            reader.define(node, Kind::Interface, &[]);
        }
        "impl_item" => {
            bind_self(reader, node, field(node, "type"));
            // The members refer to the type and the trait. Without any, the file does.
            let body = field(node, "body").filter(|body| body.named_child_count() > 0);
            reader.queue(body.map_or_else(|| children(node), |body| vec![body]));
        }
        "mod_item" if field(node, "body").is_some() => reader.define(node, Kind::Module, &[]),
        "macro_definition" => reader.define(node, Kind::Macro, &[]),
        "use_declaration" => imports(reader, node),
        "mod_item"
        | "attribute_item"
        | "inner_attribute_item"
        | "lifetime"
        | "label"
        | "visibility_modifier" => {}
        "enum_variant" | "type_parameter" => reader.descend_without(node, "name"),
        "parameter" | "closure_parameters" => {
            let reach = rest_of(node, &["function_item", "function_signature_item", "closure_expression"]);
            let pattern = field(node, "pattern").unwrap_or(node);
            bind(reader, node, Some(pattern), reach);
        }
        "let_declaration" => bind(reader, node, field(node, "pattern"), rest_of(node, &["block"])),
        "let_condition" => {
            let reach = rest_of(node, &["if_expression", "while_expression", "match_arm"]);
            bind(reader, node, field(node, "pattern"), reach);
        }
        "match_arm" | "for_expression" => bind(reader, node, field(node, "pattern"), node.byte_range()),
        "call_expression" => {
            let callee = field(node, "function").map(|callee| match callee.kind() {
                "generic_function" => field(callee, "function").unwrap_or(callee),
                _ => callee,
            });
            if let Some(callee) = callee.filter(|callee| callee.kind() == "field_expression")
                && let Some((value, name)) = field(callee, "value").zip(field(callee, "field"))
            {
                let receiver =
                    if matches!(value.kind(), "identifier" | "self") { reader.text(value) } else { UNKNOWN };
                reader.mention_path(name, vec![receiver, reader.text(name)], Usage::Call);
            }
            reader.descend(node);
        }
        "token_tree" => tokens(reader, node),
        "identifier" | "type_identifier" => reader.mention(node, Usage::Value),
        "scoped_identifier" | "scoped_type_identifier" => match reader.path(node) {
            path if path.is_empty() => reader.descend_without(node, "name"),
            path => mention_path(reader, node, path),
        },
        _ => reader.descend(node),
    }
}

fn mention_path<'t>(reader: &mut Reader<'t>, node: Node<'t>, mut path: Vec<&'t str>) {
    leave_inline_module(node, &mut path);
    let usage = if path.len() == 1 || path[0] == "Self" { Usage::Value } else { Usage::Static };
    reader.mention_path(node, path, usage);
}

/// Paths are followed from the file, which is what `super` means in a module that is written inside it.
fn leave_inline_module(node: Node, path: &mut [&str]) {
    if path.first() == Some(&"super") && ancestors(node).any(|around| around.kind() == "mod_item") {
        path[0] = "self";
    }
}

fn bind_self<'t>(reader: &mut Reader<'t>, node: Node<'t>, class: Option<Node<'t>>) {
    let class = class.map(|class| reader.path(class)).unwrap_or_default();
    ["self", "Self"].into_iter().for_each(|name| reader.bind_name(name, node.byte_range(), class.clone()));
}

fn bind<'t>(
    reader: &mut Reader<'t>,
    node: Node<'t>,
    pattern: Option<Node<'t>>,
    reach: std::ops::Range<usize>,
) {
    for name in pattern.map(names_in).unwrap_or_default() {
        // A capital starts a constant or a variant, which the pattern uses and does not bind.
        if !reader.text(name).starts_with(char::is_uppercase) {
            reader.bind(Some(name), reach.clone(), field(node, "type").filter(|_| Some(name) == pattern));
            reader.bind(Some(name), name.byte_range(), None);
        }
    }
    reader.descend(node);
}

/// An item that may stand in an `impl` block.
fn member<'t>(reader: &mut Reader<'t>, node: Node<'t>, kind: Kind) {
    let Some(block) = ancestors(node).nth(1).filter(|block| block.kind() == "impl_item") else {
        return reader.define(node, kind, &[]);
    };
    let path = |name| field(block, name).map(|node| reader.path(node)).filter(|path| !path.is_empty());
    let (owner, implemented) = (path("type").unwrap_or(vec![UNKNOWN]), path("trait"));
    reader.define(node, if kind == Kind::Function { Kind::Method } else { kind }, &owner);
    if let Some((mut path, name)) = implemented.zip(field(node, "name")) {
        path.push(reader.text(name));
        mention_path(reader, name, path);
    }
}

fn imports<'t>(reader: &mut Reader<'t>, declaration: Node<'t>) {
    let mut queue = Vec::from_iter(field(declaration, "argument").map(|tree| (Vec::new(), tree)));
    while let Some((mut path, tree)) = queue.pop() {
        let own = match tree.kind() {
            "use_list" => None,
            "scoped_use_list" | "use_as_clause" => field(tree, "path"),
            "use_wildcard" => tree.named_child(0),
            _ => Some(tree),
        };
        let own = own.map(|own| reader.path(own)).unwrap_or_default();
        if path.is_empty() || own != ["self"] {
            path.extend(own);
        }
        let name = match tree.kind() {
            "use_list" | "scoped_use_list" => {
                let list = children(field(tree, "list").unwrap_or(tree));
                queue.extend(
                    list.into_iter().filter(|item| !item.is_extra()).map(|item| (path.clone(), item)),
                );
                continue;
            }
            "use_wildcard" => Some(EVERYTHING),
            _ => field(tree, "alias").map(|alias| reader.text(alias)).or(path.last().copied()),
        };
        leave_inline_module(declaration, &mut path);
        name.into_iter().for_each(|name| reader.import(name, None, &path));
    }
}

/// A macro's arguments are not parsed, so names are picked out by the tokens beside them.
fn tokens<'t>(reader: &mut Reader<'t>, tree: Node<'t>) {
    let tokens: Vec<Node> = tree.children(&mut tree.walk()).collect();
    let texts: Vec<&str> = tokens.iter().map(|token| reader.text(*token)).collect();
    let text = |at: Option<usize>| at.and_then(|at| texts.get(at)).copied().unwrap_or_default();
    let is_name = |at: usize| {
        tokens.get(at).is_some_and(|token| matches!(token.kind(), "identifier" | "self" | "super" | "crate"))
    };
    for at in (0..tokens.len()).filter(|&at| is_name(at)) {
        let (before, after) = (text(at.checked_sub(1)), text(Some(at + 1)));
        if before == "." && after.starts_with('(') {
            let is_plain = at >= 2 && is_name(at - 2) && text(at.checked_sub(3)) != ".";
            let receiver = if is_plain { texts[at - 2] } else { UNKNOWN };
            reader.mention_path(tokens[at], vec![receiver, texts[at]], Usage::Call);
        } else if !matches!(before, "." | "::" | "'") && after != ":" {
            let goes_on = |&at: &usize| (text(Some(at + 1)) == "::" && is_name(at + 2)).then_some(at + 2);
            let path = std::iter::successors(Some(at), goes_on).map(|at| texts[at]).collect();
            mention_path(reader, tokens[at], path);
        }
    }
    reader.queue(tokens.into_iter().filter(|token| token.kind() == "token_tree"));
}
