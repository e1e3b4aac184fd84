//! What a module that was built with `-G` says of the source's variables.
//! <https://docs.nvidia.com/cuda/ptx-writers-guide-to-interoperability/#debug-information>

#![expect(non_upper_case_globals, reason = "DWARF's own names")]

use std::ops::Range;
use std::sync::Arc;

use addr2line::gimli::{self, AttributeValue, LittleEndian, Reader, UnitOffset, constants::*};
use anyhow::Result;
use rustc_hash::FxHashMap;

use super::data_type::{DataType, Format, Member};
use super::sections::{Sections, instruction_at};
use super::{Module, Space, Variable};
use crate::dwarf::{Entry, Slice};

/// An empty line table. Each unit refers to one, which only ptxas would make from the `.loc` directives.
const NO_LINES: [u8; 17] = [13, 0, 0, 0, 2, 0, 7, 0, 0, 0, 1, 1, 0, 1, 1, 0, 0];

#[derive(Default)]
pub struct Description<'t> {
    /// By the function's index in the module.
    pub routines: FxHashMap<usize, Routine>,
    /// The types of device, constant and shared variables, by their symbols.
    pub symbols: FxHashMap<&'t str, Arc<DataType>>,
}

#[derive(Default)]
pub struct Routine {
    /// The function's own body, then each call that was inlined, after the one that it is in.
    pub bodies: Vec<(String, Range<usize>)>,
    /// The function's own parameters come first.
    pub locals: Vec<Local>,
}

#[derive(Clone)]
pub struct Local {
    pub name: String,
    pub line: u32,
    pub is_parameter: bool,
    pub kind: Arc<DataType>,
    /// An index into [`Routine::bodies`].
    pub body: usize,
    /// The instructions that can name it.
    pub scope: Range<usize>,
    /// One of the function's own variables, and an offset in it. `None` for one in registers, whose
    /// description leaves out some of its assignments.
    pub home: Option<(usize, u64)>,
}

struct Walk<'w, 't> {
    module: &'w Module<'t>,
    sections: &'w Sections<'t>,
    found: Description<'t>,
    /// By entry, and by whether pointers in it were followed.
    types: FxHashMap<(UnitOffset, bool), Arc<DataType>>,
}

/// Where in a function an entry is.
#[derive(Clone)]
struct Inside {
    function: usize,
    body: usize,
    scope: Range<usize>,
}

pub fn describe<'t>(module: &Module<'t>) -> Result<Description<'t>> {
    let sections = Sections::of(module)?;
    let section = |id: gimli::SectionId| {
        let bytes =
            if id == gimli::SectionId::DebugLine { &NO_LINES } else { sections.bytes(id.name()) };
        Ok::<_, gimli::Error>(Slice::new(bytes, LittleEndian))
    };
    let dwarf = gimli::Dwarf::load(section)?;
    let (found, types) = Default::default();
    let (mut walk, mut headers) =
        (Walk { module, sections: &sections, found, types }, dwarf.units());
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        let offset = unit.entries_tree(None)?.root()?.entry().offset();
        walk.types.clear();
        walk.children(Entry { dwarf: &dwarf, unit: &unit, offset }, None);
    }
    Ok(walk.found)
}

/// The function's index, and its instructions from the entry's first to its last.
fn code_of(entry: Entry) -> Option<(usize, Range<usize>)> {
    let ranges = entry.ranges();
    let (function, start) = instruction_at(ranges.iter().map(|range| range.begin).min()?)?;
    let (_, end) = instruction_at(ranges.iter().map(|range| range.end).max()?)?;
    Some((function, start..end))
}

