/* Lanes in NEON: see lanes.h. */
#include <arm_neon.h>

#define TARGET
#define LANES (128 / LANE_BITS)

#if LANE_BITS == 32
typedef uint32x4_t Lanes;
#define EACH(operation) operation##_u32
#define COUNTS(bits) vdupq_n_s32(bits)
#define AS_BYTES vreinterpretq_u8_u32
#define WIDENED(halves) halves
#else
typedef uint64x2_t Lanes;
#define EACH(operation) operation##_u64
#define COUNTS(bits) vdupq_n_s64(bits)
#define AS_BYTES vreinterpretq_u8_u64
#define WIDENED(halves) vpaddlq_u32(halves)
#endif

LANEWISE Lanes everywhere(BITS set) { return EACH(vdupq_n)(set); }
LANEWISE Lanes load(const BITS *from) { return EACH(vld1q)(from); }
LANEWISE Lanes both(Lanes a, Lanes b) { return EACH(vandq)(a, b); }
LANEWISE Lanes either(Lanes a, Lanes b) { return EACH(vorrq)(a, b); }
LANEWISE Lanes toggled(Lanes a, Lanes b) { return EACH(veorq)(a, b); }
LANEWISE Lanes without(Lanes a, Lanes b) { return EACH(vbicq)(a, b); }
LANEWISE Lanes lowest(Lanes a) { return both(a, EACH(vsubq)(everywhere(0), a)); }
LANEWISE Lanes shifted_up(Lanes a, int bits) { return EACH(vshlq)(a, COUNTS(bits)); }
LANEWISE Lanes shifted_down(Lanes a, int bits) { return shifted_up(a, -bits); }
LANEWISE Lanes rotated(Lanes a, int bits) {
    return either(shifted_up(a, bits), shifted_down(a, LANE_BITS - bits));
}

LANEWISE Lanes unless(Lanes a, Lanes test) { return both(a, EACH(vceqzq)(test)); }
LANEWISE Lanes provided(Lanes a, Lanes test) { return without(a, EACH(vceqzq)(test)); }
LANEWISE unsigned lanes_with(Lanes a) {
    static const BITS WEIGHTS[] = {1, 2, 4, 8};
    return (unsigned)EACH(vaddvq)(provided(load(WEIGHTS), a));
}

/* There are so few lanes that each is simply stored, and kept or not. */
LANEWISE void store_packed(BITS *to, Lanes a, unsigned lanes) {
    BITS parts[LANES];
    EACH(vst1q)(parts, a);
    UNROLLED for (int i = 0; i < LANES; i++) {
        *to = parts[i];
        to += lanes >> i & 1;
    }
}

LANEWISE Lanes tallied(Lanes tally, Lanes a) {
    return EACH(vaddq)(tally, WIDENED(vpaddlq_u16(vpaddlq_u8(vcntq_u8(AS_BYTES(a))))));
}

LANEWISE uint64_t sum_of(Lanes tally) { return EACH(vaddvq)(tally); }
