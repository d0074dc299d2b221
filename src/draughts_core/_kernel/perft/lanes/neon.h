/* Lanes in NEON: see lanes.h. */
#include <arm_neon.h>

#define TARGET
#define LANES (128 / LANE_BITS)

#if LANE_BITS == 32
typedef uint32x4_t Vector;
#define EACH(operation) operation##_u32
#define COUNTS(bits) vdupq_n_s32(bits)
#define AS_BYTES vreinterpretq_u8_u32
#define REVERSED_BYTES(bytes) vreinterpretq_u32_u8(vrev32q_u8(bytes))
#define WIDENED(halves) halves
#else
typedef uint64x2_t Vector;
#define EACH(operation) operation##_u64
#define COUNTS(bits) vdupq_n_s64(bits)
#define AS_BYTES vreinterpretq_u8_u64
#define REVERSED_BYTES(bytes) vreinterpretq_u64_u8(vrev64q_u8(bytes))
#define WIDENED(halves) vpaddlq_u32(halves)
#endif

LANEWISE Vector broadcast(Word set) { return EACH(vdupq_n)(set); }
LANEWISE Vector load(const Word *from) { return EACH(vld1q)(from); }
LANEWISE void store_all(Word *to, Vector a) { EACH(vst1q)(to, a); }
LANEWISE Vector and(Vector a, Vector b) { return EACH(vandq)(a, b); }
LANEWISE Vector or(Vector a, Vector b) { return EACH(vorrq)(a, b); }
LANEWISE Vector xor(Vector a, Vector b) { return EACH(veorq)(a, b); }
LANEWISE Vector andnot(Vector a, Vector b) { return EACH(vbicq)(a, b); }
LANEWISE Vector lsb(Vector a) { return and(a, EACH(vsubq)(broadcast(0), a)); }
LANEWISE Vector shift_left(Vector a, int bits) { return EACH(vshlq)(a, COUNTS(bits)); }
LANEWISE Vector shift_right(Vector a, int bits) { return shift_left(a, -bits); }
LANEWISE Vector rotate_left(Vector a, int bits) {
    return or(shift_left(a, bits), shift_right(a, LANE_BITS - bits));
}

LANEWISE Vector reverse(Vector a) { return REVERSED_BYTES(vrbitq_u8(AS_BYTES(a))); }

LANEWISE Vector where_zero(Vector a, Vector test) { return and(a, EACH(vceqzq)(test)); }
LANEWISE Vector where_nonzero(Vector a, Vector test) { return andnot(a, EACH(vceqzq)(test)); }
LANEWISE unsigned nonzero_mask(Vector a) {
    static const Word WEIGHTS[] = {1, 2, 4, 8};
    return (unsigned)EACH(vaddvq)(where_nonzero(load(WEIGHTS), a));
}

/* There are so few lanes that each is simply stored, and kept or not. */
LANEWISE void compress_store(Word *to, Vector a, unsigned lanes) {
    Word parts[LANES];
    EACH(vst1q)(parts, a);
    UNROLLED for (int i = 0; i < LANES; i++) {
        *to = parts[i];
        to += lanes >> i & 1;
    }
}

LANEWISE Vector add_popcount(Vector sums, Vector a) {
    return EACH(vaddq)(sums, WIDENED(vpaddlq_u16(vpaddlq_u8(vcntq_u8(AS_BYTES(a))))));
}

LANEWISE uint64_t reduce_add(Vector sums) { return EACH(vaddvq)(sums); }
