//! The splitter and the rewrites, on text that no compiler would accept as well as on real programs.
//! `PROPTEST_CASES=1000000 cargo test --release --lib quick::tests` fuzzes them at length.

use proptest::prelude::*;

use super::parsed::Parsed;
use super::split::Split;
use crate::diagnose::diagnose;
use crate::run::{Argument, Call, Dim3, Launch, Op, Run};
use crate::source::Program;
use crate::source::calls::runtime_calls;

const PIECES: &str = "__global__ __device__ __host__ __shared__ __constant__ __managed__ __launch_bounds__ extern static const \
    constexpr template struct class enum namespace using typedef operator public return for do if else void int k x threadIdx \
    cudaMalloc <<< >>> << >> < > ( ) { } [ ] ; , : :: = += * & . -> # ## #define #include #if \"s\" \" ' R\"( // /* */ \\ 1 é";

fn split(program: &Program) -> Split {
    super::split::split(&Parsed::new(program))
}

fn pieces() -> impl Strategy<Value = String> {
    let piece = (
        prop::sample::select(PIECES.split(' ').collect::<Vec<_>>()),
        prop::sample::select(&["", " ", " ", " ", "\n"][..]),
    );
    prop::collection::vec(piece, 0..60)
        .prop_map(|pieces| pieces.into_iter().flat_map(|(piece, gap)| [piece, gap]).collect())
}

/// Loose pieces, or a real program with some of them in place of a stretch.
fn text() -> impl Strategy<Value = String> {
    let real =
        include_str!("../../../kernels/17-lossy-reduction/broken.cu").replace("sweep(", "k(");
    let damaged = (0..real.len(), 0..40usize, pieces()).prop_map(move |(at, cut, pieces)| {
        format!(
            "{}{}{}",
            &real[..at],
            pieces.chars().take(cut).collect::<String>(),
            &real[real.len().min(at + cut)..]
        )
    });
    prop_oneof![
        pieces(),
        pieces().prop_map(|body| format!("__global__ void k(int *x) {{ {body} }}")),
        damaged
    ]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_keeps_its_number_of_lines(text in text()) {
        let program = Program::from_text("a.cu", &text);
        let sides = split(&program);
        // Each side gains a `#line` at the top and a line end at the bottom.
        for side in [&sides.host[0].1, &sides.device[0].1] {
            prop_assert_eq!(side.matches('\n').count(), text.matches('\n').count() + 2);
        }
        prop_assert!(runtime_calls(&program).iter().all(|call| call.site.line <= call.last_line));
    }

    #[test]
    fn a_finding_on_any_text_is_on_one_of_its_lines(text in text()) {
        let (grid, block) = (Dim3::new(2, 1, 1), Dim3::new(32, 1, 1));
        let launch = Launch { grid, block, shared_bytes: 0, stream: 0, arguments: vec![Argument::Integer(1)], kernel_max_threads: None };
        let run = Run { calls: vec![Call { name: "k".into(), op: Op::Launch(launch), ..Call::default() }], ..Run::default() };
        let findings = diagnose(&run, &Program::from_text("a.cu", &text));
        prop_assert!(findings.iter().all(|finding| finding.site.line as usize <= text.lines().count()));
    }

    #[test]
    fn a_launch_is_rewritten_however_it_is_spaced(gaps in prop::collection::vec(prop::sample::select(&["", " ", "\n", "/* > */", " // <<<\n"][..]), 16)) {
        let tokens = ["n", "::", "k", "<int>", "<<", "<", "f(a >> 1)", ",", "b", ">>", ">", "(", "x", ")", ";", "after"];
        let launch: String = tokens.iter().zip(&gaps).flat_map(|(token, gap)| [*token, *gap]).collect();
        let text = format!("void f() {{ {launch}; }}");
        let host = split(&Program::from_text("a.cu", &text)).host.remove(0).1;
        let line_of = |text: &str| text.lines().position(|line| line.contains("after"));
        prop_assert_eq!(line_of(&host), line_of(&text).map(|line| line + 1));
        let code: String = crate::source::token::tokenize(&host).iter().map(|token| token.text).collect();
        prop_assert!(code.contains("Configuration(f(a>>1),b)?(void)0:n::k<int>(x);"), "{}", code);
    }
}

#[test]
fn the_device_side_keeps_what_kernels_reach_and_no_host_code() {
    let text = "#include <vector>\nconst int N = 4, unused = 1;\nstruct P { int x; void print(); };\nstd::vector<int> all;\n\
        __global__ void k(P *p) { p->x = N; }\nint main() {}\n";
    let device = split(&Program::from_text("a.cu", text)).device.remove(0).1;
    assert!(["N = 4", "struct P", "p->x = N"].iter().all(|kept| device.contains(kept)), "{device}");
    assert!(
        !["vector", "print", "main"].iter().any(|dropped| device.contains(dropped)),
        "{device}"
    );
}

#[test]
fn an_edit_within_a_line_changes_only_its_own_side() {
    let sides = |kernel: &str, host: &str| {
        let text =
            format!("__global__ void k(int *a) {{\n  {kernel}\n}}\nint main() {{\n  {host}\n}}\n");
        let sides = split(&Program::from_text("a.cu", &text));
        (sides.host, sides.device)
    };
    let (host, device) = sides("a[0] = 1;", "k<<<1, 1>>>(0);");
    let kernel_edited = sides("a[threadIdx.x] += 2 * 3;", "k<<<1, 1>>>(0);");
    assert!(kernel_edited.0 == host && kernel_edited.1 != device);
    let host_edited = sides("a[0] = 1;", "k<<<(9 + 1) / 2, 2>>>(0);");
    assert!(host_edited.0 != host && host_edited.1 == device);
}
