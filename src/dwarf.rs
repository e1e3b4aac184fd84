//! Entries of DWARF, the format in which compilers describe a program's variables and types.

#![expect(non_upper_case_globals, reason = "DWARF's own names")]

use addr2line::gimli::{
    self, AttributeValue, DwAt, DwTag, EndianSlice, LittleEndian, UnitOffset, constants::*,
};

pub type Slice<'s> = EndianSlice<'s, LittleEndian>;
pub type Unit<'s> = gimli::Unit<Slice<'s>, usize>;

#[derive(Clone, Copy)]
pub struct Entry<'d, 's> {
    pub dwarf: &'d gimli::Dwarf<Slice<'s>>,
    pub unit: &'d Unit<'s>,
    pub offset: UnitOffset,
}

impl<'s> Entry<'_, 's> {
    pub fn tag(self) -> DwTag {
        self.unit.entry(self.offset).map_or(DW_TAG_null, |entry| entry.tag())
    }

    /// Its own, or that of the declaration which it completes.
    pub fn attribute(self, name: DwAt) -> Option<AttributeValue<Slice<'s>>> {
        let entry = self.unit.entry(self.offset).ok()?;
        entry.attr_value(name).or_else(|| {
            match entry
                .attr_value(DW_AT_abstract_origin)
                .or(entry.attr_value(DW_AT_specification))?
            {
                AttributeValue::UnitRef(offset) => Self { offset, ..self }.attribute(name),
                _ => None,
            }
        })
    }

    pub fn number(self, name: DwAt) -> Option<u64> {
        self.attribute(name)?.udata_value()
    }

    pub fn name(self) -> String {
        let text = self
            .attribute(DW_AT_name)
            .and_then(|name| self.dwarf.attr_string(self.unit, name).ok());
        text.map_or(String::new(), |text| text.to_string_lossy().into_owned())
    }

    pub fn children(self) -> Vec<Self> {
        let collect = || {
            let (mut tree, mut found) =
                (self.unit.entries_tree(Some(self.offset)).ok()?, Vec::new());
            let mut children = tree.root().ok()?.children();
            while let Some(child) = children.next().ok()? {
                found.push(Self { offset: child.entry().offset(), ..self });
            }
            Some(found)
        };
        collect().unwrap_or_default()
    }

    pub fn ranges(self) -> Vec<gimli::Range> {
        let ranges =
            self.unit.entry(self.offset).and_then(|entry| self.dwarf.die_ranges(self.unit, &entry));
        ranges.map_or(Vec::new(), |mut ranges| std::iter::from_fn(|| ranges.next().ok()?).collect())
    }

    /// The expression, if it is one operation.
    pub fn operation(self, name: DwAt) -> Option<gimli::Operation<Slice<'s>>> {
        let mut operations =
            self.attribute(name)?.exprloc_value()?.operations(self.unit.encoding());
        operations.next().ok()?.filter(|_| matches!(operations.next(), Ok(None)))
    }

    pub fn address(self) -> Option<u64> {
        match self.operation(DW_AT_location)? {
            gimli::Operation::Address { address } => Some(address),
            gimli::Operation::AddressIndex { index } => self.dwarf.address(self.unit, index).ok(),
            _ => None,
        }
    }

    /// Its type, and whether that is `const`, with aliases and qualifiers taken off. `None` for `void`.
    pub fn qualified_kind(self) -> (Option<Self>, bool) {
        let Some(AttributeValue::UnitRef(offset)) = self.attribute(DW_AT_type) else {
            return (None, false);
        };
        let kind = Self { offset, ..self };
        match kind.tag() {
            DW_TAG_const_type => (kind.kind(), true),
            DW_TAG_typedef | DW_TAG_volatile_type | DW_TAG_restrict_type => kind.qualified_kind(),
            _ => (Some(kind), false),
        }
    }

    pub fn kind(self) -> Option<Self> {
        self.qualified_kind().0
    }

    /// An array's, the outermost first. One that is not stated is 0.
    pub fn lengths(self) -> Vec<u64> {
        let length = |range: Self| {
            let last = || range.number(DW_AT_upper_bound).map(|last| last.wrapping_add(1));
            range.number(DW_AT_count).or_else(last).unwrap_or(0)
        };
        self.children().into_iter().map(length).collect()
    }

    pub fn bytes(self) -> u64 {
        match self.tag() {
            DW_TAG_array_type => self
                .lengths()
                .into_iter()
                .fold(self.kind().map_or(0, Self::bytes), u64::saturating_mul),
            DW_TAG_pointer_type | DW_TAG_reference_type => 8,
            _ => self.number(DW_AT_byte_size).unwrap_or(0),
        }
    }
}
