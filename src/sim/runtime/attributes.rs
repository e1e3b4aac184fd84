//! A program's questions about its kernels.

use super::binaries::Kernel;
use super::card::{COMPUTE, MAX_SHARED_BYTES};
use super::{INVALID, Machine};
use crate::api::{self, Answer, Call};
use crate::sim::locked;

impl Machine {
    pub(super) fn answer_about_kernel(&mut self, call: &Call) -> Option<Answer> {
        const MAX_DYNAMIC_SHARED_BYTES: i32 = 8;
        let (arguments, [first, second, _, fourth, ..]) = (call.arguments, call.arguments.words);
        let mut kernel = |stub| self.binaries.kernel(stub, &self.setup);
        Some(match call.name {
            "cudaFuncGetAttributes" => kernel(second).and_then(|kernel| {
                // The fields that `cudaFuncAttributes` begins with in every toolkit.
                let local_bytes = kernel.code.functions[0].array_bytes.into();
                let dynamic_bytes = *locked(&kernel.max_dynamic_shared_bytes) as u32;
                let numbers = [
                    kernel.max_threads() as u32,
                    kernel.registers,
                    kernel.architecture,
                    COMPUTE,
                    0,
                    dynamic_bytes,
                    !0,
                ];
                api::write(first, [kernel.static_shared_bytes, 0, local_bytes])
                    .and_then(|()| api::write(first + 24, numbers))
            }),
            "cudaFuncSetAttribute" if arguments.int(1) == MAX_DYNAMIC_SHARED_BYTES => kernel(first)
                .and_then(|kernel| {
                    let fits = |bytes: &u64| bytes + kernel.static_shared_bytes <= MAX_SHARED_BYTES;
                    *locked(&kernel.max_dynamic_shared_bytes) =
                        u64::try_from(arguments.int(2)).ok().filter(fits).ok_or(INVALID)?;
                    Ok(())
                }),
            "cudaFuncSetAttribute" => kernel(first).map(drop),
            "cudaOccupancyMaxActiveBlocksPerMultiprocessor"
            | "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags" => {
                kernel(second).and_then(|kernel| {
                    api::write(first, occupancy(&kernel, arguments.int(2) as u64, fourth) as i32)
                })
            }
            _ => return None,
        })
    }
}

/// The blocks that fit on one multiprocessor.
pub fn occupancy(kernel: &Kernel, threads: u64, dynamic_bytes: u64) -> u64 {
    match threads <= kernel.max_threads() && dynamic_bytes <= MAX_SHARED_BYTES {
        true => kernel.resources(threads, dynamic_bytes).occupancy.blocks,
        false => 0,
    }
}
