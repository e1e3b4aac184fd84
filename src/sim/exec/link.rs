//! The modules of one program, and what their symbols stand for.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::memory::FUNCTION_MARK;
use crate::ptx::{Function, Initial, Module, Variable};

/// A module's index, and an index in it.
pub type Place = (usize, usize);

#[derive(Default)]
pub struct Linked<'t> {
    pub modules: Vec<Module<'t>>,
    functions: Vec<FxHashMap<&'t str, usize>>,
    addresses: Vec<FxHashMap<&'t str, u64>>,
}

impl<'t> Linked<'t> {
    /// `place` gives the address of each variable that has one.
    pub fn add(
        &mut self,
        module: Module<'t>,
        mut place: impl FnMut(&Variable<'t>) -> Option<u64>,
    ) -> usize {
        let names = module.functions.iter().map(|function| function.name);
        self.functions.push(names.zip(0..).collect());
        let placed = module.variables.iter().filter_map(|it| Some((it.name, place(it)?)));
        self.addresses.push(placed.collect());
        self.modules.push(module);
        self.modules.len() - 1
    }

    /// A module's own symbols come first.
    fn search_order(&self, from: usize) -> impl Iterator<Item = usize> + use<> {
        std::iter::once(from).chain(0..self.modules.len())
    }

    pub fn find_function(&self, from: usize, name: &str) -> Option<Place> {
        self.search_order(from)
            .find_map(|module| Some((module, *self.functions[module].get(name)?)))
    }

    pub fn function(&self, (module, index): Place) -> &Function<'t> {
        &self.modules[module].functions[index]
    }

    /// It comes from the name alone, so that a pointer in memory holds for another build of the program.
    pub fn function_address(&self, place: Place) -> u64 {
        FUNCTION_MARK | FxBuildHasher.hash_one(self.function(place).name) >> 8 << 4
    }

    pub fn address(&self, from: usize, name: &str) -> Option<u64> {
        let variable = self.search_order(from).find_map(|module| self.addresses[module].get(name));
        variable
            .copied()
            .or_else(|| self.find_function(from, name).map(|at| self.function_address(at)))
    }

    /// The bytes that a variable starts with, up to its last given element.
    pub fn initial_bytes(&self, module: usize, variable: &Variable) -> Vec<u8> {
        let bits = |initial: &Initial| match *initial {
            Initial::Value(value) => value.bits_as(variable.element),
            Initial::Address { symbol, offset, byte } => {
                let address = self.address(module, symbol).unwrap_or(0).wrapping_add_signed(offset);
                address >> (8 * byte.unwrap_or(0))
            }
        };
        let size = variable.element.bytes() as usize;
        let elements = variable.initial.iter().map(|initial| u128::from(bits(initial)));
        elements.flat_map(|element| element.to_le_bytes().into_iter().take(size)).collect()
    }
}
