// Runs PTX instructions on edge and seeded random operands, and prints a line for each form.
// An exact form prints a digest of its results. An approximate form prints the error that PTX
// allows it, relative and absolute, and then its results. Given a form, it prints all of that one's.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

using u64 = unsigned long long;
using Kernel = void (*)(const u64 *, u64 *);
enum Operands { WHOLE16, WHOLE32, WHOLE64, HALF, BRAIN, SINGLE, DOUBLE, ANGLE };
struct Form { const char *text; Operands operands; Kernel kernel; double relative, absolute; };

constexpr int EDGES = 32, CASES = 2 * EDGES * EDGES, BLOCK = 128;
static std::vector<Form> forms;
static int add(Form form) { forms.push_back(form); return 0; }

// A form finds its operands a, b and c in 16 (h), 32 (r) and 64 (l) bits, and the low bit of c in q.
// It leaves results in hd, rd, ld, p and t. The cells at [global] and [shared] begin as a.
#define KERNEL(name, operands, text, relative, absolute)                                            \
  __global__ void name(const u64 *in, u64 *out) {                                                   \
    __shared__ u64 cells[BLOCK];                                                                    \
    int i = blockIdx.x * BLOCK + threadIdx.x;                                                       \
    u64 result, a = out[i] = cells[threadIdx.x] = in[i];                                            \
    asm volatile("{ .reg .b16 ha, hb, hc, hd; .reg .b32 ra, rb, rc, rd; .reg .pred p, q, t;\n"      \
                 ".reg .b64 la, lb, lc, ld, global, shared;\n"                                      \
                 "mov.b64 la, %1; mov.b64 lb, %2; mov.b64 lc, %3; mov.b64 global, %4; mov.b64 shared, %5;\n" \
                 "cvt.u32.u64 ra, la; cvt.u32.u64 rb, lb; cvt.u32.u64 rc, lc;\n"                    \
                 "cvt.u16.u64 ha, la; cvt.u16.u64 hb, lb; cvt.u16.u64 hc, lc;\n"                    \
                 "and.b32 rd, rc, 1; setp.ne.b32 q, rd, 0; mov.pred p, 0; mov.pred t, 0;\n"         \
                 "mov.b16 hd, 0; mov.b32 rd, 0; mov.b64 ld, 0;\n" text ";\n"                        \
                 "cvt.u64.u16 la, hd; cvt.u64.u32 lb, rd; add.u64 ld, ld, la; add.u64 ld, ld, lb;\n" \
                 "@p add.u64 ld, ld, 0x100000000; @t add.u64 ld, ld, 0x200000000; mov.b64 %0, ld; }" \
                 : "=l"(result)                                                                     \
                 : "l"(a), "l"(in[CASES + i]), "l"(in[2 * CASES + i]),                              \
                   "l"(__cvta_generic_to_global(out + i)), "l"(__cvta_generic_to_shared(cells + threadIdx.x)) \
                 : "memory");                                                                       \
    out[i] = result;                                                                                \
  }                                                                                                 \
  static int added_##name = add({text, operands, name, relative, absolute});
#define NUMBERED(number, ...) KERNEL(form##number, __VA_ARGS__)
#define EXPANDED(number, ...) NUMBERED(number, __VA_ARGS__)
#define NEAR(operands, text, relative, absolute) EXPANDED(__COUNTER__, operands, text, relative, absolute)
#define EXACT(operands, text) NEAR(operands, text, 0, 0)

// `w` is the letter of the registers' width.
#define ONE(of, op, w) EXACT(of, op " " w "d, " w "a")
#define TWO(of, op, w) EXACT(of, op " " w "d, " w "a, " w "b")
#define THREE(of, op, w) EXACT(of, op " " w "d, " w "a, " w "b, " w "c")
#define TEST(of, op, w) EXACT(of, "setp." op " p, " w "a, " w "b")

