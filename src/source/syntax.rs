//! The syntax tree of a file, which tree-sitter makes even of broken code.

use tree_sitter::Node;

pub fn parse(text: &str) -> Option<tree_sitter::Tree> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_cuda::LANGUAGE.into()).ok()?;
    parser.parse(text, None)
}

/// Without comments and punctuation.
pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// The declarator inside this one.
fn inner(declarator: Node) -> Option<Node> {
    match declarator.kind() {
        "reference_declarator" | "parenthesized_declarator" => children(declarator).pop(),
        "qualified_identifier" | "template_function" => declarator.child_by_field_name("name"),
        _ => declarator.child_by_field_name("declarator"),
    }
}

/// From the whole declarator in to its name.
pub fn layers(declarator: Option<Node>) -> Vec<Node> {
    std::iter::successors(declarator, |layer| inner(*layer)).collect()
}
