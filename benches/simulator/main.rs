//! `cargo bench --bench simulator`: the simulator with all its checks beside `oclgrind-kernel --data-races`.
//! Both sides are whole processes, and run the same kernel text.

#[path = "../common/mod.rs"]
mod common;

use common::{
    Sandbox, by_turns, empty_cache, milliseconds, output, program, row, row_beside, workbench,
};

const AS_CUDA: &str = "#define KERNEL __global__\n#define GLOBAL\n#define SHARED __shared__\n#define BARRIER __syncthreads()\n\
    #define TX threadIdx.x\n#define TY threadIdx.y\n#define BX blockIdx.x\n#define BY blockIdx.y\n";
const AS_OPENCL: &str = "#define KERNEL kernel\n#define GLOBAL global\n#define SHARED local\n#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)\n\
    #define TX get_local_id(0)\n#define TY get_local_id(1)\n#define BX get_group_id(0)\n#define BY get_group_id(1)\n";

/// A name, the threads in x and y, a block's, and a body over the arrays `a`, `b` and `c`.
const KERNELS: [(&str, [u32; 2], [u32; 2], &str); 3] = [
    ("Vector add, 2^20", [1 << 20, 1], [256, 1], "int i = BX * 256 + TX; c[i] = a[i] + b[i];"),
    (
        "Shared-memory reduction, 2^20",
        [1 << 20, 1],
        [256, 1],
        "SHARED float s[256]; int t = TX; s[t] = a[BX * 256 + t]; BARRIER;
         for (int h = 128; h > 0; h /= 2) { if (t < h) s[t] += s[t + h]; BARRIER; }
         if (t == 0) c[BX] = s[0];",
    ),
    (
        "Tiled matrix product, 256 x 256",
        [256, 256],
        [16, 16],
        "SHARED float p[16][16]; SHARED float q[16][16]; int x = TX, y = TY, row = BY * 16 + y, column = BX * 16 + x; float sum = 0;
         for (int k = 0; k < 256; k += 16) {
           p[y][x] = a[row * 256 + k + x]; q[y][x] = b[(k + y) * 256 + column]; BARRIER;
           for (int j = 0; j < 16; j++) sum += p[y][j] * q[j][x];
           BARRIER;
         }
         c[row * 256 + column] = sum;",
    ),
];

fn main() {
    for (name, [x, y], [block_x, block_y], body) in KERNELS {
        let (sandbox, bytes) = (Sandbox::new(), 4 * x * y);
        let kernel = format!(
            "KERNEL void k(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c) {{ {body} }}\n"
        );
        let host = format!(
            "int main() {{ float *d[3]; for (auto &p : d) cudaMalloc(&p, {bytes}), cudaMemset(p, 0x3f, {bytes});\n\
             k<<<dim3({x} / {block_x}, {y} / {block_y}), dim3({block_x}, {block_y})>>>(d[0], d[1], d[2]); return cudaDeviceSynchronize(); }}"
        );
        sandbox.write("k.cu", format!("{AS_CUDA}{}{host}", kernel.replace("KERNEL", "__global__")));
        sandbox.write("k.cl", format!("{AS_OPENCL}{kernel}"));
        sandbox.write(
            "k.sim",
            format!(
                "k.cl\nk\n{x} {y} 1\n{block_x} {block_y} 1\n{}",
                format!("<size={bytes} fill=0.75>\n").repeat(3)
            ),
        );
        let ours = || {
            milliseconds(|| {
                assert!(
                    output(workbench(&sandbox, &["check", "k.cu", "--on", "sim"]))
                        .contains("no error found")
                )
            })
        };
        let theirs = || {
            milliseconds(|| {
                let ran = program(&sandbox, "oclgrind-kernel", &["--data-races", "k.sim"])
                    .output()
                    .expect("install Oclgrind");
                assert!(ran.status.success() && ran.stderr.is_empty(), "{ran:?}");
            })
        };
        empty_cache(&sandbox);
        row(&format!("{name}, with an empty cache"), ours(), "ms");
        row_beside(name, by_turns(3, ours, theirs), "ms");
    }
}
