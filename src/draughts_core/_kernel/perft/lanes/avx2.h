/* Lanes in AVX2: see lanes.h. */
#include "x86.h"

#define TARGET TARGETING("avx2,bmi,popcnt")
#define LANES (256 / LANE_BITS)
typedef __m256i Vector;

#if LANE_BITS == 32
#define EACH(operation) _mm256_##operation##_epi32
#define SPLAT(set) _mm256_set1_epi32((int)(set))
#define TOP_BITS(v) _mm256_movemask_ps(_mm256_castsi256_ps(v))
#else
#define EACH(operation) _mm256_##operation##_epi64
#define SPLAT(set) _mm256_set1_epi64x((long long)(set))
#define TOP_BITS(v) _mm256_movemask_pd(_mm256_castsi256_pd(v))
#endif

LANEWISE Vector broadcast(Word set) { return SPLAT(set); }
LANEWISE Vector load(const Word *from) { return _mm256_loadu_si256((const Vector *)from); }
LANEWISE void store_all(Word *to, Vector a) { _mm256_storeu_si256((Vector *)to, a); }
LANEWISE Vector and(Vector a, Vector b) { return _mm256_and_si256(a, b); }
LANEWISE Vector or(Vector a, Vector b) { return _mm256_or_si256(a, b); }
LANEWISE Vector xor(Vector a, Vector b) { return _mm256_xor_si256(a, b); }
LANEWISE Vector andnot(Vector a, Vector b) { return _mm256_andnot_si256(b, a); }
LANEWISE Vector lsb(Vector a) { return and(a, EACH(sub)(broadcast(0), a)); }
LANEWISE Vector shift_left(Vector a, int bits) {
    return IS_CONSTANT(bits) ? EACH(slli)(a, bits) : EACH(sllv)(a, broadcast((Word)bits));
}
LANEWISE Vector shift_right(Vector a, int bits) {
    return IS_CONSTANT(bits) ? EACH(srli)(a, bits) : EACH(srlv)(a, broadcast((Word)bits));
}
LANEWISE Vector rotate_left(Vector a, int bits) {
    return or(shift_left(a, bits), shift_right(a, LANE_BITS - bits));
}

LANEWISE Vector reverse(Vector a) {
    Vector table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15));
    Vector bytes = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    Vector nibble = _mm256_set1_epi8(0x0f);
    a = _mm256_shuffle_epi8(a, xor(bytes, _mm256_set1_epi8(LANE_BITS / 8 - 1)));
    return or(_mm256_shuffle_epi8(shift_left(table, 4), and(a, nibble)),
              _mm256_shuffle_epi8(table, and(shift_right(a, 4), nibble)));
}

LANEWISE Vector is_zero(Vector a) { return EACH(cmpeq)(a, broadcast(0)); }
LANEWISE Vector where_zero(Vector a, Vector test) { return and(a, is_zero(test)); }
LANEWISE Vector where_nonzero(Vector a, Vector test) { return andnot(a, is_zero(test)); }
LANEWISE unsigned nonzero_mask(Vector a) { return (unsigned)TOP_BITS(is_zero(a)) ^ ((1u << LANES) - 1); }

/* For each set of eight 32-bit parts, their indices moved to the front, four bits to each. */
#define BIT(set, i) ((set) >> (i) & 1u)
#define BELOW(set, i) \
    (BIT(set, 0) * (i > 0) + BIT(set, 1) * (i > 1) + BIT(set, 2) * (i > 2) + BIT(set, 3) * (i > 3) + \
     BIT(set, 4) * (i > 4) + BIT(set, 5) * (i > 5) + BIT(set, 6) * (i > 6))
#if LANE_BITS == 32
#define PLACED(set, i) (BIT(set, i) * i << 4 * BELOW(set, i))
#else
#define PLACED(set, i) (BIT(set, i) * (i < 4) * (0x22u * i + 0x10) << 8 * (BELOW(set, i) & 3))
#endif
#define ORDER(s) \
    PLACED(s, 0) | PLACED(s, 1) | PLACED(s, 2) | PLACED(s, 3) | PLACED(s, 4) | PLACED(s, 5) | \
        PLACED(s, 6) | PLACED(s, 7),
#define ORDERS_4(s) ORDER(s) ORDER(s + 1) ORDER(s + 2) ORDER(s + 3)
#define ORDERS_16(s) ORDERS_4(s) ORDERS_4(s + 4) ORDERS_4(s + 8) ORDERS_4(s + 12)
#define ORDERS_64(s) ORDERS_16(s) ORDERS_16(s + 16) ORDERS_16(s + 32) ORDERS_16(s + 48)
static const uint32_t ORDERS[] = {ORDERS_64(0u) ORDERS_64(64u) ORDERS_64(128u) ORDERS_64(192u)};

LANEWISE void compress_store(Word *to, Vector a, unsigned lanes) {
    Vector order = _mm256_srlv_epi32(_mm256_set1_epi32((int)ORDERS[lanes]),
                                     _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    _mm256_storeu_si256((Vector *)to, _mm256_permutevar8x32_epi32(a, order));
}

LANEWISE Vector add_popcount(Vector sums, Vector a) {
    Vector table = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    Vector nibble = _mm256_set1_epi8(0x0f);
    Vector bytes = _mm256_add_epi8(_mm256_shuffle_epi8(table, and(a, nibble)),
                                   _mm256_shuffle_epi8(table, and(shift_right(a, 4), nibble)));
    return _mm256_add_epi64(sums, _mm256_sad_epu8(bytes, broadcast(0)));
}

LANEWISE uint64_t reduce_add(Vector sums) {
    uint64_t parts[4];
    _mm256_storeu_si256((Vector *)parts, sums);
    return parts[0] + parts[1] + parts[2] + parts[3];
}
