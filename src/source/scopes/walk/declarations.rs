//! Functions, variables and aliases.

use tree_sitter::Node;

use super::{Walker, children};
use crate::source::scopes::expression::{Expression, Names};
use crate::source::scopes::{Form, Function, Lines, Storage, Usage, Variable, VariableId};
use crate::source::syntax::layers;
use crate::source::token::tokenize;

impl Walker<'_> {
    /// The words before the declarator, with those of the macros among them.
    fn specifiers(&self, node: Node) -> Vec<String> {
        let end =
            node.child_by_field_name("declarator").map_or(node.end_byte(), |it| it.start_byte());
        let tokens = tokenize(&self.text(node)[..end - node.start_byte()]);
        tokens.iter().flat_map(|token| self.words_behind(token.text)).collect()
    }

    pub(super) fn function(&mut self, node: Node) {
        let layers = layers(node.child_by_field_name("declarator"));
        let (specifiers, index) = (self.specifiers(node), self.found.functions.len());
        let has = |word: &str| specifiers.iter().any(|it| it == word);
        self.found.functions.push(Function {
            name: layers.last().map_or("", |name| self.text(*name)).to_owned(),
            lines: self.lines(node),
            is_kernel: has("__global__"),
            is_device: has("__global__") || has("__device__"),
            ..Function::default()
        });
        let outer = self.function.replace(index);
        self.in_scope(node, |walker| {
            let list = layers.iter().rev().find_map(|it| it.child_by_field_name("parameters"));
            for parameter in list.map(children).unwrap_or_default() {
                let declarator = parameter.child_by_field_name("declarator");
                let id = declarator.and_then(|it| walker.declare(parameter, it));
                id.inspect(|&id| walker.found.variables[id].is_parameter = true);
                walker.found.functions[index].parameters.push(id);
            }
            let is_code =
                |it: &Node| matches!(it.kind(), "compound_statement" | "field_initializer_list");
            children(node).into_iter().filter(is_code).for_each(|code| walker.visit(code));
        });
        self.function = outer;
    }

    pub(super) fn declaration(&mut self, node: Node) {
        self.statement = self.lines(node);
        // A class may be defined here too.
        node.child_by_field_name("type")
            .and_then(|kind| kind.child_by_field_name("body"))
            .into_iter()
            .for_each(|body| self.visit(body));
        let declarators: Vec<_> =
            node.children_by_field_name("declarator", &mut node.walk()).collect();
        for declarator in declarators {
            let id = self.declare(node, declarator);
            // `std::vector<int> v(n);` has the shape of a function's declaration.
            let value = ["value", "parameters"].map(|name| declarator.child_by_field_name(name));
            let Some((id, value)) = id.zip(value[0].or(value[1])) else { continue };
            self.found.variables[id].value = Some(self.value_of(value));
            let is_new = value.kind() == "new_expression"
                && value.child_by_field_name("arguments").is_none();
            let is_length = matches!(value.kind(), "parameter_list" | "argument_list")
                && children(value).len() == 1;
            self.found.variables[id].is_sized_only = is_new || is_length;
            let (outer, name) = (self.target.replace(id), self.found.variables[id].name.clone());
            match (declarator.kind(), self.found.variables[id].form) {
                ("function_declarator", _) => self.mention_all_in(value),
                (_, Form::Reference) => self.expression(value, Usage::Unknown, false),
                _ => self.assigned_value(value, &name),
            }
            self.target = outer;
        }
    }

    fn declare(&mut self, node: Node, declarator: Node) -> Option<VariableId> {
        let layers = layers(Some(declarator));
        let has_layer = |kind: &str| layers.iter().any(|layer| layer.kind() == kind);
        let name = self.text(*layers.last().filter(|name| name.kind() == "identifier")?);
        if has_layer("function_declarator") && self.function.is_none() {
            return None;
        }
        let specifiers = self.specifiers(node);
        let has = |word: &str| specifiers.iter().any(|it| it == word);
        let kind = self.plain_type(node.child_by_field_name("type").map_or("", |it| self.text(it)));
        let element = kind.split_once("vector<").and_then(|(_, rest)| rest.strip_suffix('>'));
        let form = if has_layer("reference_declarator") {
            Form::Reference
        } else if has_layer("pointer_declarator") || kind.ends_with('*') {
            Form::Pointer
        } else if has_layer("array_declarator") {
            if node.kind() == "declaration" { Form::Array } else { Form::Pointer }
        } else if element.is_some() {
            Form::Vector
        } else {
            Form::Value
        };
        let is_lasting = ["__shared__", "static", "extern", "volatile"].into_iter().any(has);
        let storage = if has("__constant__") {
            Storage::Constant
        } else if is_lasting || self.function.is_none() {
            Storage::Other
        } else {
            Storage::Private
        };
        let length = |layer: &Node| {
            layer.child_by_field_name("size").map_or(Expression::Unknown, |it| self.value_of(it))
        };
        let arrays = layers.iter().rev().filter(|layer| layer.kind() == "array_declarator");
        let variable = Variable {
            name: name.to_owned(),
            lines: Lines { last: u32::MAX, ..self.lines(declarator) },
            function: self.function,
            kind: element.map_or(kind.clone(), |element| self.plain_type(element.trim())),
            // A loop over a range, or a lambda's caller, gives it a value.
            value: (node.kind() != "declaration").then_some(Expression::Unknown),
            is_const: has("const") || has("constexpr"),
            lengths: arrays.map(length).collect(),
            hides: self.variable(name).filter(|&id| self.found.variables[id].function.is_some()),
            form,
            storage,
            ..Variable::default()
        };
        let id = self.found.variables.len();
        self.found.variables.push(variable);
        self.scopes.last_mut()?.insert(name.to_owned(), (id, self.branches));
        Some(id)
    }

    pub(super) fn alias(&mut self, node: Node) {
        let field = |name| node.child_by_field_name(name);
        let layers = layers(field("declarator").or(field("name")));
        let Some((name, kind)) = layers.last().zip(field("type")) else { return };
        let stars = "*".repeat(layers.len() - 1);
        self.aliases.insert(self.text(*name).to_owned(), self.plain_type(self.text(kind)) + &stars);
    }
}
