//! A warp's frames: the registers and the local memory of the functions that its lanes are in.

use super::Launch;
use super::code::{Preset, Slot};
use super::memory::{LOCAL_STRETCH, local_address};
use super::registers::{ALL, LANES, Mask, Registers, Row, each_lane};
use crate::run::Dim3;

#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub function: usize,
    pub depth: u32,
    /// Those that have yet to return. A frame with none is free.
    pub lanes: Mask,
    pub caller: usize,
    /// The caller's step that made the call.
    pub call_step: u32,
    /// Where its bytes lie in each lane's local memory.
    pub start: u32,
    pub bytes: u32,
}

/// Each lane's local memory, word by word, so that lanes at one address use one row.
#[derive(Default)]
pub struct Local(pub Vec<Row<u32>>);

impl Local {
    pub fn read(&self, lane: usize, offset: u32, bytes: u32) -> u64 {
        let word = |offset: u32| u64::from(self.0[offset as usize / 4].0[lane]);
        match bytes {
            8 => word(offset) | word(offset + 4) << 32,
            _ => word(offset) >> (8 * (offset % 4)) & ((1 << (8 * bytes)) - 1),
        }
    }

    pub fn write(&mut self, lane: usize, offset: u32, bytes: u32, value: u64) {
        if bytes == 8 {
            self.write(lane, offset + 4, 4, value >> 32);
        }
        let (word, shift) = (&mut self.0[offset as usize / 4].0[lane], 8 * (offset % 4));
        let field = (u32::MAX >> (32 - 8 * bytes.min(4))) << shift;
        *word = *word & !field | (value as u32) << shift & field;
    }

    /// Each end is a frame's start and a slot in it.
    pub fn copy(&mut self, to: (u32, Slot), from: (u32, Slot), mask: Mask) {
        let first_row = |(start, slot): (u32, Slot)| (start + slot.offset) as usize / 4;
        for row in 0..to.1.bytes.min(from.1.bytes).div_ceil(4) as usize {
            let values = self.0[first_row(from) + row].0;
            self.0[first_row(to) + row].set(values, mask);
        }
    }
}

/// Which warp of which block this is.
#[derive(Clone, Copy)]
pub struct Position {
    pub block: Dim3,
    pub warp: u16,
}

#[derive(Default)]
pub struct Stack {
    /// The kernel's own comes first.
    pub frames: Vec<Frame>,
    pub registers: Vec<Registers>,
    pub local: Local,
}

impl Stack {
    /// Gives the frame a free place, with fresh registers.
    pub fn push(&mut self, frame: Frame, launch: &Launch, position: Position) -> usize {
        let function = &launch.code.functions[frame.function];
        let frame = Frame { bytes: function.frame_bytes, ..frame };
        let mut registers = Registers::new(function.register_counts);
        for &(register, preset) in &function.presets {
            registers.set_row(register, preset_row(preset, launch, position, frame.depth), ALL);
        }
        let rows = (frame.start + frame.bytes).div_ceil(4) as usize;
        self.local.0.resize(self.local.0.len().max(rows), Row::default());
        let free = (1..self.frames.len()).find(|&index| self.frames[index].lanes == 0);
        let Some(index) = free else {
            self.frames.push(frame);
            self.registers.push(registers);
            return self.frames.len() - 1;
        };
        (self.frames[index], self.registers[index]) = (frame, registers);
        index
    }

    /// Readies the kernel's frame for another block. Nothing of the last one may show, since
    /// which block that was depends on the number of cores.
    #[inline(always)]
    pub fn restart(&mut self, launch: &Launch, block: Dim3) {
        self.frames.truncate(1);
        self.registers.truncate(1);
        self.local.0.fill(Row::default());
        let (kernel, registers) = (&launch.code.functions[0], &mut self.registers[0]);
        for &register in &kernel.lasting {
            registers.set_row(register, [0; LANES], ALL);
        }
        for &(register, preset) in &kernel.presets {
            if let Some(value) = block_value(preset, block) {
                registers.set_row(register, [value; LANES], ALL);
            }
        }
    }

    /// The place in local memory of an address that lanes in `frame` use, if it is in one of their frames.
    #[inline(always)]
    pub fn locate(&self, frame: usize, address: u32, bytes: u32) -> Option<u32> {
        let (depth, mut holder) = ((address / LOCAL_STRETCH).checked_sub(1)?, &self.frames[frame]);
        while holder.depth > depth {
            holder = &self.frames[holder.caller];
        }
        let offset = address.wrapping_sub(local_address(holder.depth));
        (offset.checked_add(bytes)? <= holder.bytes).then(|| holder.start + offset)
    }
}

pub fn argument(arguments: &[u8], offset: u32, bytes: u32) -> u64 {
    let given = arguments.iter().skip(offset as usize).take(bytes as usize);
    given.rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

#[inline(always)]
fn block_value(preset: Preset, block: Dim3) -> Option<u64> {
    match preset {
        Preset::BlockIndex(axis) => Some(block.along(axis).into()),
        Preset::Multiprocessor => Some((block.x % super::MULTIPROCESSORS).into()),
        _ => None,
    }
}

fn preset_row(preset: Preset, launch: &Launch, position: Position, depth: u32) -> [u64; LANES] {
    let first_thread = usize::from(position.warp) * LANES;
    let value = match preset {
        Preset::Bits(bits) => bits,
        Preset::Argument { offset, bytes, is_signed } => {
            let value = argument(launch.arguments, offset, bytes);
            let spare = if is_signed { 64 - 8 * bytes } else { 0 };
            ((value << spare) as i64 >> spare) as u64
        }
        Preset::Local(offset) => (local_address(depth) + offset).into(),
        Preset::BlockSize(axis) => launch.block.along(axis).into(),
        Preset::GridSize(axis) => launch.grid.along(axis).into(),
        Preset::Warp => position.warp.into(),
        Preset::DynamicSharedBytes => launch.dynamic_shared_bytes.into(),
        Preset::GridBarrier { is_high } => launch.grid_barrier >> if is_high { 32 } else { 0 },
        Preset::BlockIndex(_) | Preset::Multiprocessor => {
            block_value(preset, position.block).unwrap_or_default()
        }
        Preset::Lane => return each_lane(|lane| lane as u64),
        Preset::ThreadIndex(axis) => {
            return each_lane(|lane| {
                launch.block.index_of((first_thread + lane) as u64).along(axis).into()
            });
        }
        Preset::LaneMask { below, own, above } => {
            let part = |is_set: bool, bits: u64| if is_set { bits } else { 0 };
            return each_lane(|lane| {
                part(below, (1 << lane) - 1) | part(own, 1 << lane) | part(above, !1 << lane)
            });
        }
    };
    [value; LANES]
}
