use proptest::prelude::*;

use super::*;

const SAMPLE: &str = r#".version 9.0
.target sm_90
.address_size 64
.extern .func (.param .b32 func_retval0) vprintf (.param .b64 format, .param .b64 values);
.global .align 4 .b8 table[8] = {1, 0, 0, 0, 2};
.global .align 8 .u64 pointer = generic(table)+4;
.extern .shared .align 16 .b8 dynamic[];
.visible .entry k(.param .u64 k_param_0, .param .align 4 .b8 k_param_1[12])
.maxntid 128, 1, 1
{
    .local .align 8 .b8 depot[16];
    .reg .pred %p<2>;
    .reg .b32 %r<4>;
    .reg .b64 %rd<3>;
    .loc 1 7 3
    ld.param.u64 %rd1, [k_param_0];
    mov.u32 %r1, %tid.y;
$L__top:
    .loc 1 2 1, function_name $L__info_string0, inlined_at 1 7 3
    ld.global.v2.f32 {%r2, %r3}, [%rd1+-8];
    setp.lt.f32 %p1, %r2, 0f3F800000;
    @!%p1 bra $L__top;
    { // A scope of its own
    .reg .b32 %r1;
    shfl.sync.up.b32 %r1|%p1, %r2, 0x1, 0, -1;
    }
    ret;
}
.file 1 "a b.cu"
"#;

#[test]
fn a_module_is_read_with_its_variables_lines_and_scopes() {
    let module = parse(SAMPLE).unwrap();
    let sizes: Vec<_> = module.variables.iter().map(|it| (it.name, it.bytes)).collect();
    assert_eq!(sizes, [("table", 8), ("pointer", 8), ("dynamic", 0)]);
    let [kernel] = &module.functions[..] else { panic!("{module:#?}") };
    assert_eq!((kernel.parameters, kernel.max_threads), (2, Some(128)));
    let [_, index, load, _, branch, shuffle, _] = &kernel.body[..] else { panic!("{kernel:#?}") };
    assert_eq!(index.operands[1], Operand::Special("%tid", 1));
    assert!(matches!(load.address(), Some(Operand::Address(_, -8))));
    assert_eq!((branch.guard.unwrap().1, &branch.operands[0]), (false, &Operand::Label(2)));
    assert_ne!(shuffle.written()[0], index.written()[0]);
    let inlined = module.locations[load.location.unwrap()];
    let caller = module.locations[inlined.inlined_at.unwrap()];
    assert_eq!((inlined.line, caller.line, module.files[&caller.file]), (2, 7, "a b.cu"));
}

/// What the rest of the simulator takes for granted.
fn assert_is_whole(module: &Module) {
    for function in &module.functions {
        for instruction in &function.body {
            let registers = [instruction.read(), instruction.written()].concat();
            assert!(registers.iter().all(|&register| register < function.registers.len()));
            assert!(instruction.location.is_none_or(|at| at < module.locations.len()));
            for operand in instruction.operands.iter().flat_map(Operand::parts) {
                assert!(!matches!(*operand, Operand::Label(at) if at > function.body.len()));
            }
        }
    }
}

fn damage() -> impl Strategy<Value = (usize, usize, String)> {
    let pieces = prop_oneof![
        "[ -~\\n]{0,3}",
        "[-+]?[0-9]{1,22}",
        "0[fdxb][0-9A-F]{0,18}",
        "[{}\\[\\]()<>|,;:=@!\"é]{1,3}",
        (0..SAMPLE.len(), 0..60usize)
            .prop_map(|(at, length)| SAMPLE[at..].chars().take(length).collect()),
    ];
    (0..SAMPLE.len(), 0..12usize, pieces)
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_integer_is_the_same_in_every_base(value: i64) {
        let (sign, size) = (if value < 0 { "-" } else { "" }, value.unsigned_abs());
        for digits in [format!("{size}"), format!("{size:#x}U"), format!("{size:#b}"), format!("0{size:o}")] {
            let text = SAMPLE.replace("%tid.y", &format!("{sign}{digits}"));
            let module = parse(&text).unwrap();
            prop_assert_eq!(&module.functions[0].body[1].operands[1], &Operand::Immediate(Immediate::Integer(value)));
        }
    }

    #[test]
    fn space_and_comments_change_nothing(filler in "( |\t|/\\* [a-z;{]* \\*/){1,3}") {
        let padded = SAMPLE.replace(", ", &format!(",{filler}"));
        let bodies = |text| format!("{:?}", parse(text).unwrap().functions);
        prop_assert_eq!(bodies(&padded), bodies(SAMPLE));
    }

    /// `PROPTEST_CASES` makes this a longer round of fuzzing.
    #[test]
    fn damaged_text_gives_an_error_or_a_whole_module(edits in prop::collection::vec(damage(), 1..4)) {
        let mut text = SAMPLE.to_owned();
        for (at, length, piece) in edits {
            text.replace_range(text.floor_char_boundary(at)..text.floor_char_boundary(at + length), &piece);
        }
        match parse(&text) {
            Ok(module) => assert_is_whole(&module),
            Err(error) => prop_assert!(error.line <= text.lines().count() + 1),
        }
    }
}
