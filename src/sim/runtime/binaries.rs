//! The device code that a program has registered: its PTX, its kernels and its variables.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::card::{self, COMPUTE};
use super::memory::Space;
use super::{Machine, Setup, fatbin};
use crate::api::{self, Address, Answer};
use crate::compile::{Architecture, Built, kernel_name, plain_name};
use crate::ptx;
use crate::run::{ErrorCode, Limits, Resources};
use crate::sim::exec::{Code, Linked, lower};
use crate::sim::observe::Plan;
use crate::tape::{Event, Part, Putter, Rows};
use crate::trace::give_up;

#[derive(Default)]
pub struct Binaries {
    linked: Linked<'static>,
    /// `None` for one that has no code for this card.
    all: Vec<Option<Binary>>,
    /// Each kernel's binary and symbol, by its stub.
    registered: FxHashMap<Address, (u64, String)>,
    loaded: FxHashMap<Address, Arc<Kernel>>,
    /// Each variable's device address, by the address that the host knows it by.
    symbols: FxHashMap<Address, Address>,
}

struct Binary {
    first_module: usize,
    architecture: u32,
    usage: FxHashMap<String, fatbin::Usage>,
}

pub struct Kernel {
    pub name: Arc<str>,
    pub symbol: Arc<str>,
    pub first_module: usize,
    pub code: Code,
    /// Of the PTX, which decides `__CUDA_ARCH__`.
    pub architecture: u32,
    pub registers: u32,
    /// The local memory that ptxas gave each thread.
    frame_bytes: u32,
    pub launch_bound: u32,
    pub static_shared_bytes: u64,
    pub max_dynamic_shared_bytes: Mutex<u64>,
    pub plan: Mutex<Plan>,
}

impl Kernel {
    pub fn max_threads(&self) -> u64 {
        card::threads_with(self.registers).min(self.launch_bound.into())
    }

    pub fn resources(&self, block_threads: u64, dynamic_shared_bytes: u64) -> Resources {
        let shared_bytes = self.static_shared_bytes + dynamic_shared_bytes;
        let declared: u32 = self.code.functions.iter().map(|it| it.array_bytes).sum();
        Resources {
            registers: self.registers,
            local_bytes: self.frame_bytes.into(),
            spilled_bytes: self.frame_bytes.saturating_sub(declared.next_multiple_of(8)).into(),
            occupancy: card::occupancy(block_threads, self.registers, shared_bytes),
            shared_bytes,
        }
    }
}

/// A handle is never null.
fn binary_index(handle: u64) -> usize {
    (handle as usize).wrapping_sub(1)
}

impl Binaries {
    pub fn register_kernel(&mut self, binary: u64, stub: Address, symbol: String) {
        self.registered.insert(stub, (binary, symbol));
    }

    fn binary(&self, handle: u64) -> Answer<&Binary> {
        self.all
            .get(binary_index(handle))
            .and_then(Option::as_ref)
            .ok_or(ErrorCode::NO_KERNEL_IMAGE)
    }

    /// A kernel is decoded when it is first asked for.
    pub fn kernel(&mut self, stub: Address, setup: &Setup) -> Answer<Arc<Kernel>> {
        if let Some(kernel) = self.loaded.get(&stub) {
            return Ok(kernel.clone());
        }
        let (handle, symbol) =
            self.registered.get(&stub).ok_or(ErrorCode::INVALID_DEVICE_FUNCTION)?;
        let binary = self.binary(*handle)?;
        let place = self
            .linked
            .find_function(binary.first_module, symbol)
            .ok_or(ErrorCode::INVALID_DEVICE_FUNCTION)?;
        let built: &Built =
            setup.compiled.image.as_ref().map_or(&setup.compiled.host, |image| &image.built);
        let files = built.file_names(setup.program);
        let code = lower(&self.linked, place, &|path, line| files.site(path, line));
        let static_shared_bytes = code.shared.iter().filter_map(|array| array.bytes).sum();
        let (limits, usage) =
            (Limits::default(), binary.usage.get(symbol).copied().unwrap_or_default());
        let kernel = Kernel {
            name: kernel_name(symbol).into(),
            symbol: symbol.as_str().into(),
            first_module: binary.first_module,
            architecture: binary.architecture,
            registers: usage.registers,
            frame_bytes: usage.frame_bytes,
            launch_bound: self.linked.function(place).max_threads.unwrap_or(limits.block_threads),
            max_dynamic_shared_bytes: limits
                .shared_bytes
                .saturating_sub(static_shared_bytes)
                .into(),
            plan: Mutex::default(),
            static_shared_bytes,
            code,
        };
        Ok(self.loaded.entry(stub).or_insert(Arc::new(kernel)).clone())
    }
}