impl<'t> Walk<'_, 't> {
    fn children(&mut self, parent: Entry, inside: Option<&Inside>) {
        for entry in parent.children() {
            match (entry.tag(), code_of(entry), inside) {
                (DW_TAG_variable | DW_TAG_formal_parameter, ..) => self.variable(entry, inside),
                (DW_TAG_subprogram | DW_TAG_inlined_subroutine, Some((function, scope)), _) => {
                    let bodies = &mut self.found.routines.entry(function).or_default().bodies;
                    bodies.push((entry.name(), scope.clone()));
                    let body = bodies.len() - 1;
                    self.children(entry, Some(&Inside { function, body, scope }));
                }
                (DW_TAG_lexical_block, Some((_, scope)), Some(outer)) => {
                    self.children(entry, Some(&Inside { scope, ..outer.clone() }))
                }
                _ => self.children(entry, inside.filter(|_| entry.tag() == DW_TAG_lexical_block)),
            }
        }
    }

    fn variable(&mut self, entry: Entry, inside: Option<&Inside>) {
        let Some(kind) = entry.kind().map(|kind| self.data_type(kind, true)) else { return };
        let expression = entry.attribute(DW_AT_location).and_then(|it| it.exprloc_value());
        let location = expression.and_then(|expression| self.location(expression.0));
        if let Some((symbol, 0)) = location.filter(|_| entry.tag() == DW_TAG_variable) {
            self.found.symbols.insert(symbol, kind.clone());
        }
        let Some(Inside { function: index, body, scope }) = inside.cloned() else { return };
        let home = location.and_then(|(symbol, offset)| {
            let is_own = |it: &Variable| it.name == symbol && it.space != Space::Shared;
            Some((self.module.functions.get(index)?.variables.iter().position(is_own)?, offset))
        });
        self.found.routines.entry(index).or_default().locals.push(Local {
            name: entry.name(),
            line: entry.number(DW_AT_decl_line).unwrap_or(0) as u32,
            is_parameter: entry.tag() == DW_TAG_formal_parameter,
            kind,
            body,
            scope,
            home,
        });
    }

    /// A symbol and an offset, if the expression is an address.
    fn location(&self, mut expression: Slice) -> Option<(&'t str, u64)> {
        expression.read_u8().ok().filter(|&op| DwOp(op) == DW_OP_addr)?;
        let symbol = self.sections.symbol_at(expression.read_u64().ok()?)?;
        let has_offset = expression.read_u8().is_ok_and(|op| DwOp(op) == DW_OP_plus_uconst);
        Some((symbol, if has_offset { expression.read_uleb128().ok()? } else { 0 }))
    }

    /// Only one pointer deep, so that a linked list's type ends.
    fn data_type(&mut self, entry: Entry, follows: bool) -> Arc<DataType> {
        if let Some(known) = self.types.get(&(entry.offset, follows)) {
            return known.clone();
        }
        let bytes = entry.bytes();
        let kind = match (entry.tag(), format(entry)) {
            (DW_TAG_pointer_type | DW_TAG_reference_type | DW_TAG_rvalue_reference_type, _) => {
                let target = entry.kind().filter(|_| follows);
                DataType::Pointer(target.map(|target| self.data_type(target, false))).into()
            }
            (DW_TAG_array_type, _) if let Some(element) = entry.kind() => {
                let wrap = |inner, length| Arc::new(DataType::Array(inner, length));
                entry.lengths().into_iter().rev().fold(self.data_type(element, follows), wrap)
            }
            (_, Some(format)) if matches!(bytes, 1 | 2 | 4 | 8) => {
                DataType::Number(format, bytes as u32).into()
            }
            _ => {
                let members =
                    entry.children().into_iter().filter_map(|it| self.member(it, follows));
                DataType::Struct { bytes, members: members.collect() }.into()
            }
        };
        self.types.entry((entry.offset, follows)).or_insert(kind).clone()
    }

    fn member(&mut self, entry: Entry, follows: bool) -> Option<Member> {
        let offset = match entry.operation(DW_AT_data_member_location) {
            _ if entry.attribute(DW_AT_bit_size).is_some() => return None,
            Some(gimli::Operation::PlusConstant { value }) => value,
            _ => entry.number(DW_AT_data_member_location)?,
        };
        Some(Member { name: entry.name(), offset, kind: self.data_type(entry.kind()?, follows) })
    }
}

fn format(entry: Entry) -> Option<Format> {
    Some(match (entry.attribute(DW_AT_encoding), &*entry.name()) {
        (Some(AttributeValue::Encoding(DW_ATE_float)), _) | (_, "__half") => Format::Real,
        (_, "__nv_bfloat16") => Format::BrainFloat,
        (Some(AttributeValue::Encoding(DW_ATE_boolean)), _) => Format::Truth,
        (Some(AttributeValue::Encoding(DW_ATE_signed | DW_ATE_signed_char)), _) => Format::Signed,
        (Some(_), _) => Format::Unsigned,
        (None, _) if entry.tag() == DW_TAG_enumeration_type => Format::Signed,
        (None, _) => return None,
    })
}
