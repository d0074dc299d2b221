/* Lanes in AVX-512: see lanes.h. */
#include "x86.h"

#define TARGET TARGETING("avx512f,avx512bw,avx512vpopcntdq,bmi,popcnt")
#define LANES (512 / LANE_BITS)
typedef __m512i Vector;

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

LANEWISE Vector broadcast(Word set) { return SPLAT(set); }
LANEWISE Vector load(const Word *from) { return _mm512_loadu_si512(from); }
LANEWISE void store_all(Word *to, Vector a) { _mm512_storeu_si512(to, a); }
LANEWISE Vector and(Vector a, Vector b) { return EACH(and)(a, b); }
LANEWISE Vector or(Vector a, Vector b) { return EACH(or)(a, b); }
LANEWISE Vector xor(Vector a, Vector b) { return EACH(xor)(a, b); }
LANEWISE Vector andnot(Vector a, Vector b) { return and(a, xor(b, broadcast((Word)-1))); }
LANEWISE Vector lsb(Vector a) { return and(a, EACH(sub)(broadcast(0), a)); }
LANEWISE Vector shift_left(Vector a, int bits) { return EACH(sllv)(a, broadcast((Word)bits)); }
LANEWISE Vector shift_right(Vector a, int bits) { return EACH(srlv)(a, broadcast((Word)bits)); }
LANEWISE Vector rotate_left(Vector a, int bits) { return EACH(rolv)(a, broadcast((Word)bits)); }

LANEWISE Vector reverse(Vector a) {
    Vector table = _mm512_broadcast_i32x4(_mm_setr_epi8(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15));
    Vector bytes = _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    Vector nibble = _mm512_set1_epi8(0x0f);
    a = _mm512_shuffle_epi8(a, xor(bytes, _mm512_set1_epi8(LANE_BITS / 8 - 1)));
    return or(_mm512_shuffle_epi8(shift_left(table, 4), and(a, nibble)),
              _mm512_shuffle_epi8(table, and(shift_right(a, 4), nibble)));
}

LANEWISE Vector where_zero(Vector a, Vector test) { return EACH(maskz_mov)(TESTED(testn, test), a); }
LANEWISE Vector where_nonzero(Vector a, Vector test) { return EACH(maskz_mov)(TESTED(test, test), a); }
LANEWISE unsigned nonzero_mask(Vector a) { return TESTED(test, a); }

/* Compressing straight into memory is slow on some CPUs. */
LANEWISE void compress_store(Word *to, Vector a, unsigned lanes) {
    _mm512_storeu_si512(to, EACH(mask_compress)(a, (Mask)lanes, a));
}

LANEWISE Vector add_popcount(Vector sums, Vector a) {
    return _mm512_add_epi64(sums, _mm512_popcnt_epi64(a));
}

LANEWISE uint64_t reduce_add(Vector sums) { return (uint64_t)_mm512_reduce_add_epi64(sums); }