#define WHOLE(of, t, w)                                                                             \
  TWO(of, "add" t, w) TWO(of, "sub" t, w) TWO(of, "mul.lo" t, w) TWO(of, "mul.hi" t, w)             \
  THREE(of, "mad.lo" t, w) THREE(of, "mad.hi" t, w) THREE(of, "sad" t, w) TWO(of, "div" t, w)       \
  TWO(of, "rem" t, w) TWO(of, "min" t, w) TWO(of, "max" t, w) EXACT(of, "shr" t " " w "d, " w "a, rb") \
  TEST(of, "eq" t, w) TEST(of, "ne" t, w) TEST(of, "lt" t, w) TEST(of, "le" t, w) TEST(of, "gt" t, w) TEST(of, "ge" t, w)
WHOLE(WHOLE16, ".s16", "h") WHOLE(WHOLE32, ".s32", "r") WHOLE(WHOLE64, ".s64", "l")
WHOLE(WHOLE16, ".u16", "h") WHOLE(WHOLE32, ".u32", "r") WHOLE(WHOLE64, ".u64", "l")

#define BITS(of, n, w)                                                                              \
  TWO(of, "and.b" n, w) TWO(of, "or.b" n, w) TWO(of, "xor.b" n, w) ONE(of, "not.b" n, w)            \
  ONE(of, "cnot.b" n, w) ONE(of, "neg.s" n, w) ONE(of, "abs.s" n, w)                                \
  EXACT(of, "shl.b" n " " w "d, " w "a, rb") EXACT(of, "selp.b" n " " w "d, " w "a, " w "b, q")     \
  EXACT(of, "slct.b" n ".s32 " w "d, " w "a, " w "b, rc")
BITS(WHOLE16, "16", "h") BITS(WHOLE32, "32", "r") BITS(WHOLE64, "64", "l")

#define FIELDS(of, n, w)                                                                            \
  EXACT(of, "popc.b" n " rd, " w "a") EXACT(of, "clz.b" n " rd, " w "a") ONE(of, "brev.b" n, w)     \
  EXACT(of, "bfind.u" n " rd, " w "a") EXACT(of, "bfind.s" n " rd, " w "a") EXACT(of, "bfind.shiftamt.u" n " rd, " w "a") \
  EXACT(of, "and.b32 rb, rb, 255; and.b32 rc, rc, 255; bfe.u" n " " w "d, " w "a, rb, rc")          \
  EXACT(of, "and.b32 rb, rb, 255; and.b32 rc, rc, 255; bfe.s" n " " w "d, " w "a, rb, rc")          \
  EXACT(of, "and.b32 rb, rb, 255; and.b32 ra, ra, 255; bfi.b" n " " w "d, " w "c, " w "a, ra, rb")  \
  EXACT(of, "add.cc.u" n " " w "d, " w "a, " w "b; addc.u" n " " w "d, " w "d, " w "c")             \
  EXACT(of, "sub.cc.u" n " " w "d, " w "a, " w "b; subc.u" n " " w "d, " w "d, " w "c")             \
  EXACT(of, "mad.lo.cc.u" n " " w "d, " w "a, " w "b, " w "c; madc.hi.u" n " " w "d, " w "a, " w "b, " w "d")
FIELDS(WHOLE32, "32", "r") FIELDS(WHOLE64, "64", "l")

