//! The PTX registers that each step of a kernel reads and writes.

use crate::ptx::{Instruction, Operand};
use crate::sim::exec::{Code, Function, Linked};

/// By function and step.
pub struct Wiring(Vec<Vec<Option<Wire>>>);

pub struct Wire {
    /// These two have one list for each part of a vector that is loaded or stored.
    pub targets: Vec<Vec<usize>>,
    pub values: Vec<Vec<usize>>,
    pub address: Vec<usize>,
    pub guard: Option<usize>,
}

impl Wiring {
    pub fn new(code: &Code, linked: &Linked) -> Self {
        let of_function = |function: &Function| {
            let (body, instructions) =
                (&linked.function(function.place).body, &function.instructions);
            let wire = |step: usize| {
                let ends_instruction = function.origins.get(step).is_some_and(Option::is_some);
                ends_instruction.then(|| Wire::of(&body[instructions[step] as usize]))
            };
            (0..instructions.len()).map(wire).collect()
        };
        Self(code.functions.iter().map(of_function).collect())
    }

    pub fn wire(&self, function: u32, step: u32) -> Option<&Wire> {
        self.0[function as usize].get(step as usize)?.as_ref()
    }
}

impl Wire {
    fn of(instruction: &Instruction) -> Self {
        let registers = |operand: &Operand| {
            let mut all = Vec::new();
            operand.each_register(&mut |register| all.push(register));
            all
        };
        let parts = |position: usize| {
            instruction
                .operands
                .get(position)
                .iter()
                .flat_map(|it| it.parts())
                .map(registers)
                .collect()
        };
        let plain = instruction.sources().iter().filter(|it| !matches!(it, Operand::Address(..)));
        Self {
            targets: if instruction.opcode == "ld" {
                parts(0)
            } else {
                vec![instruction.written()]
            },
            values: if instruction.opcode == "st" {
                parts(1)
            } else {
                vec![plain.flat_map(registers).collect()]
            },
            address: instruction.address().map(registers).unwrap_or_default(),
            guard: instruction.guard.map(|(register, _)| register),
        }
    }
}
