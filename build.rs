fn main() {
    // A program is a shared library that calls back into the worker, which is this binary.
    println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=wb_*");
    println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=__wrap_*");
    println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=_ZdlPv");
    // `include_dir!` does not tell Cargo what it embeds.
    println!("cargo::rerun-if-changed=lessons");
    println!("cargo::rerun-if-changed=kernels");
}