impl Machine {
    pub(super) fn register_binary(&mut self, wrapper: Address) -> u64 {
        let contents = fatbin::unwrap(wrapper).or_else(|| {
            let image = self.setup.compiled.image.as_ref()?;
            let cubin = api::host_bytes(
                api::read(wrapper + 8),
                std::fs::metadata(&image.built.path).ok()?.len(),
            );
            let ptx = image.built.notes.ptx.as_bytes();
            Some(fatbin::Contents {
                ptx: vec![(image.architecture, ptx)],
                cubins: vec![(image.architecture, cubin)],
            })
        });
        let contents = contents.unwrap_or_default();
        let cubin =
            contents.cubins.iter().find(|(sm, _)| Architecture::Cubin(*sm).runs_on(COMPUTE));
        let architecture = contents.ptx.iter().map(|(sm, _)| *sm).filter(|&sm| sm <= COMPUTE).max();
        let binary = cubin.zip(architecture).map(|((_, cubin), architecture)| {
            let first_module = self.binaries.linked.modules.len();
            contents
                .ptx
                .iter()
                .filter(|(sm, _)| *sm == architecture)
                .for_each(|(_, text)| self.add_module(text));
            self.initialize_variables(first_module);
            Binary { first_module, architecture, usage: fatbin::usage(cubin).unwrap_or_default() }
        });
        self.binaries.all.push(binary);
        self.binaries.all.len() as u64
    }

    fn add_module(&mut self, text: &'static [u8]) {
        // A file's name may be in any encoding.
        let text = String::from_utf8_lossy(text).into_owned().leak().trim_end_matches('\0');
        let module = ptx::parse(text).unwrap_or_else(|error| {
            give_up(
                self.setup.trace,
                format!("the simulator cannot read its device code: {error}. A GPU can run it"),
            )
        });
        let Self { binaries, buffers, ledger, .. } = self;
        let mut variables = Vec::new();
        binaries.linked.add(module, |variable| {
            let space = match variable.space {
                _ if variable.is_external => return None,
                ptx::Space::Global if variable.is_managed => Space::ManagedVariable,
                ptx::Space::Global | ptx::Space::Constant => Space::Variable,
                _ => return None,
            };
            let address = buffers.add(ledger, space, variable.bytes, &plain_name(variable.name))?;
            variables.push((variable.name.to_owned(), address));
            Some(address)
        });
        buffers.tape(|_| Event::Module { variables }, &[text.as_bytes()]);
    }

    pub(super) fn initialize_variables(&mut self, first_module: usize) {
        let linked = &self.binaries.linked;
        for (number, module) in linked.modules.iter().enumerate().skip(first_module) {
            for variable in module.variables.iter().filter(|variable| !variable.is_external) {
                let Some(index) = linked
                    .address(number, variable.name)
                    .and_then(|at| self.buffers.space.nearest(at))
                else {
                    continue;
                };
                let (memory, defined) = (
                    self.buffers.space.extent(index).bytes,
                    &mut self.ledger.records[index.0 as usize].defined,
                );
                // Fresh memory is 0 already, and touching a large variable would take its pages.
                let mut initial = linked.initial_bytes(number, variable);
                if defined.count() > 0 {
                    initial.resize(variable.bytes as usize, 0);
                }
                memory.copy_from_slice(&initial);
                defined.insert(0..variable.bytes);
                let written = 0..initial.len() as u64;
                if let Some(taping) = &mut self.buffers.taping {
                    let to =
                        Part { buffer: taping.number(index), rows: Rows::single(written.clone()) };
                    taping.write(&Event::Put { to, by: Putter::Declaration }, &[&initial]);
                    taping.note_written(&self.buffers.space, index, written);
                }
            }
        }
    }

    pub(super) fn register_variable(
        &mut self,
        binary: u64,
        host: Address,
        symbol: &str,
        is_managed: bool,
    ) -> Answer {
        let Ok(binary) = self.binaries.binary(binary) else { return Ok(()) };
        let Some(address) = self.binaries.linked.address(binary.first_module, symbol) else {
            return Ok(());
        };
        self.binaries.symbols.insert(if is_managed { address } else { host }, address);
        if is_managed { api::write(host, address) } else { Ok(()) }
    }

    /// A device variable's address and size.
    pub(super) fn symbol(&self, symbol: Address) -> Answer<(Address, u64)> {
        let address =
            self.binaries.symbols.get(&symbol).and_then(|&at| self.buffers.space.nearest(at));
        let extent = self.buffers.space.extent(address.ok_or(ErrorCode::INVALID_SYMBOL)?);
        Ok((extent.start, extent.bytes.len()))
    }
}