#define SIGNS(s)                                                                                    \
  EXACT(WHOLE16, "mul.wide" s "16 rd, ha, hb") EXACT(WHOLE32, "mul.wide" s "32 ld, ra, rb")         \
  EXACT(WHOLE16, "mad.wide" s "16 rd, ha, hb, rc") EXACT(WHOLE32, "mad.wide" s "32 ld, ra, rb, lc") \
  TWO(WHOLE32, "mul24.lo" s "32", "r") TWO(WHOLE32, "mul24.hi" s "32", "r") THREE(WHOLE32, "mad24.lo" s "32", "r") \
  THREE(WHOLE32, "dp4a" s "32.s32", "r") THREE(WHOLE32, "dp2a.lo" s "32.u32", "r") THREE(WHOLE32, "dp2a.hi" s "32.s32", "r") \
  TWO(WHOLE32, "szext.clamp" s "32", "r") TWO(WHOLE32, "szext.wrap" s "32", "r")                    \
  TWO(WHOLE32, "add" s "16x2", "r") TWO(WHOLE32, "min" s "16x2", "r") TWO(WHOLE32, "max" s "16x2", "r") \
  EXACT(WHOLE32, "redux.sync.add" s "32 rd, ra, -1") EXACT(WHOLE32, "redux.sync.min" s "32 rd, ra, -1") \
  EXACT(WHOLE32, "redux.sync.max" s "32 rd, ra, -1") EXACT(WHOLE32, "set.lt" s "32.s32 rd, ra, rb") \
  EXACT(WHOLE64, "ld.global" s "8 rd, [global]") EXACT(WHOLE64, "ld.shared" s "16 ld, [shared+2]")  \
  EXACT(WHOLE64, "ld.global" s "32 ld, [global+4]")
SIGNS(".s") SIGNS(".u")
TWO(WHOLE32, "add.sat.s32", "r") TWO(WHOLE32, "sub.sat.s32", "r") THREE(WHOLE32, "mad.hi.sat.s32", "r")
TWO(WHOLE32, "max.relu.s32", "r") TWO(WHOLE32, "bmsk.clamp.b32", "r") TWO(WHOLE32, "bmsk.wrap.b32", "r")
THREE(WHOLE32, "shf.l.wrap.b32", "r") THREE(WHOLE32, "shf.r.wrap.b32", "r")
THREE(WHOLE32, "shf.l.clamp.b32", "r") THREE(WHOLE32, "shf.r.clamp.b32", "r") THREE(WHOLE32, "prmt.b32", "r")
EXACT(WHOLE32, "lop3.b32 rd, ra, rb, rc, 0xca") EXACT(WHOLE32, "lop3.b32 rd, ra, rb, rc, 0x96")
EXACT(WHOLE32, "and.b32 rb, rb, 31; and.b32 rc, rc, 7; sub.s32 rc, rc, 3; fns.b32 rd, ra, rb, rc")
EXACT(WHOLE32, "setp.lt.and.s32 p|t, ra, rb, q") EXACT(WHOLE32, "setp.hs.or.u32 p|t, ra, rb, !q")
EXACT(WHOLE32, "setp.eq.xor.s32 p|t, ra, rb, q") EXACT(WHOLE32, "setp.lt.s32 t, ra, rb; xor.pred p, t, q")
EXACT(WHOLE32, "setp.lt.s32 t, ra, rb; and.pred p, t, q; or.pred t, t, q; not.pred t, t")
EXACT(WHOLE64, "mov.b64 {ra, rd}, la") EXACT(WHOLE16, "mov.b64 ld, {ha, hb, hc, ha}") EXACT(WHOLE32, "mov.b32 {ha, hd}, ra")
EXACT(WHOLE64, "st.shared.v2.b16 [shared+4], {hb, hc}; st.shared.b8 [shared], hc; ld.shared.b64 ld, [shared]")

#define SHUFFLE(mode) EXACT(WHOLE32, "and.b32 rc, rc, 0x1f1f; shfl.sync." mode ".b32 rd|p, ra, rb, rc, -1")
SHUFFLE("up") SHUFFLE("down") SHUFFLE("bfly") SHUFFLE("idx")
#define VOTE(text) EXACT(WHOLE32, "setp.le.u32 q, ra, rb; vote.sync." text ", q, -1")
VOTE("ballot.b32 rd") VOTE("all.pred p") VOTE("any.pred p") VOTE("uni.pred p")
EXACT(WHOLE32, "match.any.sync.b32 rd, rc, -1") EXACT(WHOLE64, "match.any.sync.b64 rd, lc, -1")
EXACT(WHOLE32, "match.all.sync.b32 rd|p, rb, -1") EXACT(WHOLE32, "redux.sync.and.b32 rd, rb, -1")
EXACT(WHOLE32, "redux.sync.or.b32 rd, rb, -1") EXACT(WHOLE32, "redux.sync.xor.b32 rd, ra, -1")
EXACT(WHOLE32, "bar.red.popc.u32 rd, 0, q") EXACT(WHOLE32, "setp.ne.b32 q, rb, 7; bar.red.and.pred p, 0, q")
EXACT(WHOLE32, "setp.eq.b32 q, rb, 7; bar.red.or.pred p, 0, q")

