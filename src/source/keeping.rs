//! Makes device code keep each of its variables in memory, where a debugger can trust it.
//!
//! Even with `-G`, NVIDIA's compiler moves variables into registers, and then loses track of some
//! assignments, such as `wide = narrow`. A variable whose address is taken stays in memory. NVRTC
//! also leaves shared arrays undescribed, so each gets a pointer whose type tells its shape.

use tree_sitter::Node;

use super::Program;
use super::rewrite::Edits;
use super::scopes::Scopes;
use super::syntax::{children, layers, parse};
use super::token::tokenize;

/// Begins the name of the pointer to a shared array.
pub const SHARED_PREFIX: &str = "__wb_shared_";

/// The same program on the same lines.
pub fn with_variables_kept(program: &Program) -> Program {
    let (scopes, mut kept) = (Scopes::of(program), program.clone());
    for (index, file) in kept.files.iter_mut().enumerate() {
        let Some(tree) = parse(&file.text) else { continue };
        let starts_device_function = |node: Node| {
            let site = program.site_in(index, node.start_position().row as u32 + 1);
            scopes.functions.iter().any(|it| it.is_device && it.lines.first == site)
        };
        let mut keeper = Keeper { text: &file.text, edits: Edits::default(), closers: Vec::new() };
        let mut pending = vec![(tree.root_node(), false)];
        while let Some((node, mut is_device)) = pending.pop() {
            match node.kind() {
                "function_definition" => {
                    is_device =
                        starts_device_function(node) && !keeper.heading(node).contains(&"constexpr")
                }
                "lambda_expression" => is_device |= keeper.heading(node).contains(&"__device__"),
                _ => {}
            }
            if is_device {
                keeper.visit(node);
            }
            pending.extend(children(node).into_iter().rev().map(|child| (child, is_device)));
        }
        file.text = keeper.finish();
    }
    kept
}

struct Keeper<'k> {
    text: &'k str,
    edits: Edits,
    /// Where the braces end that have been put about loops' bodies.
    closers: Vec<usize>,
}

fn keep(name: &str) -> String {
    format!(" asm volatile(\"\" :: \"l\"(&(const volatile char &)({name})));")
}

impl<'k> Keeper<'k> {
    fn words(&self, start: usize, end: usize) -> Vec<&'k str> {
        tokenize(&self.text[start..end]).iter().map(|token| token.text).collect()
    }

    /// The words of a function or a lambda, up to its body.
    fn heading(&self, node: Node) -> Vec<&'k str> {
        self.words(
            node.start_byte(),
            node.child_by_field_name("body").map_or(node.end_byte(), |body| body.start_byte()),
        )
    }

    /// The statements for all that a declaration, a parameter or a loop over a range declares.
    fn statements(&self, node: Node) -> String {
        let declarators: Vec<_> =
            node.children_by_field_name("declarator", &mut node.walk()).collect();
        let specifiers = self.words(
            node.start_byte(),
            declarators.first().map_or(node.start_byte(), Node::start_byte),
        );
        let statement = |declarator: Node| {
            let layers = layers(Some(declarator));
            let name =
                &self.text[layers.last().filter(|name| name.kind() == "identifier")?.byte_range()];
            match specifiers.contains(&"__shared__") {
                _ if layers.iter().any(|layer| {
                    matches!(layer.kind(), "reference_declarator" | "variadic_declarator")
                }) =>
                {
                    None
                }
                true => Some(format!(
                    " {{ auto *{SHARED_PREFIX}{name} = &{name};{} }}",
                    keep(&format!("{SHARED_PREFIX}{name}"))
                )),
                false => Some(keep(name)),
            }
        };
        declarators.into_iter().filter_map(statement).collect()
    }

    fn visit(&mut self, node: Node) {
        let (field, parent) =
            (|name| node.child_by_field_name(name), node.parent().map_or("", |it| it.kind()));
        let is_statement = matches!(parent, "compound_statement" | "case_statement")
            || parent.starts_with("preproc_");
        match (node.kind(), field("body")) {
            ("declaration", _) if is_statement && !node.has_error() => {
                self.edits.insert(node.end_byte(), self.statements(node))
            }
            ("function_definition" | "lambda_expression", Some(body))
                if body.kind() == "compound_statement" =>
            {
                let list = layers(field("declarator"))
                    .into_iter()
                    .rev()
                    .find_map(|it| it.child_by_field_name("parameters"));
                let parameters = list.map(children).unwrap_or_default().into_iter();
                self.edits.insert(
                    body.start_byte() + 1,
                    parameters.map(|it| self.statements(it)).collect::<String>(),
                );
            }
            ("for_statement" | "for_range_loop", Some(body)) if !node.has_error() => {
                let declaration =
                    if node.kind() == "for_statement" { field("initializer") } else { Some(node) };
                let statements = declaration.map(|it| self.statements(it)).unwrap_or_default();
                let bracket = node.children(&mut node.walk()).find(|child| child.kind() == ")");
                if let Some(bracket) = bracket.filter(|_| !statements.is_empty()) {
                    self.edits.insert(bracket.end_byte(), format!(" {{{statements}"));
                    self.closers.push(body.end_byte());
                }
            }
            _ => {}
        }
    }

    fn finish(mut self) -> String {
        self.closers.iter().for_each(|&at| self.edits.insert(at, "}"));
        self.edits.apply(self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn device_variables_are_kept_and_no_line_moves() {
        let text = "int host(int h) { int g; }\n__device__ constexpr int fixed(int f) { return f; }\n\
            __global__ void k(int *p, int &r) {\n  __shared__ int s[2];\n  int a = 1, b[2];\n\
            for (int i = 0; i < 2; i++)\n    for (int e : b) p[i] = e;\n}\n";
        let kept = with_variables_kept(&Program::from_text("a.cu", text)).main().text.clone();
        let names: Vec<_> =
            kept.split("char &)(").skip(1).filter_map(|it| it.split(')').next()).collect();
        assert_eq!(names, ["p", "__wb_shared_s", "a", "b", "i", "e"]);
        assert_eq!(kept.lines().count(), text.lines().count());
        assert!(kept.contains("p[i] = e;}}\n}"), "{kept}");
    }
}
