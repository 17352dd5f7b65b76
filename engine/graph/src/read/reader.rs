//! The walk over a syntax tree, and what the languages have in common. It keeps its own stack, since code
//! can nest deeper than a thread's.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Instant;

use tree_sitter::Node;

use crate::outline::{Definition, Import, Kind, Outline, Reference, UNKNOWN};

/// A longer name is data, not code.
const NAME_LIMIT: usize = 200;
const PATH_LIMIT: usize = 16;

/// Handles one node, and queues those of its children that matter.
pub(super) type Visit = for<'t> fn(&mut Reader<'t>, Node<'t>);

/// How a name is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    /// In a path that no variable can start.
    Static,
    Value,
    Call,
}

/// A variable, which hides any definition of its name.
struct Local<'t> {
    reach: Range<usize>,
    /// Its type, where the code states it.
    class: Vec<&'t str>,
}

struct Mention<'t> {
    node: Node<'t>,
    from: usize,
    path: Vec<&'t str>,
    usage: Usage,
}

pub(super) struct Reader<'t> {
    source: &'t str,
    pub(super) outline: Outline,
    /// The definition that the present node stands in.
    scope: usize,
    queue: Vec<(Node<'t>, usize)>,
    locals: HashMap<&'t str, Vec<Local<'t>>>,
    mentions: Vec<Mention<'t>>,
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

pub(super) fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

pub(super) fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// From the end of a declaration to the end of the nearest node of these kinds around it.
pub(super) fn rest_of(node: Node, kinds: &[&str]) -> Range<usize> {
    let around = ancestors(node).find(|around| kinds.contains(&around.kind()));
    node.end_byte()..around.map_or(usize::MAX, |around| around.end_byte())
}

fn may_be_kept(name: &str) -> bool {
    name.len() <= NAME_LIMIT && !terret_redact::has_secret(name)
}

fn owned(path: &[&str]) -> Vec<String> {
    path.iter().map(|&name| name.to_owned()).collect()
}

impl<'t> Reader<'t> {
    /// `None` past the deadline.
    pub(super) fn read(source: &'t str, root: Node<'t>, visit: Visit, deadline: Instant) -> Option<Outline> {
        let lines = (1, source.lines().count().max(1));
        let file = Definition { name: String::new(), kind: Kind::File, lines, parent: 0, owner: Vec::new() };
        let problem = root.has_error().then(|| "read in part: some of its syntax was not understood".into());
        let outline = Outline { definitions: vec![file], problem, ..Outline::default() };
        let (locals, mentions) = Default::default();
        let mut reader = Self { source, outline, scope: 0, queue: vec![(root, 0)], locals, mentions };
        while let Some((node, scope)) = reader.queue.pop() {
            let queued = reader.queue.len();
            reader.scope = scope;
            visit(&mut reader, node);
            reader.queue[queued..].reverse();
            (Instant::now() < deadline).then_some(())?;
        }
        let mut references: Vec<Reference> =
            reader.mentions.iter().filter_map(|mention| reader.reference(mention)).collect();
        references.sort_by(|a, b| (a.from, &a.path, a.line).cmp(&(b.from, &b.path, b.line)));
        references.dedup_by(|later, first| {
            let is_same = (later.from, &later.path) == (first.from, &first.path);
            first.may_be_method |= is_same && later.may_be_method;
            is_same
        });
        references.retain(|reference| reference.path.iter().all(|name| may_be_kept(name)));
        Some(Outline { references, ..reader.outline })
    }

    fn reference(&self, Mention { node, from, path, usage }: &Mention) -> Option<Reference> {
        let (head, rest) = path.split_first()?;
        let may_be_method = *usage == Usage::Call && !rest.is_empty();
        let locals = self.locals.get(head).filter(|_| *usage != Usage::Static).into_iter().flatten();
        let visible = locals.filter(|local| local.reach.contains(&node.start_byte()));
        let path = match visible.max_by_key(|local| local.reach.start) {
            None if *head != UNKNOWN => owned(path),
            Some(local) if !local.class.is_empty() && !rest.is_empty() => {
                [owned(&local.class), owned(rest)].concat()
            }
            _ if may_be_method => owned(&[UNKNOWN, rest.last()?]),
            _ => return None,
        };
        Some(Reference { from: *from, line: node.end_position().row + 1, path, may_be_method })
    }

    pub(super) fn text(&self, node: Node) -> &'t str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// A string's content.
    pub(super) fn unquoted(&self, node: Node) -> &'t str {
        self.text(node).trim_matches(['"', '\'', '`'])
    }

    /// The kind of definition that the present node stands in.
    pub(super) fn within(&self) -> Kind {
        self.outline.definitions[self.scope].kind
    }

    pub(super) fn queue(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) {
        self.queue.extend(nodes.into_iter().map(|node| (node, self.scope)));
    }

    pub(super) fn descend(&mut self, node: Node<'t>) {
        self.queue(children(node));
    }

    pub(super) fn descend_without(&mut self, node: Node<'t>, name: &str) {
        let left_out: Vec<Node> = node.children_by_field_name(name, &mut node.walk()).collect();
        self.queue(children(node).into_iter().filter(|child| !left_out.contains(child)));
    }

    /// Defines what `node` names in its field `name`, and goes on inside it.
    pub(super) fn define(&mut self, node: Node<'t>, kind: Kind, owner: &[&str]) {
        self.define_as(node, field(node, "name"), kind, owner);
        self.descend_without(node, "name");
    }

    /// What is queued or mentioned after this stands in the new definition.
    pub(super) fn define_as(&mut self, node: Node, name: Option<Node>, kind: Kind, owner: &[&str]) {
        let Some((name, text)) = name.map(|name| (name, self.text(name))) else { return };
        let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_$#".contains(c));
        if is_plain && text != "_" && may_be_kept(text) && owner.iter().all(|name| may_be_kept(name)) {
            let lines = (name.start_position().row + 1, node.end_position().row + 1);
            let kind =
                if kind == Kind::Function && self.within().has_methods() { Kind::Method } else { kind };
            let definition =
                Definition { name: text.into(), kind, lines, parent: self.scope, owner: owned(owner) };
            self.scope = self.outline.definitions.len();
            self.outline.definitions.push(definition);
        }
    }

    /// Defines several names that share one declaration. What it refers to counts for the last.
    pub(super) fn define_each(&mut self, node: Node, names: Vec<Node>, kind: Kind) {
        let scope = self.scope;
        for name in names {
            self.scope = scope;
            self.define_as(node, Some(name), kind, &[]);
        }
    }

    pub(super) fn import(&mut self, name: &str, module: Option<&str>, path: &[&str]) {
        if path.iter().copied().chain([name]).chain(module).all(may_be_kept) {
            self.outline.imports.push(Import {
                name: name.into(),
                module: module.map(Into::into),
                path: owned(path),
            });
        }
    }

    pub(super) fn bind_name(&mut self, name: &'t str, reach: Range<usize>, class: Vec<&'t str>) {
        self.locals.entry(name).or_default().push(Local { reach, class });
    }

    /// Makes variables of the names in a pattern.
    pub(super) fn bind(&mut self, pattern: Option<Node<'t>>, reach: Range<usize>, class: Option<Node<'t>>) {
        let class = class.filter(|_| pattern.is_some_and(|pattern| pattern.kind() == "identifier"));
        let class = class.map(|class| self.path(class)).unwrap_or_default();
        for name in pattern.map(names_in).unwrap_or_default() {
            self.bind_name(self.text(name), reach.clone(), class.clone());
        }
    }

    pub(super) fn mention_path(&mut self, node: Node<'t>, path: Vec<&'t str>, usage: Usage) {
        self.mentions.push(Mention { node, from: self.scope, path, usage });
    }

    /// Notes a name such as `a.b.c`, and goes on into whatever else the node holds.
    pub(super) fn mention(&mut self, node: Node<'t>, usage: Usage) {
        let (mut path, start) = self.chain(node);
        if start.is_some() {
            path.insert(0, UNKNOWN);
        }
        self.queue(start);
        self.mention_path(node, path, usage);
    }

    /// Notes the callee of a call, and goes on into its arguments.
    pub(super) fn call(&mut self, node: Node<'t>) {
        field(node, "function").into_iter().for_each(|callee| self.mention(callee, Usage::Call));
        self.descend_without(node, "function");
    }

    /// The name of a type or a module, without pointers and type arguments. Empty for anything else.
    pub(super) fn path(&self, mut node: Node<'t>) -> Vec<&'t str> {
        let is_wrapper = |node: Node| {
            matches!(node.kind(), "generic_type" | "pointer_type" | "reference_type" | "dynamic_type")
                || matches!(node.kind(), "abstract_type" | "type_annotation" | "type")
        };
        while is_wrapper(node)
            && let Some(inner) = field(node, "type").or(field(node, "trait")).or(node.named_child(0))
        {
            node = inner;
        }
        Some(self.chain(node)).filter(|(_, start)| start.is_none()).map(|(path, _)| path).unwrap_or_default()
    }

    /// The names at the end of `node`, and the expression before them if there is one.
    fn chain(&self, mut node: Node<'t>) -> (Vec<&'t str>, Option<Node<'t>>) {
        let mut path = Vec::new();
        loop {
            let (before, name) = match node.kind() {
                "identifier"
                | "type_identifier"
                | "package_identifier"
                | "shorthand_property_identifier"
                | "this"
                | "self"
                | "super"
                | "crate" => {
                    path.insert(0, self.text(node));
                    return (path, None);
                }
                _ if path.len() >= PATH_LIMIT => return (path, Some(node)),
                "generic_type" if !path.is_empty() => (field(node, "type"), None),
                "scoped_identifier" | "scoped_type_identifier" => (field(node, "path"), field(node, "name")),
                "member_expression" => (field(node, "object"), field(node, "property")),
                "nested_type_identifier" => (field(node, "module"), field(node, "name")),
                "attribute" => (field(node, "object"), field(node, "attribute")),
                "selector_expression" => (field(node, "operand"), field(node, "field")),
                "qualified_type" => (field(node, "package"), field(node, "name")),
                _ => return (path, Some(node)),
            };
            path.splice(..0, name.map(|name| self.text(name)));
            let Some(before) = before else { return (path, None) };
            node = before;
        }
    }
}

/// The names that a pattern binds: not its types, keys and default values.
pub(super) fn names_in(pattern: Node<'_>) -> Vec<Node<'_>> {
    let (mut names, mut queue) = (Vec::new(), vec![pattern]);
    while let Some(node) = queue.pop() {
        match node.kind() {
            "identifier" | "shorthand_property_identifier_pattern" | "shorthand_field_identifier" => {
                names.push(node)
            }
            "scoped_identifier" | "attribute" | "subscript" | "member_expression" => {}
            _ => {
                let others = ["type", "right", "condition"].map(|name| field(node, name));
                queue
                    .extend(children(node).into_iter().rev().filter(|child| !others.contains(&Some(*child))));
            }
        }
    }
    names
}
