/* A vector of LANES sets of squares, each of LANE_BITS. VECTOR_BITS is 512, or else 256, which on
 * Arm means NEON. Each instruction set gives these, all lane by lane:
 *
 *   broadcast, load, store_all  one set in every lane; sets from memory, and to it
 *   and, or, xor, andnot, lsb   andnot(a, b) is a & ~b, and lsb(a) is a & -a
 *   shift_left, shift_right, rotate_left
 *   reverse                     the bits of each lane in the opposite order
 *   where_zero, where_nonzero   a set in the lanes where a test is zero, or is not; elsewhere 0
 *   nonzero_mask                a bit for each lane that is not zero
 *   compress_store              writes some lanes side by side, and may overwrite LANES places
 *   add_popcount, reduce_add    adds a vector's set bits to running sums; the total of those
 *
 * They are functions and not operators, so that MSVC can build them too.
 */
#define LANEWISE TARGET INLINE

#if HAS_GNU_EXTENSIONS
#define IS_CONSTANT(value) __builtin_constant_p(value)
#else
#define IS_CONSTANT(value) false
#endif

#if LANE_BITS == 32
typedef uint32_t Word;
#else
typedef uint64_t Word;
#endif

/* A set of 128 bits takes a lane in each of two vectors, which pairs.h makes into one under these names. */
#ifdef PAIRED_LANES
#define Vector Part
#define broadcast part_broadcast
#define and part_and
#define or part_or
#define xor part_xor
#define andnot part_andnot
#define lsb part_lsb
#define shift_left part_shift_left
#define shift_right part_shift_right
#define reverse part_reverse
#define where_zero part_where_zero
#define where_nonzero part_where_nonzero
#define nonzero_mask part_nonzero_mask
#define add_popcount part_add_popcount
#define reduce_add part_reduce_add
#endif

#if ON_ARM
#include "neon.h"
#elif VECTOR_BITS == 512
#include "avx512.h"
#else
#include "avx2.h"
#endif

/* In memory, each of a set's WORDS has an array of its own, and a Part is a vector of those. */
#ifdef PAIRED_LANES
#include "pairs.h"
#else
#define WORDS 1
typedef Vector Part;
#define PART(vector, word) (vector)
#endif
