//! What a built library's debugging information says: lines, types and variables. Addresses are
//! offsets in the library.

#![expect(non_upper_case_globals, reason = "DWARF's own names")]

use std::sync::Arc;

use addr2line::gimli::{self, AttributeValue, LittleEndian, UnitOffset, constants::*};
use anyhow::Result;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use rustc_hash::FxHashMap;

use super::cache::{Built, FileNames};
use super::symbols::{Symbols, plain_name, read};
use super::types::{Layout, Member, Parameter, Scalar};
use crate::dwarf::Entry;
use crate::run::Site;
use crate::source::Program;

type Slice = crate::dwarf::Slice<'static>;
type Unit = crate::dwarf::Unit<'static>;

pub struct Debugging {
    dwarf: Arc<gimli::Dwarf<Slice>>,
    lines: addr2line::Context<Slice>,
    files: FileNames,
    units: Vec<Unit>,
    /// Functions and variables by their addresses.
    entries: FxHashMap<u64, Key>,
    properties: Option<Key>,
    /// The start, size and symbol of each function and variable, in order.
    symbols: Vec<(u64, u64, SymbolKind, &'static str)>,
}

/// A unit's index, and an entry in it.
type Key = (usize, UnitOffset);

impl Debugging {
    pub fn open(library: &Built, program: &Program) -> Result<Self> {
        // A worker opens one or two, and needs them to its end.
        let elf = Symbols::of(read(&library.path)?.leak())?;
        let section = |id: gimli::SectionId| {
            let data = elf.0.section_by_name(id.name()).and_then(|section| section.data().ok());
            Ok::<_, gimli::Error>(Slice::new(data.unwrap_or_default(), LittleEndian))
        };
        let dwarf = Arc::new(gimli::Dwarf::load(section)?);
        let sized = elf.defined().filter(|(_, symbol)| symbol.size() > 0);
        let mut symbols: Vec<_> =
            sized.map(|(name, it)| (it.address(), it.size(), it.kind(), name)).collect();
        symbols.sort_unstable_by_key(|symbol| symbol.0);
        let mut all = Self {
            lines: addr2line::Context::from_arc_dwarf(dwarf.clone())?,
            files: library.file_names(program),
            units: Vec::new(),
            entries: FxHashMap::default(),
            properties: None,
            symbols,
            dwarf: dwarf.clone(),
        };
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            all.index(dwarf.unit(header)?)?;
        }
        // The first look-up reads the line tables, and must not fall between a program's own timing events.
        all.symbols.iter().find(|symbol| symbol.3 == "main").map(|main| all.site(main.0));
        Ok(all)
    }

    fn index(&mut self, unit: Unit) -> Result<()> {
        let mut entries = unit.entries();
        while let Some(found) = entries.next_dfs()? {
            let (entry, key) = (
                Entry { dwarf: &self.dwarf, unit: &unit, offset: found.offset() },
                (self.units.len(), found.offset()),
            );
            let address = match found.tag() {
                DW_TAG_subprogram
                    if found.has_attr(DW_AT_low_pc) || found.has_attr(DW_AT_ranges) =>
                {
                    entry.ranges().first().map(|it| it.begin)
                }
                DW_TAG_variable if found.has_attr(DW_AT_location) => entry.address(),
                DW_TAG_structure_type
                    if found.has_attr(DW_AT_byte_size) && entry.name() == "cudaDeviceProp" =>
                {
                    self.properties = Some(key);
                    None
                }
                _ => None,
            };
            self.entries.extend(address.map(|address| (address, key)));
        }
        self.units.push(unit);
        Ok(())
    }

    fn entry(&self, (unit, offset): Key) -> Entry<'_, 'static> {
        Entry { dwarf: &self.dwarf, unit: &self.units[unit], offset }
    }

    /// The innermost line of the program, through inlined calls. For a return address, pass the byte before it.
    pub fn site(&self, address: u64) -> Option<Site> {
        let mut frames = self.lines.find_frames(address).skip_all_loads().ok()?;
        while let Some(frame) = frames.next().ok()? {
            let site = frame.location.and_then(|at| self.files.site(at.file?, at.line?));
            if site.as_ref().is_some_and(|site| site.header.as_deref() != Some("workbench.h")) {
                return site;
            }
        }
        None
    }

    /// The first of these addresses that is on a line of the program's own.
    pub fn innermost_site(frames: &[u64], library: &Built, program: &Program) -> Option<Site> {
        let all = Self::open(library, program).ok()?;
        frames.iter().find_map(|&frame| all.site(frame))
    }

    /// The line that declares the variable at this address.
    pub fn declaration(&self, address: u64) -> Option<Site> {
        let entry = self.entry(*self.entries.get(&address)?);
        let AttributeValue::FileIndex(index) = entry.attribute(DW_AT_decl_file)? else {
            return None;
        };
        let header = entry.unit.line_program.as_ref()?.header();
        let file = header.file(index)?;
        let text = |value| {
            Some(self.dwarf.attr_string(entry.unit, value).ok()?.to_string_lossy().into_owned())
        };
        let folder = file.directory(header).and_then(text).unwrap_or_default();
        let path = std::path::Path::new(&folder).join(text(file.path_name())?);
        self.files.site(path.to_str()?, entry.number(DW_AT_decl_line)? as u32)
    }