#define ATOM_IN(space, of, op, w, more) EXACT(of, "atom." space "." op " " w "d, [" space "], " w "b" more "; ld." space ".b64 la, [" space "]; mad.lo.u64 ld, ld, 3, la")
#define ATOM(of, op, w) ATOM_IN("global", of, op, w, "") ATOM_IN("shared", of, op, w, "")
#define ATOMS(of, n, w)                                                                             \
  ATOM(of, "add.u" n, w) ATOM(of, "min.s" n, w) ATOM(of, "min.u" n, w) ATOM(of, "max.s" n, w) ATOM(of, "max.u" n, w) \
  ATOM(of, "and.b" n, w) ATOM(of, "or.b" n, w) ATOM(of, "xor.b" n, w) ATOM(of, "exch.b" n, w)       \
  ATOM_IN("global", of, "cas.b" n, w, ", " w "c")
ATOMS(WHOLE32, "32", "r") ATOMS(WHOLE64, "64", "l") ATOM(WHOLE32, "inc.u32", "r") ATOM(WHOLE32, "dec.u32", "r")
ATOM(SINGLE, "add.f32", "r") ATOM(DOUBLE, "add.f64", "l") ATOM_IN("global", HALF, "add.noftz.f16", "h", "")
ATOM_IN("global", HALF, "add.noftz.f16x2", "r", "") ATOM_IN("global", BRAIN, "add.noftz.bf16", "h", "")

#define ROUNDED(of, t, w)                                                                           \
  TWO(of, "add" t, w) TWO(of, "sub" t, w) TWO(of, "mul" t, w) THREE(of, "fma" t, w)                 \
  TWO(of, "div" t, w) ONE(of, "rcp" t, w) ONE(of, "sqrt" t, w)
#define ROUNDINGS(r) ROUNDED(SINGLE, r ".f32", "r") ROUNDED(SINGLE, r ".ftz.f32", "r") ROUNDED(DOUBLE, r ".f64", "l")
ROUNDINGS(".rn") ROUNDINGS(".rz") ROUNDINGS(".rm") ROUNDINGS(".rp")
TWO(SINGLE, "add.sat.f32", "r") TWO(SINGLE, "mul.sat.f32", "r") THREE(SINGLE, "fma.rn.sat.f32", "r")

#define REAL(of, t, w)                                                                              \
  TWO(of, "min" t, w) TWO(of, "max" t, w) ONE(of, "neg" t, w) ONE(of, "abs" t, w)
#define ORDERS(of, t, w)                                                                            \
  TEST(of, "eq" t, w) TEST(of, "ne" t, w) TEST(of, "lt" t, w) TEST(of, "le" t, w) TEST(of, "gt" t, w) \
  TEST(of, "ge" t, w) TEST(of, "equ" t, w) TEST(of, "neu" t, w) TEST(of, "ltu" t, w) TEST(of, "leu" t, w) \
  TEST(of, "gtu" t, w) TEST(of, "geu" t, w) TEST(of, "num" t, w) TEST(of, "nan" t, w)
#define CLASSES(of, t, w)                                                                           \
  REAL(of, t, w) ORDERS(of, t, w) TWO(of, "copysign" t, w)                                          \
  EXACT(of, "testp.finite" t " p, " w "a; testp.infinite" t " t, " w "a")                           \
  EXACT(of, "testp.number" t " p, " w "a; testp.notanumber" t " t, " w "a")                         \
  EXACT(of, "testp.normal" t " p, " w "a; testp.subnormal" t " t, " w "a") EXACT(of, "set.lt.f32" t " rd, " w "a, " w "b")
