//! What expressions do with the variables in them.

use tree_sitter::Node;

use super::{Walker, children};
use crate::source::scopes::expression::Names;
use crate::source::scopes::{Argument, Call, Mention, Usage, VariableId};
use crate::source::token::tokenize;

/// A macro that reaches more words than this is followed no further.
const MAX_WORDS: usize = 256;

fn operator<'t>(node: Node<'t>) -> &'t str {
    node.child_by_field_name("operator").map_or("", |operator| operator.kind())
}

impl Walker<'_> {
    /// `usage` is what becomes of the whole expression.
    pub(super) fn expression(&mut self, node: Node, usage: Usage, is_indirect: bool) {
        let field = |name| node.child_by_field_name(name);
        self.deeper(|walker| {
            let mut pass_on = |part: Option<Node>, usage, is_indirect| {
                part.into_iter().for_each(|part| walker.expression(part, usage, is_indirect))
            };
            match node.kind() {
                "identifier" => walker.mention(walker.text(node), usage, is_indirect),
                "parenthesized_expression" => pass_on(children(node).pop(), usage, is_indirect),
                "cast_expression" => pass_on(field("value"), usage, is_indirect),
                "sizeof_expression" => pass_on(field("value"), Usage::Measured, false),
                "update_expression" => {
                    pass_on(field("argument"), Usage::Updated, false);
                    let is_alone = |it: Node| {
                        matches!(
                            it.kind(),
                            "expression_statement" | "for_statement" | "comma_expression"
                        )
                    };
                    // In `*p++ = 1` the value is used as well.
                    pass_on(
                        field("argument").filter(|_| !node.parent().is_some_and(is_alone)),
                        usage,
                        is_indirect,
                    );
                }
                "pointer_expression" if operator(node) == "&" => {
                    pass_on(field("argument"), Usage::Unknown, false)
                }
                "pointer_expression" => pass_on(field("argument"), usage, true),
                "subscript_expression" => {
                    pass_on(field("argument"), usage, true);
                    field("indices").into_iter().for_each(|index| walker.visit_children(index));
                }
                "field_expression" => {
                    pass_on(field("argument"), usage, is_indirect || operator(node) == "->");
                    let name = field("field").map_or("", |name| walker.text(name));
                    walker.found.members.push((name.to_owned(), walker.statement.clone()));
                }
                "binary_expression" if matches!(operator(node), "+" | "-") && is_indirect => {
                    pass_on(field("left"), usage, true);
                    pass_on(field("right"), Usage::Read, false);
                }
                // It may be `cin >> x`.
                "binary_expression" if operator(node) == ">>" => {
                    pass_on(field("left"), Usage::Read, false);
                    pass_on(field("right"), Usage::Unknown, false);
                }
                "binary_expression" if matches!(operator(node), "&&" | "||") => walker.branch(node),
                "conditional_expression" => walker.branch(node),
                "assignment_expression" => walker.assignment(node),
                "call_expression" => walker.call(node, None),
                "lambda_expression" => walker.visit(node),
                "gnu_asm_expression" => walker.mention_all_in(node),
                _ => walker.visit_children(node),
            }
        });
    }

    fn assignment(&mut self, node: Node) {
        let field = |name| node.child_by_field_name(name);
        let Some((left, right)) = field("left").zip(field("right")) else { return };
        let is_direct = !["[", "*", "->"].iter().any(|sign| self.text(left).contains(sign));
        let target = self.root_variable(left).filter(|_| is_direct);
        let outer = std::mem::replace(&mut self.target, target);
        self.assigned_value(right, self.text(left));
        self.target = outer;
        let usage = if operator(node) == "=" { Usage::Assigned } else { Usage::Updated };
        self.expression(left, usage, false);
    }

    pub(super) fn assigned_value(&mut self, value: Node, to: &str) {
        match uncast(value) {
            call if call.kind() == "call_expression" => self.call(call, Some(to)),
            _ => self.expression(value, Usage::Read, false),
        }
    }

    fn call(&mut self, node: Node, result_to: Option<&str>) {
        let Some(callee) = node.child_by_field_name("function") else { return };
        let name = self.text(callee).split('<').next().and_then(|it| it.rsplit("::").next());
        let arguments = node.child_by_field_name("arguments").map(children).unwrap_or_default();
        let call = self.found.calls.len();
        self.found.calls.push(Call {
            function: name.unwrap_or_default().trim().to_owned(),
            lines: self.lines(node),
            arguments: arguments.iter().map(|argument| self.argument(*argument)).collect(),
            result_to: result_to.map(str::to_owned),
        });
        let is_size = self.text(callee).ends_with(".size");
        self.expression(callee, if is_size { Usage::Measured } else { Usage::Unknown }, false);
        let configuration = children(node).into_iter().find(|it| it.kind() == "kernel_call_syntax");
        configuration.into_iter().for_each(|part| self.visit_children(part));
        for (position, argument) in arguments.into_iter().enumerate() {
            self.expression(without_data(argument, self), Usage::Passed { call, position }, false);
        }
    }

    fn argument(&self, node: Node) -> Argument {
        let plain = uncast(node);
        let is_address = plain.kind() == "pointer_expression" && operator(plain) == "&";
        let named = plain.child_by_field_name("argument").filter(|_| is_address).unwrap_or(plain);
        Argument {
            text: self.text(uncast(without_data(named, self))).chars().take(80).collect(),
            variable: self.root_variable(node),
            value: self.value_of(node),
            is_cast: plain != node,
            is_address,
        }
    }

    pub(super) fn root_variable(&self, node: Node) -> Option<VariableId> {
        let mut node = uncast(without_data(node, self));
        while let Some(part) =
            node.child_by_field_name("argument").or(node.child_by_field_name("left"))
        {
            node = uncast(without_data(part, self));
        }
        self.variable(self.text(node))
    }

    /// The word itself, and those of the macros that it leads to.
    pub(super) fn words_behind(&self, word: &str) -> Vec<String> {
        let (mut words, mut next) = (vec![word.to_owned()], 0);
        while next < words.len().min(MAX_WORDS) {
            for word in self.macros.get(&words[next]).map(|it| it.words()).unwrap_or_default() {
                words.extend((!words.contains(&word)).then_some(word));
            }
            next += 1;
        }
        words
    }

    pub(super) fn mention_all_in(&mut self, node: Node) {
        for token in tokenize(self.text(node)) {
            self.mention(token.text, Usage::Unknown, false);
        }
    }

    fn mention(&mut self, name: &str, usage: Usage, is_indirect: bool) {
        if name == "cout" {
            self.found.printed.push(self.statement.first.clone());
        }
        if !self.is_macro(name) {
            return self.mention_variable(name, usage, is_indirect);
        }
        for word in self.words_behind(name) {
            if word == "return" {
                self.note_return(None);
            }
            self.mention_variable(&word, Usage::Unknown, false);
            self.found.members.push((word, self.statement.clone()));
        }
    }

    fn mention_variable(&mut self, name: &str, usage: Usage, is_indirect: bool) {
        let Some((id, branches)) = self.binding(name) else { return };
        self.found.variables[id].mentions.push(Mention {
            statement: self.statement.clone(),
            feeds_itself: self.target == Some(id),
            is_conditional: self.branches > branches,
            order: self.mentions,
            usage,
            is_indirect,
        });
        self.mentions += 1;
        if let Some(target) = self.target.filter(|&target| target != id) {
            self.found.variables[target].sources.push(id);
        }
    }
}

/// Without the brackets and C casts around it.
fn uncast(mut node: Node) -> Node {
    loop {
        let inner = match node.kind() {
            "cast_expression" => node.child_by_field_name("value"),
            "parenthesized_expression" => children(node).pop(),
            _ => None,
        };
        match inner {
            Some(inner) => node = inner,
            None => return node,
        }
    }
}

/// `v` for `v.data()`.
fn without_data<'t>(node: Node<'t>, walker: &Walker) -> Node<'t> {
    let callee =
        node.child_by_field_name("function").filter(|it| walker.text(*it).ends_with(".data"));
    callee.and_then(|callee| callee.child_by_field_name("argument")).unwrap_or(node)
}
