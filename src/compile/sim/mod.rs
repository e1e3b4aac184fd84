//! Builds the device side for the simulator: with the host compiler, and with ThreadSanitizer's
//! instrumentation, whose hooks the worker supplies.

mod rejected;
pub mod rewrite;

use std::path::Path;

use anyhow::Context;

use super::cache::{Built, Cache, Notes};
use super::compiler::HostCompiler;
use super::{CompileError, DEVICE_LIBC_H, DeviceUnit, VECTOR_TYPES_H};

const HEADERS: [(&str, &str); 6] = [
    ("device_libc.h", DEVICE_LIBC_H),
    ("vector_types.h", VECTOR_TYPES_H),
    ("prelude.h", include_str!("prelude.h")),
    ("device_math.h", include_str!("math.h")),
    ("cooperative_groups.h", include_str!("groups.h")),
    ("support.cpp", include_str!("support.cpp")),
];

const COMMON: &str = "-std=gnu++17 -fPIC -pipe -I. -fvisibility=hidden -fdata-sections -fno-exceptions -fno-rtti \
    -fno-threadsafe-statics -fno-stack-protector -fno-builtin -fno-strict-aliasing -fsigned-char \
    -include prelude.h -include device_math.h";
const SUPPORT: &str = "-O1 -foptimize-sibling-calls -fno-plt -w -c support.cpp -o support.o";
/// At -O1 both compilers delete racing accesses.
const WATCHED: &str = "-O0 -g1 -Wunused-variable -Wno-attributes -shared -nodefaultlibs \
    -fsanitize=thread,signed-integer-overflow,integer-divide-by-zero,alignment \
    -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--sort-section=alignment,-Bsymbolic -o sim.so main.cpp";
const FOR_GCC: &str = "-fsanitize=bounds -Wunused-but-set-variable -ftrack-macro-expansion=0 \
    --param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0";
const FOR_CLANG: &str = "-fsanitize=array-bounds -fno-sanitize-link-runtime -mllvm -tsan-distinguish-volatile \
    -mllvm -tsan-instrument-read-before-write -mllvm -tsan-instrument-func-entry-exit=0";

/// The part that is the same for every program.
pub fn support(
    unit: &DeviceUnit,
    compiler: &HostCompiler,
    cache: &Cache,
) -> Result<Built, CompileError> {
    cache.get_or_build(("support", compiler, COMMON, SUPPORT, HEADERS), |folder| {
        let arguments = COMMON.split_whitespace().chain(SUPPORT.split(' '));
        compiler.run(folder, HEADERS, arguments, &unit.program)?;
        Ok((read(&folder.join("support.o"))?, Notes::default()))
    })
}

pub fn build(
    unit: &DeviceUnit,
    support: &Built,
    compiler: &HostCompiler,
    cache: &Cache,
) -> Result<Built, CompileError> {
    let files: Vec<_> =
        unit.files.iter().map(|(name, text)| (name.as_str(), rewrite::rewrite(text))).collect();
    let main = tables(unit);
    let inputs =
        ("sim", &support.path, [WATCHED, FOR_GCC, FOR_CLANG], &files, &main, &unit.defines);
    cache.get_or_build(inputs, |folder| {
        let errors = rejected::errors(&unit.program);
        if !errors.is_empty() {
            return Err(CompileError::Rejected(errors));
        }
        // A compiler signs its objects, which saves asking it for its name.
        let is_clang = read(&support.path)?.windows(13).any(|bytes| bytes == b"clang version");
        let attempt = |extra: &str| {
            let flags =
                [COMMON, WATCHED, if is_clang { FOR_CLANG } else { FOR_GCC }, extra].join(" ");
            let mut arguments: Vec<std::ffi::OsString> =
                flags.split_whitespace().map(Into::into).collect();
            arguments.extend(unit.defines.iter().map(|define| format!("-D{define}").into()));
            arguments.extend([
                support.path.clone().into(),
                "-lm".into(),
                "-lc".into(),
                "-lgcc".into(),
            ]);
            let own = files.iter().map(|(name, text)| (*name, text.as_str()));
            compiler.run(
                folder,
                own.chain(HEADERS).chain([("main.cpp", &*main)]),
                arguments,
                &unit.program,
            )
        };
        // g++ does not instrument a struct returned into memory, unless the function is inlined.
        // A recursive one cannot be.
        let warnings = match attempt(if is_clang { "" } else { "-DWB_INLINE" }) {
            Err(CompileError::Rejected(errors))
                if errors.iter().any(|error| error.text.contains("inlin")) =>
            {
                attempt("")
            }
            other => other,
        }?;
        Ok((read(&folder.join("sim.so"))?, Notes { warnings, ..Notes::default() }))
    })
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    std::fs::read(path).context("the compiler wrote no output")
}

/// The program, then its kernels and variables in tables that end with an empty entry.
fn tables(unit: &DeviceUnit) -> String {
    let kernel = |kernel: &super::KernelName| {
        format!("WB_KERNEL({:?}, {:?}, {})\n", kernel.signature, kernel.name, kernel.expression)
    };
    let kernels: String = unit.kernels.iter().map(kernel).collect();
    let variables: String =
        unit.variables.iter().map(|name| format!("WB_VARIABLE({name:?}, {name})\n")).collect();
    format!(
        "{}#include \"{}\"\n#pragma GCC visibility push(default)\nextern \"C\" {{\n\
         __wb::Kernel wb_kernels[] = {{\n{kernels}{{}}}};\n__wb::Variable wb_variables[] = {{\n{variables}{{}}}};\n}}\n",
        unit.extras(),
        unit.files[0].0
    )
}