CLASSES(SINGLE, ".f32", "r") CLASSES(DOUBLE, ".f64", "l") REAL(SINGLE, ".ftz.f32", "r") ORDERS(HALF, ".f16", "h")
TEST(SINGLE, "lt.ftz.f32", "r") TEST(SINGLE, "neu.ftz.f32", "r") TWO(SINGLE, "min.NaN.f32", "r") TWO(SINGLE, "max.NaN.f32", "r")
EXACT(SINGLE, "slct.b32.f32 rd, ra, rb, rc")

#define NARROW(of, t, w) REAL(of, t, w) TWO(of, "add" t, w) TWO(of, "sub" t, w) TWO(of, "mul" t, w) THREE(of, "fma.rn" t, w)
NARROW(HALF, ".f16", "h") NARROW(HALF, ".f16x2", "r") NARROW(HALF, ".ftz.f16", "h")
NARROW(BRAIN, ".bf16", "h") NARROW(BRAIN, ".bf16x2", "r")
TWO(HALF, "add.sat.f16", "h") THREE(HALF, "fma.rn.sat.f16x2", "r") THREE(HALF, "fma.rn.relu.f16", "h") TWO(HALF, "max.NaN.f16", "h")
EXACT(HALF, "setp.lt.f16x2 p|t, ra, rb") TWO(HALF, "set.ge.f16x2.f16x2", "r") TWO(HALF, "set.eq.u32.f16x2", "r") TEST(BRAIN, "le.bf16", "h")

#define CONVERT(of, how, to, from) EXACT(of, "cvt" how " " to "d, " from "a")
#define TO_WHOLES(of, how, t, w)                                                                    \
  CONVERT(of, how ".s8" t, "r", w) CONVERT(of, how ".u8" t, "h", w) CONVERT(of, how ".s16" t, "h", w) CONVERT(of, how ".u16" t, "r", w) \
  CONVERT(of, how ".s32" t, "r", w) CONVERT(of, how ".u32" t, "r", w) CONVERT(of, how ".s64" t, "l", w) CONVERT(of, how ".u64" t, "l", w)
TO_WHOLES(WHOLE16, "", ".s8", "r") TO_WHOLES(WHOLE16, "", ".u8", "h") TO_WHOLES(WHOLE16, "", ".s16", "h") TO_WHOLES(WHOLE16, "", ".u16", "h")
TO_WHOLES(WHOLE32, "", ".s32", "r") TO_WHOLES(WHOLE32, "", ".u32", "l") TO_WHOLES(WHOLE64, "", ".s64", "l") TO_WHOLES(WHOLE64, "", ".u64", "l")
CONVERT(WHOLE32, ".sat.u8.s32", "r", "r") CONVERT(WHOLE32, ".sat.s16.u32", "h", "r") CONVERT(WHOLE64, ".sat.s32.s64", "r", "l")
CONVERT(WHOLE32, ".sat.u32.s32", "r", "r") CONVERT(WHOLE64, ".sat.s64.u64", "l", "l")
#define FROM_WHOLES(how, w)                                                                         \
  CONVERT(WHOLE16, how ".s16", w, "h") CONVERT(WHOLE32, how ".s32", w, "r") CONVERT(WHOLE32, how ".u32", w, "r") \
  CONVERT(WHOLE64, how ".s64", w, "l") CONVERT(WHOLE64, how ".u64", w, "l")
