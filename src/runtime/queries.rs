//! Questions about errors and the device. A program sees one device, the one that `--device` chose.

use std::ffi::{CString, c_char};
use std::sync::Mutex;

use super::abi::Caller;
use super::runtime;
use crate::device::{DeviceResult, Scope};
use crate::run::{ErrorCode, Op};

fn only_device(device: i32) -> DeviceResult {
    if device == 0 { Ok(()) } else { Err(ErrorCode::INVALID_DEVICE) }
}

#[unsafe(no_mangle)]
extern "C" fn wb_last_error(caller: Caller, clear: bool) -> ErrorCode {
    runtime().read_last_error(caller, clear)
}

#[unsafe(no_mangle)]
extern "C" fn wb_error_text(code: ErrorCode, wants_name: bool) -> *const c_char {
    /// The program may keep the pointer for good.
    static GIVEN: Mutex<Vec<CString>> = Mutex::new(Vec::new());
    let text = CString::new(if wants_name { code.name() } else { code.text() }).unwrap_or_default();
    let mut given = GIVEN.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    match given.iter().find(|known| **known == text) {
        Some(known) => known.as_ptr(),
        None => given.push_mut(text).as_ptr(),
    }
}

#[unsafe(no_mangle)]
extern "C" fn wb_select_device(caller: Caller, device: i32) -> ErrorCode {
    runtime().call(caller, Op::Other, |_| only_device(device))
}

#[unsafe(no_mangle)]
extern "C" fn wb_describe_device(
    caller: Caller,
    device: i32,
    name: Option<&mut [u8; 256]>,
    bytes: Option<&mut u64>,
    driver_cuda: Option<&mut u32>,
) -> ErrorCode {
    runtime().call(caller, Op::Other, |runtime| {
        let info = only_device(device).map(|()| runtime.device.info())?;
        if let Some(name) = name {
            name.fill(0);
            name[..255].iter_mut().zip(info.name.bytes()).for_each(|(to, byte)| *to = byte);
        }
        bytes.into_iter().for_each(|out| *out = info.memory_bytes);
        driver_cuda.into_iter().for_each(|out| *out = info.driver_cuda);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_attribute(attribute: i32) -> i32 {
    let runtime = runtime();
    let of_card = runtime.conditions.card.and_then(|card| card.limits().attribute(attribute));
    of_card.or_else(|| runtime.device.attribute(attribute).ok()).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn wb_memory_info(caller: Caller, free: &mut u64, total: &mut u64) -> ErrorCode {
    runtime().call(caller, Op::Other, |runtime| {
        (*free, *total) = (runtime.device.free_bytes()?, runtime.device.info().memory_bytes);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn wb_set_limit(caller: Caller, limit: i32, value: u64) -> ErrorCode {
    runtime().call(caller, Op::Other, |runtime| runtime.device.set_limit(limit, value))
}

/// The context stays, since the program's kernels and variables live in it. After a fault it stays
/// lost, as it did under NVIDIA's runtime.
#[unsafe(no_mangle)]
extern "C" fn wb_reset(caller: Caller) -> ErrorCode {
    runtime().call(caller, Op::Wait, |runtime| {
        let _ = runtime.device.wait(Scope::Device);
        runtime.waited_for_all();
        runtime.free_everything();
        Ok(())
    })
}
