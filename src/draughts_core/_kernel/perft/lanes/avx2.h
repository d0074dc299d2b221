/* Lanes in AVX2: see lanes.h. */
#include <immintrin.h>

#define TARGET TARGETING("avx2,bmi,popcnt")
#define LANES (256 / LANE_BITS)
typedef __m256i Lanes;

#if LANE_BITS == 32
#define EACH(operation) _mm256_##operation##_epi32
#define SPLAT(set) _mm256_set1_epi32((int)(set))
#define TOP_BITS(v) _mm256_movemask_ps(_mm256_castsi256_ps(v))
#else
#define EACH(operation) _mm256_##operation##_epi64
#define SPLAT(set) _mm256_set1_epi64x((long long)(set))
#define TOP_BITS(v) _mm256_movemask_pd(_mm256_castsi256_pd(v))
#endif

LANEWISE Lanes everywhere(BITS set) { return SPLAT(set); }
LANEWISE Lanes load(const BITS *from) { return _mm256_loadu_si256((const Lanes *)from); }
LANEWISE Lanes both(Lanes a, Lanes b) { return _mm256_and_si256(a, b); }
LANEWISE Lanes either(Lanes a, Lanes b) { return _mm256_or_si256(a, b); }
LANEWISE Lanes toggled(Lanes a, Lanes b) { return _mm256_xor_si256(a, b); }
LANEWISE Lanes without(Lanes a, Lanes b) { return _mm256_andnot_si256(b, a); }
LANEWISE Lanes lowest(Lanes a) { return both(a, EACH(sub)(everywhere(0), a)); }
LANEWISE Lanes shifted_up(Lanes a, int bits) { return EACH(slli)(a, bits); }
LANEWISE Lanes shifted_down(Lanes a, int bits) { return EACH(srli)(a, bits); }
LANEWISE Lanes rotated(Lanes a, int bits) {
    return either(shifted_up(a, bits), shifted_down(a, LANE_BITS - bits));
}

LANEWISE Lanes is_empty(Lanes a) { return EACH(cmpeq)(a, everywhere(0)); }
LANEWISE Lanes unless(Lanes a, Lanes test) { return both(a, is_empty(test)); }
LANEWISE Lanes provided(Lanes a, Lanes test) { return without(a, is_empty(test)); }
LANEWISE unsigned lanes_with(Lanes a) { return (unsigned)TOP_BITS(is_empty(a)) ^ ((1u << LANES) - 1); }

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

LANEWISE void store_packed(BITS *to, Lanes a, unsigned lanes) {
    Lanes order = _mm256_srlv_epi32(_mm256_set1_epi32((int)ORDERS[lanes]),
                                    _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    _mm256_storeu_si256((Lanes *)to, _mm256_permutevar8x32_epi32(a, order));
}

LANEWISE Lanes tallied(Lanes tally, Lanes a) {
    Lanes table = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    Lanes nibble = _mm256_set1_epi8(0x0f);
    Lanes bytes = _mm256_add_epi8(_mm256_shuffle_epi8(table, both(a, nibble)),
                                  _mm256_shuffle_epi8(table, both(shifted_down(a, 4), nibble)));
    return _mm256_add_epi64(tally, _mm256_sad_epu8(bytes, everywhere(0)));
}

LANEWISE uint64_t sum_of(Lanes tally) {
    uint64_t parts[4];
    _mm256_storeu_si256((Lanes *)parts, tally);
    return parts[0] + parts[1] + parts[2] + parts[3];
}