#define CONVERSIONS(r)                                                                              \
  TO_WHOLES(SINGLE, r "i", ".f32", "r") TO_WHOLES(DOUBLE, r "i", ".f64", "l") CONVERT(HALF, r "i.s32.f16", "r", "h") \
  FROM_WHOLES(r ".f32", "r") FROM_WHOLES(r ".f64", "l") CONVERT(WHOLE32, r ".f16.s32", "h", "r")    \
  CONVERT(SINGLE, r "i.f32.f32", "r", "r") CONVERT(DOUBLE, r "i.f64.f64", "l", "l") CONVERT(HALF, r "i.f16.f16", "h", "h") \
  CONVERT(DOUBLE, r ".f32.f64", "r", "l") CONVERT(SINGLE, r ".f16.f32", "h", "r") CONVERT(DOUBLE, r ".f16.f64", "h", "l") \
  CONVERT(SINGLE, r ".bf16.f32", "h", "r") CONVERT(SINGLE, r "i.ftz.s32.f32", "r", "r")
CONVERSIONS(".rn") CONVERSIONS(".rz") CONVERSIONS(".rm") CONVERSIONS(".rp")
CONVERT(SINGLE, ".f64.f32", "l", "r") CONVERT(SINGLE, ".ftz.f64.f32", "l", "r") CONVERT(DOUBLE, ".rn.ftz.f32.f64", "r", "l")
CONVERT(HALF, ".f32.f16", "r", "h") CONVERT(HALF, ".f64.f16", "l", "h") CONVERT(BRAIN, ".f32.bf16", "r", "h")
CONVERT(SINGLE, ".sat.f32.f32", "r", "r") CONVERT(DOUBLE, ".sat.f64.f64", "l", "l") CONVERT(SINGLE, ".rn.relu.f16.f32", "h", "r")
TWO(SINGLE, "cvt.rn.f16x2.f32", "r") TWO(SINGLE, "cvt.rn.bf16x2.f32", "r")

// The bounds are those of the PTX manual, plus the half of a last place that the other side may round.
#define APPROXIMATE(f)                                                                              \
  NEAR(SINGLE, "rcp.approx" f ".f32 rd, ra", 0x1.8p-23, 0x1p-149) NEAR(SINGLE, "sqrt.approx" f ".f32 rd, ra", 0x1.8p-23, 0) \
  NEAR(SINGLE, "rsqrt.approx" f ".f32 rd, ra", 0x1.ap-23, 0) NEAR(SINGLE, "ex2.approx" f ".f32 rd, ra", 0x1.4p-22, 0x1p-148) \
  NEAR(SINGLE, "lg2.approx" f ".f32 rd, ra", 0x1.4p-22, 0x1p-22) NEAR(SINGLE, "div.approx" f ".f32 rd, ra, rb", 0x1.4p-22, 0x1p-148) \
  NEAR(SINGLE, "div.full" f ".f32 rd, ra, rb", 0x1.4p-22, 0x1p-148)                                 \
  NEAR(ANGLE, "sin.approx" f ".f32 rd, ra", 0x1p-24, 0x1.7p-21) NEAR(ANGLE, "cos.approx" f ".f32 rd, ra", 0x1p-24, 0x1.7p-21)
APPROXIMATE("") APPROXIMATE(".ftz") NEAR(SINGLE, "tanh.approx.f32 rd, ra", 0x1p-11, 0)
NEAR(DOUBLE, "rcp.approx.ftz.f64 ld, la", 0x1p-19, 0) NEAR(DOUBLE, "rsqrt.approx.ftz.f64 ld, la", 0x1p-19, 0)
NEAR(DOUBLE, "rsqrt.approx.f64 ld, la", 0x1p-51, 0)

static u64 next_random() {
  static u64 state = 1;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return state ^ state >> 29;
}

static u64 whole(int bits, int edge) {
  u64 top = 1ull << (bits - 1), all = 2 * top - 1;
  const u64 edges[EDGES] = {0, 1, 2, 3, 7, 8, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65, 127, 128, 255, 256,
                            0x7fff, 0x8000, 0xffff, 0x800000, 0x1000001, all, all - 1, all - 128, top, top - 1, top + 1, all / 3};
  return (edge < EDGES ? edges[edge] : next_random() >> (edge % 3 ? 0 : next_random() % 64)) & all;
}