    /// Those of the function that starts at this address.
    pub fn parameters(&self, address: u64) -> Vec<Parameter> {
        let Some(&key) = self.entries.get(&address) else { return Vec::new() };
        let unpacked = self.entry(key).children().into_iter().flat_map(|child| match child.tag() {
            DW_TAG_GNU_formal_parameter_pack => child.children(),
            _ => vec![child],
        });
        unpacked
            .filter(|child| child.tag() == DW_TAG_formal_parameter)
            .map(Entry::parameter)
            .collect()
    }

    /// How this toolkit lays out `cudaDeviceProp`, if the program uses it.
    pub fn properties(&self) -> Option<Layout> {
        self.properties.map(|key| self.entry(key).layout())
    }

    fn symbol_at(&self, address: u64, kind: SymbolKind) -> Option<(u64, u64, &'static str)> {
        let after = self.symbols.partition_point(|symbol| symbol.0 <= address);
        let &(start, bytes, found, name) = self.symbols.get(after.checked_sub(1)?)?;
        (found == kind && address - start < bytes).then_some((start, bytes, name))
    }

    /// The name of the global variable that holds an address, the offset in it, and its size.
    pub fn global_at(&self, address: u64) -> Option<(String, u64, u64)> {
        self.symbol_at(address, SymbolKind::Data)
            .map(|(start, bytes, name)| (plain_name(name), address - start, bytes))
    }

    /// The same for a local variable of the function that is at `code`. `place` counts from the top of its frame.
    pub fn local_at(&self, code: u64, place: i64) -> Option<(String, u64, u64)> {
        let function = self.entry(*self.entries.get(&self.symbol_at(code, SymbolKind::Text)?.0)?);
        let base = match function.operation(DW_AT_frame_base)? {
            gimli::Operation::CallFrameCFA => 0,
            // The frame pointer lies below the return address and its own saved value.
            gimli::Operation::Register { register: gimli::X86_64::RBP }
                if cfg!(target_arch = "x86_64") =>
            {
                -16
            }
            _ => return None,
        };
        let mut pending = function.children();
        let mut holders = Vec::new();
        while let Some(entry) = pending.pop() {
            if let Some(gimli::Operation::FrameOffset { offset }) = entry.operation(DW_AT_location)
            {
                let (within, bytes) =
                    ((place - base - offset) as u64, entry.kind().map_or(0, Entry::bytes));
                holders.extend((within < bytes).then(|| (entry.name(), within, bytes)));
            } else if entry.ranges().iter().any(|range| (range.begin..range.end).contains(&code)) {
                pending.extend(entry.children());
            }
        }
        // Optimized code gives one place to variables that are never alive together.
        holders.into_iter().max_by_key(|&(_, within, bytes)| bytes - within)
    }
}

impl Entry<'_, '_> {
    fn scalar(self) -> Option<Scalar> {
        let AttributeValue::Encoding(encoding) = self.attribute(DW_AT_encoding)? else {
            return None;
        };
        let is_signed = matches!(encoding, DW_ATE_signed | DW_ATE_signed_char);
        Some(Scalar { bytes: self.bytes() as u32, is_real: encoding == DW_ATE_float, is_signed })
    }

    fn layout(self) -> Layout {
        let member = |entry: Self| {
            let (kind, offset) = (entry.kind()?, entry.number(DW_AT_data_member_location)?);
            let element = kind.kind().filter(|_| kind.tag() == DW_TAG_array_type);
            Some(Member {
                name: entry.name(),
                offset,
                bytes: kind.bytes(),
                element_bytes: element.map(Self::bytes).filter(|&it| it > 0),
            })
        };
        let is_struct = matches!(self.tag(), DW_TAG_structure_type | DW_TAG_class_type);
        let members = if is_struct {
            self.children().into_iter().filter_map(member).collect()
        } else {
            Vec::new()
        };
        Layout {
            bytes: self.bytes(),
            is_real: self.scalar().is_some_and(|scalar| scalar.is_real),
            members,
        }
    }

    fn parameter(self) -> Parameter {
        let Some(kind) = self.kind() else { return Parameter::Struct { bytes: 0 } };
        match (kind.tag(), kind.scalar(), kind.qualified_kind()) {
            (DW_TAG_pointer_type | DW_TAG_reference_type, _, (target, is_read_only)) => {
                Parameter::Pointer {
                    to: Arc::new(target.map(Self::layout).unwrap_or_default()),
                    is_read_only,
                }
            }
            (_, Some(scalar), _) => Parameter::Number(scalar),
            _ => Parameter::Struct { bytes: kind.bytes() as u32 },
        }
    }
}
