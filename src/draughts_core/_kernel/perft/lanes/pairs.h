/* Lanes of 128 bits, from two vectors of any instruction set: see lanes.h. */
#undef Vector
#undef broadcast
#undef and
#undef or
#undef xor
#undef andnot
#undef lsb
#undef shift_left
#undef shift_right
#undef reverse
#undef where_zero
#undef where_nonzero
#undef nonzero_mask
#undef add_popcount
#undef reduce_add

#define WORDS 2
typedef struct {
    Part parts[WORDS];
} Vector;
#define PART(vector, word) ((vector).parts[word])
#define LOW(vector) PART(vector, 0)
#define HIGH(vector) PART(vector, 1)
#define PAIR(low, high) ((Vector){{low, high}})
#define IN_BOTH(operation, a, b) PAIR(operation(LOW(a), LOW(b)), operation(HIGH(a), HIGH(b)))

LANEWISE Vector broadcast(BITS set) { return PAIR(part_broadcast((Word)set), part_broadcast(upper_half(set))); }
LANEWISE Vector and(Vector a, Vector b) { return IN_BOTH(part_and, a, b); }
LANEWISE Vector or(Vector a, Vector b) { return IN_BOTH(part_or, a, b); }
LANEWISE Vector xor(Vector a, Vector b) { return IN_BOTH(part_xor, a, b); }
LANEWISE Vector andnot(Vector a, Vector b) { return IN_BOTH(part_andnot, a, b); }
LANEWISE Vector lsb(Vector a) { return PAIR(part_lsb(LOW(a)), part_where_zero(part_lsb(HIGH(a)), LOW(a))); }
LANEWISE Vector reverse(Vector a) { return PAIR(part_reverse(HIGH(a)), part_reverse(LOW(a))); }

/* These shift by up to 64 bits. */
LANEWISE Vector shift_left(Vector a, int bits) {
    Part carried = part_shift_right(LOW(a), 64 - bits);
    return PAIR(part_shift_left(LOW(a), bits), part_or(part_shift_left(HIGH(a), bits), carried));
}
LANEWISE Vector shift_right(Vector a, int bits) {
    Part carried = part_shift_left(HIGH(a), 64 - bits);
    return PAIR(part_or(part_shift_right(LOW(a), bits), carried), part_shift_right(HIGH(a), bits));
}

LANEWISE Vector in_each_part(Vector a) { return or(a, PAIR(HIGH(a), LOW(a))); }
LANEWISE Vector where_zero(Vector a, Vector test) { return IN_BOTH(part_where_zero, a, in_each_part(test)); }
LANEWISE Vector where_nonzero(Vector a, Vector test) { return IN_BOTH(part_where_nonzero, a, in_each_part(test)); }
LANEWISE unsigned nonzero_mask(Vector a) { return part_nonzero_mask(LOW(in_each_part(a))); }

LANEWISE Vector add_popcount(Vector sums, Vector a) { return IN_BOTH(part_add_popcount, sums, a); }
LANEWISE uint64_t reduce_add(Vector sums) { return part_reduce_add(LOW(sums)) + part_reduce_add(HIGH(sums)); }
