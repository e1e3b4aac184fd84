//! Leaves what NVRTC may see: annotated items, and the types and constants that they reach.
//! Host functions are blanked, so calling one from a kernel fails as it does under nvcc.

use std::collections::{HashMap, HashSet};

use super::parsed::{Parsed, ParsedFile};
use crate::source::item::{Item, Shape};
use crate::source::parameters::{declarator, parameter_list, parameter_name};
use crate::source::rewrite::Edits;
use crate::source::token::Token;

/// A file's index, and an item's index in it.
type Place = (usize, usize);

pub fn device_edits(parsed: &Parsed) -> Vec<Edits> {
    let kept = reached(parsed);
    let edit = |(index, file): (usize, &ParsedFile)| {
        let mut edits = Edits::default();
        for (number, item) in file.outline.items.iter().enumerate() {
            if !kept.contains(&(index, number)) {
                edits.blank(&file.code[item.tokens.clone()]);
                continue;
            }
            edits.blank(&host_members(parsed, file, item));
            annotate_constexpr(parsed, file, item, &mut edits);
            fold_real_constant(parsed, file, item, &mut edits);
        }
        edits
    };
    parsed.files.iter().enumerate().map(edit).collect()
}

fn reached(parsed: &Parsed) -> HashSet<Place> {
    let mut declared: HashMap<&str, Vec<Place>> = HashMap::new();
    let mut pending = Vec::new();
    for (index, file) in parsed.files.iter().enumerate() {
        for (number, item) in file.outline.items.iter().enumerate() {
            if is_root(parsed, file, item) {
                pending.push((index, number));
            } else if may_be_on_device(parsed, file, item) {
                for name in item.names(&file.code) {
                    declared.entry(file.code[name].text).or_default().push((index, number));
                }
            }
        }
    }
    let item_at = |(index, number): Place| &parsed.files[index].outline.items[number];
    let mut kept = HashSet::new();
    while let Some(place) = pending.pop() {
        if !kept.insert(place) {
            continue;
        }
        let (file, item) = (&parsed.files[place.0], item_at(place));
        let dropped: HashSet<_> =
            host_members(parsed, file, item).iter().map(|token| token.start).collect();
        let tokens: Vec<_> = file.code[item.tokens.clone()]
            .iter()
            .filter(|t| !dropped.contains(&t.start))
            .copied()
            .collect();
        // nvcc lets a constant use a constexpr host function, but does not let device code call one.
        let is_device_code = matches!(item.shape, Shape::Function { .. })
            && parsed.annotations(file, item).on_device();
        let mut words = parsed.words(&tokens);
        if let Shape::Function { parameters, .. } = item.shape {
            let hiding = parameter_list(&file.code, parameters)
                .filter_map(|parameter| parameter_name(declarator(parameter)));
            // A parameter hides a constant of its name, but `struct cell *cell` still needs its type.
            let is_constant = |place: &Place| {
                parsed.files[place.0].head_has(item_at(*place), "const")
                    && matches!(item_at(*place).shape, Shape::Other)
                    && !parsed.files[place.0].head_has(item_at(*place), "typedef")
            };
            for name in hiding.filter(|name| {
                declared.get(name).is_some_and(|places| places.iter().all(is_constant))
            }) {
                words.remove(name);
            }
        }
        let named = words.into_iter().filter_map(|word| declared.get(word)).flatten();
        pending.extend(named.filter(|&&next| {
            !(is_device_code && matches!(item_at(next).shape, Shape::Function { .. }))
        }));
    }
    kept
}

fn is_root(parsed: &Parsed, file: &ParsedFile, item: &Item) -> bool {
    if let [using, namespace, .., name, _] = &file.code[item.tokens.clone()]
        && (using.text, namespace.text) == ("using", "namespace")
    {
        let mut own = parsed.files.iter().flat_map(|file| &file.outline.namespaces);
        return own.any(|own| own == name.text);
    }
    parsed.annotations(file, item).on_device()
        || matches!(&item.shape, Shape::Class { members } if members.iter().any(|member| is_root(parsed, file, member)))
}

/// Types and constants may; host functions and host variables may not.
fn may_be_on_device(parsed: &Parsed, file: &ParsedFile, item: &Item) -> bool {
    let words = parsed.words(&file.code[item.head.clone()]);
    let has = |wanted: &[&str]| wanted.iter().any(|word| words.contains(word));
    match item.shape {
        Shape::Class { .. } => true,
        Shape::Function { .. } => has(&["constexpr"]),
        Shape::MacroUse => {
            has(&["typedef", "struct", "enum", "const", "constexpr"]) && !has(&["return"])
        }
        Shape::Other => {
            let is_forward =
                has(&["struct", "class", "union"]) && (item.tokens.len() == 3 || item.is_template);
            let is_pointer = file.head_has(item, "*");
            is_forward
                || has(&["typedef", "using", "enum", "namespace", "constexpr"])
                || (has(&["const"]) && !is_pointer && !has(&["string", "vector", "extern"]))
        }
    }
}

/// The tokens of a class's host methods and host statics.
fn host_members<'p>(parsed: &Parsed<'p>, file: &ParsedFile<'p>, item: &Item) -> Vec<Token<'p>> {
    let Shape::Class { members } = &item.shape else { return Vec::new() };
    let tokens_of = |member: &Item| {
        let is_host = match member.shape {
            Shape::Function { .. } => {
                !parsed.annotations(file, member).on_device()
                    && !["default", "delete", "constexpr"]
                        .iter()
                        .any(|word| file.head_has(member, word))
                    || file.head_has(member, "operator")
                        && file.head_has(member, "delete")
                        && !file.head_has(member, "__device__")
            }
            _ => file.head_has(member, "static") && !may_be_on_device(parsed, file, member),
        };
        if is_host {
            file.code[member.tokens.clone()].to_vec()
        } else {
            host_members(parsed, file, member)
        }
    };
    members.iter().flat_map(tokens_of).collect()
}

/// NVRTC refuses any function without an execution space, even one that only constants use.
fn annotate_constexpr(parsed: &Parsed, file: &ParsedFile, item: &Item, edits: &mut Edits) {
    match &item.shape {
        Shape::Class { members } => {
            members.iter().for_each(|member| annotate_constexpr(parsed, file, member, edits))
        }
        Shape::Function { .. } if !parsed.annotations(file, item).on_device() => {
            if let Some(keyword) =
                file.code[item.head.clone()].iter().find(|token| token.text == "constexpr")
            {
                edits.insert(keyword.start, "__device__ ");
            }
        }
        _ => {}
    }
}

/// NVRTC works out `const float b = a * a;` at compile time only if both are `constexpr`.
fn fold_real_constant(parsed: &Parsed, file: &ParsedFile, item: &Item, edits: &mut Edits) {
    let head = match &file.code[item.head.clone()] {
        [first, rest @ ..] if first.text == "static" => rest,
        whole => whole,
    };
    let is_given = file.code.get(item.head.end).is_some_and(|token| token.text == "=");
    if let [keyword, kind, _name] = head
        && keyword.text == "const"
        && is_given
        && !parsed.annotations(file, item).on_device()
        && !matches!(kind.text, "int" | "unsigned" | "long" | "short" | "char" | "size_t")
    {
        edits.replace(keyword.span(), "constexpr");
    }
}
