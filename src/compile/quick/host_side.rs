//! Makes plain C++ of a file: kernels become stubs, and device functions lose their bodies.

use super::launch::rewrite_launches;
use super::parsed::{Parsed, ParsedFile};
use crate::source::item::{Item, Shape};
use crate::source::parameters::{declarator, parameter_list, parameter_name};
use crate::source::rewrite::Edits;
use crate::source::token::{Token, closing};

/// A static local of each stub. Its symbol carries the kernel's mangled name, and the worker puts
/// the stub's own address in it, which a template or an overload could not easily name.
pub const KERNEL_MARK: &str = "__wb_kernel";

/// Adds the qualified name of each device variable to `variables`.
pub fn host_edits(parsed: &Parsed, file: &ParsedFile, variables: &mut Vec<String>) -> Edits {
    let mut side =
        HostSide { parsed, file, variables, edits: Edits::default(), blanked: Vec::new() };
    file.outline.items.iter().for_each(|item| side.item(item, false));
    let HostSide { mut edits, blanked, .. } = side;
    let is_left =
        |token: &&Token| token.directive.is_some() || blanked.binary_search(&token.start).is_err();
    rewrite_launches(&file.tokens.iter().filter(is_left).copied().collect::<Vec<_>>(), &mut edits);
    edits
}

struct HostSide<'a, 'p> {
    parsed: &'a Parsed<'p>,
    file: &'a ParsedFile<'p>,
    variables: &'a mut Vec<String>,
    edits: Edits,
    /// Where each token of a replaced body starts, in order.
    blanked: Vec<usize>,
}

impl HostSide<'_, '_> {
    fn item(&mut self, item: &Item, is_member: bool) {
        let annotations = self.parsed.annotations(self.file, item);
        match &item.shape {
            &Shape::Function { parameters, body: Some(body) } if annotations.global => {
                let (addresses, arguments) = self.argument_names(parameters);
                self.replace_body(
                    item,
                    body,
                    format!("static __wb::__kernel_t {KERNEL_MARK}; {addresses}__wb::launch(&{KERNEL_MARK}{arguments});"),
                );
            }
            &Shape::Function { body: Some(body), .. }
                if annotations.device && !annotations.host =>
            {
                if self.file.head_has(item, "constexpr") {
                    return;
                }
                self.replace_body(item, body, "__builtin_trap();".to_owned());
                // Members and templates are spared: nvcc lets `__host__ __device__` code name them.
                let head = &self.file.code[item.head.clone()];
                if let Some(mark) = head.iter().find(|token| token.text == "__device__")
                    && !(is_member || item.is_template || self.file.head_has(item, ":"))
                {
                    self.edits.replace(mark.span(), "__WB_DEVICE_ONLY");
                }
            }
            Shape::Class { members } if !annotations.device => {
                members.iter().for_each(|member| self.item(member, true))
            }
            Shape::Class { .. } | Shape::Other if annotations.device && !annotations.shared => {
                let names =
                    item.names(&self.file.code).into_iter().map(|at| self.file.code[at].text);
                self.variables.extend(names.map(|name| format!("{}{name}", item.scope)));
            }
            _ => {}
        }
    }

    fn replace_body(&mut self, item: &Item, open: usize, text: String) {
        // An unclosed body is left for the compiler to complain of.
        let Some(close) = closing(&self.file.code[..item.tokens.end], open) else { return };
        let body = &self.file.code[open + 1..close];
        self.edits.insert(self.file.code[open].end(), text);
        self.edits.blank(body);
        self.blanked.extend(body.iter().map(|token| token.start));
    }

    /// `, a, b` for the parameters at `open`. Those without a name are given one.
    /// A reference travels as its address, so the first string declares those.
    fn argument_names(&mut self, open: usize) -> (String, String) {
        let (mut addresses, mut names) = (String::new(), String::new());
        for (number, declarator) in
            parameter_list(&self.file.code, open).map(declarator).enumerate()
        {
            let Some(last) = declarator.last().filter(|last| last.text != "void") else { continue };
            let mut name = parameter_name(declarator)
                .map_or_else(|| format!("__wb_unnamed_{number}"), str::to_owned);
            if parameter_name(declarator).is_none() {
                self.edits.insert(last.end(), format!(" {name}"));
            }
            if declarator.iter().any(|token| token.text == "&") {
                addresses += &format!("auto *__wb_at_{number} = __builtin_addressof({name}); ");
                name = format!("__wb_at_{number}");
            }
            let pack = if declarator.iter().any(|token| token.text == ".") { "..." } else { "" };
            names += &format!(", {name}{pack}");
        }
        (addresses, names)
    }
}
