//! The program's kernels and variables, as `compile::sim` built them.

use std::ffi::{CStr, c_char, c_void};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

use super::memory::{Region, RegionId, Regions, Space};
use crate::compile::{LineTable, signature};
use crate::device::{Address, library_base};
use crate::run::{Element, Site};
use crate::source::Program;

pub type Call = unsafe extern "C" fn(function: *const c_void, arguments: *const *const c_void);

/// As in `prelude.h`.
#[repr(C)]
struct RawKernel {
    signature: *const c_char,
    name: *const c_char,
    function: *const c_void,
    call: Option<Call>,
}

#[repr(C)]
struct RawVariable {
    name: *const c_char,
    address: Address,
    bytes: u64,
    element_bytes: u64,
}

pub struct KernelInfo {
    pub signature: String,
    pub name: String,
    pub function: *const c_void,
    pub call: Call,
    pub max_threads: u32,
    pub static_shared_bytes: u64,
    pub max_dynamic_shared_bytes: u64,
}

pub struct Library {
    pub base: Address,
    pub kernels: Vec<KernelInfo>,
    pub variables: Range<RegionId>,
    /// The last of them is the dynamic one.
    pub shared: Range<RegionId>,
    pub dynamic_shared: RegionId,
    dynamic_name: *const *const c_char,
    /// Whether arithmetic has made a NaN or an infinity since the last call.
    pub take_float_trouble: extern "C" fn() -> bool,
    /// Constants, and data that is none of the program's variables.
    unwatched: Vec<Range<Address>>,
    writable: Vec<Range<Address>>,
    lines: LineTable,
}

const SHARED_TAG: &str = "B9wb_shared";
const BOUND_TAG: &str = "B8wb_bound";

fn text(string: *const c_char) -> String {
    // SAFETY: the library's tables hold C strings.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}

/// # Safety
/// `first` begins a table that ends with an entry whose first field, a pointer, is null.
unsafe fn table<'t, T: 't>(first: *const T) -> impl Iterator<Item = &'t T> {
    // SAFETY: as the caller promises.
    (0..)
        .map(move |index| unsafe { &*first.add(index) })
        .take_while(|&entry| unsafe { *std::ptr::from_ref(entry).cast::<usize>() != 0 })
}

impl Library {
    pub fn load(path: &Path, program: &Program) -> Result<(Self, Regions)> {
        use libloading::os::unix::{Library, RTLD_NOW};
        // SAFETY: we built the library, and each symbol below has the type that `prelude.h` gives it.
        let library =
            unsafe { Library::open(Some(path), RTLD_NOW) }.map_err(crate::device::unlinked)?;
        let library = Box::leak(Box::new(library));
        let find = |name: &str| unsafe { library.get::<*const c_void>(name) }.map(|symbol| *symbol);
        let base = library_base(find("wb_kernels")? as usize)
            .context("the kernels were not loaded")? as Address;
        let mut regions = Regions::new(base)
            .context("cannot reserve addresses for the simulator. Lift `ulimit -v`")?;

        let bytes = std::fs::read(path)?;
        let file = object::File::parse(&*bytes)?;
        let symbols: Vec<_> = file.symbols().filter(|symbol| symbol.is_definition()).collect();
        for variable in unsafe { table(find("wb_variables")?.cast::<RawVariable>()) } {
            let region = Region::new(
                &text(variable.name),
                Space::Variable,
                variable.address,
                variable.bytes,
            );
            let id = regions.add_variable(region);
            regions.all[id].element =
                Some(Element { bytes: variable.element_bytes as u32, is_real: false });
        }
        let variables = 1..regions.all.len();
        for symbol in symbols
            .iter()
            .filter(|symbol| symbol.name().is_ok_and(|name| name.contains(SHARED_TAG)))
        {
            let name = signature(&symbol.name()?.replace(SHARED_TAG, ""));
            let name = name.rsplit("::").next().unwrap_or_default();
            regions.add_variable(Region::new(
                name,
                Space::Shared,
                base + symbol.address(),
                symbol.size(),
            ));
        }
        let dynamic = Region::new(
            "",
            Space::Shared,
            find("wb_dynamic_shared")? as Address,
            super::MAX_SHARED_BYTES,
        );
        let dynamic_shared = regions.add_variable(dynamic);

        let span = |start, size| base + start..base + start + size;
        let is_constant = |section: &object::Section| {
            matches!(section.kind(), SectionKind::ReadOnlyData | SectionKind::ReadOnlyString)
        };
        let constants = file
            .sections()
            .filter(is_constant)
            .map(|section| span(section.address(), section.size()));
        let data = symbols
            .iter()
            .filter(|symbol| symbol.kind() == SymbolKind::Data)
            .map(|symbol| span(symbol.address(), symbol.size()));
        let unwatched =
            constants.chain(data.filter(|span| regions.holding(span.start).is_none())).collect();
        let is_writable =
            |section: &object::Section| matches!(section.name(), Ok(".data" | ".bss"));
        let writable = file
            .sections()
            .filter(is_writable)
            .map(|section| span(section.address(), section.size()))
            .collect();

        let kernel = |raw: &RawKernel| {
            let own = symbols
                .iter()
                .find(|symbol| base + symbol.address() == raw.function as Address)?
                .name()
                .ok()?;
            let scope = own
                .strip_prefix("_Z")
                .map_or(format!("_ZZ{}{own}E", own.len()), |rest| format!("_ZZ{rest}E"));
            let tagged = |tag| {
                let is_it = |name: &str| name.starts_with(&scope) && name.contains(tag);
                symbols
                    .iter()
                    .filter(|symbol| symbol.name().is_ok_and(is_it))
                    .map(|symbol| symbol.size())
                    .reduce(|a, b| a + b)
            };
            let (limits, static_shared_bytes) =
                (super::info().limits, tagged(SHARED_TAG).unwrap_or(0));
            Some(KernelInfo {
                signature: text(raw.signature),
                name: text(raw.name),
                function: raw.function,
                call: raw.call?,
                max_threads: tagged(BOUND_TAG).map_or(limits.block_threads, |bound| bound as u32),
                max_dynamic_shared_bytes: limits.shared_bytes.saturating_sub(static_shared_bytes),
                static_shared_bytes,
            })
        };
        let library = Self {
            kernels: unsafe { table(find("wb_kernels")?.cast()) }.filter_map(kernel).collect(),
            dynamic_name: find("wb_dynamic_name")?.cast(),
            take_float_trouble: *unsafe { library.get("wb_take_float_trouble") }?,
            lines: LineTable::open(path, program)?,
            shared: variables.end..dynamic_shared + 1,
            variables,
            writable,
            base,
            dynamic_shared,
            unwatched,
        };
        Ok((library, regions))
    }

    pub fn is_unwatched(&self, address: Address) -> bool {
        self.unwatched.iter().any(|range| range.contains(&address))
    }

    /// Whether an access that missed every variable can do no harm.
    pub fn is_padding(&self, address: Address, bytes: u64) -> bool {
        self.writable
            .iter()
            .any(|range| range.contains(&address) && address.saturating_add(bytes) <= range.end)
    }

    /// The name under which a kernel last used the dynamic shared memory.
    pub fn dynamic_name(&self) -> String {
        // SAFETY: the library keeps a pointer to a literal there.
        text(unsafe { *self.dynamic_name })
    }

    /// `place` is a return address, as an offset in the library.
    pub fn site(&self, place: u64) -> Option<Site> {
        self.lines.site(place.checked_sub(1)?)
    }
}