static u64 real(int exponent_bits, int fraction_bits, int edge) {
  u64 unit = 1ull << fraction_bits, sign = unit << exponent_bits, infinity = sign - unit, one = (sign / 2 - unit);
  const u64 sizes[EDGES / 2] = {0, 1, unit - 1, unit, one - unit, one - 1, one, one + 1, one + unit / 2, one + unit + unit / 4,
                                one + 7 * unit, (one + 31 * unit) % infinity, (one + 63 * unit) % infinity,
                                infinity - 1, infinity, infinity + unit / 2};
  if (edge < EDGES) return sizes[edge / 2] | (edge % 2 ? sign : 0);
  // Most random numbers are of like size, so that their sums round.
  u64 exponent = edge % 4 ? one - 8 * unit + next_random() % 24 * unit : next_random() % infinity;
  return (next_random() & (sign | (unit - 1))) | (exponent & infinity);
}

// Edges are numbered below EDGES. Any other number gives a random operand.
static u64 operand(Operands operands, int edge) {
  if (operands == ANGLE) {
    float angle = edge == 0 ? 0 : next_random() % 6283 / 1000.0f - 3.141f;
    uint32_t bits;
    memcpy(&bits, &angle, sizeof bits);
    return bits;
  }
  if (operands == HALF || operands == BRAIN) {
    int exponent_bits = operands == HALF ? 5 : 8;
    u64 low = real(exponent_bits, 15 - exponent_bits, edge);
    return low | real(exponent_bits, 15 - exponent_bits, next_random() % 64) << 16;
  }
  return operands == SINGLE ? real(8, 23, edge) : operands == DOUBLE ? real(11, 52, edge) : whole(16 << operands, edge);
}

static double number(Operands operands, u64 bits) {
  float narrow;
  double wide;
  memcpy(&narrow, &bits, sizeof narrow);
  memcpy(&wide, &bits, sizeof wide);
  return operands == DOUBLE ? wide : narrow;
}

int main(int argc, char **argv) {
  std::vector<u64> in[ANGLE + 1], out(CASES);
  for (int operands = 0; operands <= ANGLE; operands++) {
    in[operands].resize(3 * CASES);
    for (int i = 0; i < CASES; i++) {
      bool is_edge = i < EDGES * EDGES;
      in[operands][i] = operand(Operands(operands), is_edge ? i % EDGES : i);
      in[operands][CASES + i] = operand(Operands(operands), is_edge ? i / EDGES : i);
      in[operands][2 * CASES + i] = operand(Operands(operands), is_edge ? next_random() % EDGES : i);
    }
  }
  u64 *d_in, *d_out;
  cudaMalloc(&d_in, 3 * CASES * sizeof(u64));
  cudaMalloc(&d_out, CASES * sizeof(u64));
  for (const Form &form : forms) {
    if (argc > 1 && strcmp(argv[1], form.text) != 0) continue;
    const std::vector<u64> &given = in[form.operands];
    cudaMemcpy(d_in, given.data(), 3 * CASES * sizeof(u64), cudaMemcpyHostToDevice);
    form.kernel<<<CASES / BLOCK, BLOCK>>>(d_in, d_out);
    if (cudaMemcpy(out.data(), d_out, CASES * sizeof(u64), cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
    printf("%s", form.text);
    if (argc > 1) {
      for (int i = 0; i < CASES; i++) printf("\n  %llx %llx %llx: %llx", given[i], given[CASES + i], given[2 * CASES + i], out[i]);
    } else if (form.relative > 0) {
      printf("\t%g %g\t", form.relative, form.absolute);
      // A step of 13 meets every edge as a, and as b.
      for (int i = 0; i < CASES; i += 13) printf(form.operands == DOUBLE ? " %.17g" : " %.9g", number(form.operands, out[i]));
    } else {
      u64 digest = 0;
      for (u64 result : out) digest = (digest ^ digest >> 31 ^ result) * 0x9e3779b97f4a7c15ull + 1;
      printf("\t%016llx", digest);
    }
    printf("\n");
  }
}
