/* Lanes in AVX-512: see lanes.h. */
#include <immintrin.h>

#define TARGET TARGETING("avx512f,avx512vpopcntdq,bmi,popcnt")
#define LANES (512 / LANE_BITS)
typedef __m512i Lanes;

#if LANE_BITS == 32
#define EACH(operation) _mm512_##operation##_epi32
#define TESTED(operation, a) _mm512_##operation##_epi32_mask(a, a)
#define SPLAT(set) _mm512_set1_epi32((int)(set))
typedef __mmask16 Mask;
#else
#define EACH(operation) _mm512_##operation##_epi64
#define TESTED(operation, a) _mm512_##operation##_epi64_mask(a, a)
#define SPLAT(set) _mm512_set1_epi64((long long)(set))
typedef __mmask8 Mask;
#endif

LANEWISE Lanes everywhere(BITS set) { return SPLAT(set); }
LANEWISE Lanes load(const BITS *from) { return _mm512_loadu_si512(from); }
LANEWISE Lanes both(Lanes a, Lanes b) { return EACH(and)(a, b); }
LANEWISE Lanes either(Lanes a, Lanes b) { return EACH(or)(a, b); }
LANEWISE Lanes toggled(Lanes a, Lanes b) { return EACH(xor)(a, b); }
LANEWISE Lanes without(Lanes a, Lanes b) { return both(a, toggled(b, everywhere((BITS)-1))); }
LANEWISE Lanes lowest(Lanes a) { return both(a, EACH(sub)(everywhere(0), a)); }
LANEWISE Lanes shifted_up(Lanes a, int bits) { return EACH(sllv)(a, everywhere((BITS)bits)); }
LANEWISE Lanes shifted_down(Lanes a, int bits) { return EACH(srlv)(a, everywhere((BITS)bits)); }
LANEWISE Lanes rotated(Lanes a, int bits) { return EACH(rolv)(a, everywhere((BITS)bits)); }

LANEWISE Lanes unless(Lanes a, Lanes test) { return EACH(maskz_mov)(TESTED(testn, test), a); }
LANEWISE Lanes provided(Lanes a, Lanes test) { return EACH(maskz_mov)(TESTED(test, test), a); }
LANEWISE unsigned lanes_with(Lanes a) { return TESTED(test, a); }

/* Compressing straight into memory is slow on some CPUs. */
LANEWISE void store_packed(BITS *to, Lanes a, unsigned lanes) {
    _mm512_storeu_si512(to, EACH(mask_compress)(a, (Mask)lanes, a));
}

LANEWISE Lanes tallied(Lanes tally, Lanes a) {
    return _mm512_add_epi64(tally, _mm512_popcnt_epi64(a));
}

LANEWISE uint64_t sum_of(Lanes tally) { return (uint64_t)_mm512_reduce_add_epi64(tally); }
