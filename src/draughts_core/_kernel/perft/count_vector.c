/* Perft for SHORT_8X8 rules with AVX2, eight positions to a vector.
 *
 * The tree is walked breadth-wise: each ply has a stack of positions, which is emptied into the
 * next ply's. A multi-jump is made hop by hop and goes back on its own ply's stack in between.
 *
 * A board is 32 bits here. Byte d holds diagonal d, wrapped round the board, with one bit for
 * each row, so that a step is a rotation by 1 or by 7.
 */
#include "count.h"

#include <stdlib.h>

#if CHOOSES_BY_CPU
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,popcnt")))
#define FOR_EACH_DIRECTION(way, count) UNROLLED for (int way = 0; way < (count); way++)
#define LANES 8
#define BATCH 512           /* a ply is emptied when it holds this many positions */
#define SLACK (LANES * 128) /* room for all that one vector can add: 32 squares, 4 directions */

typedef uint32_t Lanes __attribute__((vector_size(4 * LANES), aligned(4)));

typedef struct {
    Lanes own, enemy, kings;
    Lanes movers; /* all of `own`, or the one piece that is in mid-jump */
} Boards;

typedef struct {
    uint32_t *own, *enemy, *kings, *movers;
    size_t size, capacity;
} Stack;

typedef struct Ply {
    Stack positions, multi_jumps;
} Ply;

static const uint32_t TOP = 0x01010101, BOTTOM = 0x80808080, LEFT = 0x02082080, RIGHT = 0x01041040;

/* For each set of lanes, their indices moved to the front. */
static uint8_t packed_lanes[1 << LANES][LANES];

__attribute__((constructor)) static void fill_packed_lanes(void) {
    for (int set = 0; set < 1 << LANES; set++)
        for (int lane = 0, next = 0; lane < LANES; lane++)
            if (set >> lane & 1) packed_lanes[set][next++] = (uint8_t)lane;
}

static bool enlarge(Stack *stack) {
    uint32_t **arrays[] = {&stack->own, &stack->enemy, &stack->kings, &stack->movers};
    size_t capacity = stack->size + BATCH + SLACK + 2 * LANES;
    for (int i = 0; i < 4; i++) {
        uint32_t *larger = realloc(*arrays[i], capacity * sizeof(uint32_t));
        if (!larger) return false;
        *arrays[i] = larger;
    }
    stack->capacity = capacity;
    return true;
}

INLINE bool has_room(const Stack *stack) { return stack->size + SLACK < stack->capacity; }

AVX2 INLINE bool any(Lanes set) { return !_mm256_testz_si256((__m256i)set, (__m256i)set); }

AVX2 INLINE void push(Stack *stack, Boards boards, Lanes wanted) {
    int lanes = _mm256_movemask_ps((__m256)(wanted == 0)) ^ 0xff;
    __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)packed_lanes[lanes]));
#define STORE(part) \
    *(Lanes *)(stack->part + stack->size) = \
        (Lanes)_mm256_permutevar8x32_epi32((__m256i)boards.part, order)
    STORE(own), STORE(enemy), STORE(kings), STORE(movers);
    stack->size += (size_t)__builtin_popcount((unsigned)lanes);
}

/* Lanes past the bottom of the stack come back empty, and so have no moves. */
AVX2 INLINE Boards pop(Stack *stack) {
#define LOAD(part) *(const Lanes *)(stack->part + stack->size)
    if (stack->size >= LANES) {
        stack->size -= LANES;
        return (Boards){LOAD(own), LOAD(enemy), LOAD(kings), LOAD(movers)};
    }
    Lanes real = (Lanes)((Lanes){0, 1, 2, 3, 4, 5, 6, 7} < (uint32_t)stack->size);
    stack->size = 0;
    return (Boards){LOAD(own) & real, LOAD(enemy) & real, LOAD(kings) & real, LOAD(movers) & real};
}

/* Ways 0 and 1 are forward for the side; 2 and 3 are their reverses. Negative steps go back. */
AVX2 INLINE Lanes moved(Lanes set, int side, int way, int steps) {
    if ((side == 0) != (way < 2)) steps = -steps;
    if (way & 1) return set >> (7 * steps & 31) | set << (-7 * steps & 31);
    return steps > 0 ? set << steps : set >> -steps;
}

/* The squares that have a neighbour one way. */
AVX2 INLINE Lanes inside(int side, int way) {
    bool down = (side == 0) == (way < 2);
    return ~((Lanes){0} + ((down ? BOTTOM : TOP) | (down == !(way & 1) ? RIGHT : LEFT)));
}

/* For each way, the pieces that end their move by going that way, and those that must jump on. */
typedef struct {
    Lanes ending[4], going_on[4];
} Options;

AVX2 INLINE Options options_of(Boards b, int side, int ways) {
    Lanes empty = ~(b.own | b.enemy), open[4] = {{0}}, movers[4], jumpers = {0};
    FOR_EACH_DIRECTION(way, ways) {
        Lanes two_inside = inside(side, way) & moved(inside(side, way), side, way, -1);
        open[way] = moved(b.enemy, side, way, -1) & moved(empty, side, way, -2) & two_inside;
        movers[way] = way < 2 ? b.movers : b.movers & b.kings;
        jumpers |= open[way] & movers[way];
    }
    Options options;
    FOR_EACH_DIRECTION(way, ways) {
        Lanes again = moved(open[0] | open[1], side, way, -2) |
                      (moved(open[2] | open[3], side, way, -2) & b.kings);
        Lanes steps = moved(empty, side, way, -1) & inside(side, way) & (Lanes)(jumpers == 0);
        options.going_on[way] = movers[way] & open[way] & again;
        options.ending[way] = movers[way] & ((open[way] & ~again) | steps);
    }
    return options;
}

/* Makes one step or hop for each of the `pieces`, and pushes the results. */
AVX2 INLINE void play_all(Stack *stack, Boards b, Lanes *pieces, int side, int ways, bool ends) {
    for (int way = 0; way < 4; way += 2) {
        if (way >= ways) break;
        while (any(pieces[way] | pieces[way + 1])) {
            Lanes one = pieces[way] & -pieces[way];
            Lanes other = pieces[way + 1] & -pieces[way + 1] & (Lanes)(one == 0);
            pieces[way] ^= one;
            pieces[way + 1] ^= other;
            Lanes origin = one | other;
            Lanes next = moved(one, side, way, 1) | moved(other, side, way + 1, 1);
            Lanes far = moved(one, side, way, 2) | moved(other, side, way + 1, 2);
            Lanes victim = next & b.enemy;
            Lanes to = (next ^ victim) | (far & ~(Lanes)(victim == 0));
            Lanes own = b.own ^ origin ^ to, enemy = b.enemy ^ victim;
            Lanes king = ways > 2 ? ~(Lanes)((origin & b.kings) == 0) : (Lanes){0};
            king |= side == 0 ? BOTTOM : TOP; /* no hop that goes on lands a man there */
            Lanes kings = (b.kings & ~(origin | victim)) | (to & king);
            push(stack, ends ? (Boards){enemy, own, kings, enemy} : (Boards){own, enemy, kings, to},
                 origin);
        }
    }
}

AVX2 INLINE __m256i bits_in_each_byte(Lanes set) {
    __m256i table = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    return _mm256_add_epi8(_mm256_shuffle_epi8(table, (__m256i)(set & 0x0f0f0f0f)),
                           _mm256_shuffle_epi8(table, (__m256i)(set >> 4 & 0x0f0f0f0f)));
}

/* Counts or plays the moves that end here, and sets aside the boards with longer ones. */
AVX2 INLINE __m256i finish(Boards b, Stack *next, Stack *multi_jumps, int side, int ways) {
    Options options = options_of(b, side, ways);
    Lanes going_on = {0};
    __m256i bytes = _mm256_setzero_si256();
    FOR_EACH_DIRECTION(way, ways) {
        going_on |= options.going_on[way];
        if (!next) bytes = _mm256_add_epi8(bytes, bits_in_each_byte(options.ending[way]));
    }
    push(multi_jumps, b, going_on);
    if (next) play_all(next, b, options.ending, side, ways, true);
    return _mm256_sad_epu8(bytes, _mm256_setzero_si256());
}

/* Works on a ply until it is empty or some stack is full. The stacks are copied so that they
 * stay in registers. Most vectors hold no king, and need only two ways. */
AVX2 INLINE uint64_t work_on(Ply *ply, int side, bool last) {
    Stack positions = ply->positions, multi_jumps = ply->multi_jumps, next = ply[1].positions;
    __m256i leaves = _mm256_setzero_si256();
    while (positions.size && has_room(&multi_jumps) && (last || next.size < BATCH)) {
        Boards b = pop(&positions);
        leaves += any(b.movers & b.kings) ? finish(b, last ? NULL : &next, &multi_jumps, side, 4)
                                          : finish(b, last ? NULL : &next, &multi_jumps, side, 2);
    }
    for (bool idle = !positions.size; idle && multi_jumps.size && has_room(&positions);) {
        Boards b = pop(&multi_jumps);
        Options options = options_of(b, side, 4);
        play_all(&positions, b, options.going_on, side, 4, false);
    }
    ply->positions.size = positions.size;
    ply->multi_jumps.size = multi_jumps.size;
    ply[1].positions.size = next.size;
    return (uint64_t)(leaves[0] + leaves[1] + leaves[2] + leaves[3]);
}

static bool make_room(Count *count, Stack *stack) {
    if (!has_room(stack) && !enlarge(stack)) count->status = OUT_OF_MEMORY;
    return count->status == FINE;
}

/* Empties one ply. The plies below it may be left with less than a batch. */
AVX2 static uint64_t empty_ply(Count *count, Ply *ply, int side, int depth) {
    uint64_t leaves = 0;
    while ((ply->positions.size || ply->multi_jumps.size) && make_room(count, &ply->multi_jumps)) {
        note_work(count, ply->positions.size / 4);
        if (depth == 1) {
            leaves += side == 0 ? work_on(ply, 0, true) : work_on(ply, 1, true);
            continue;
        }
        side == 0 ? work_on(ply, 0, false) : work_on(ply, 1, false);
        if (ply[1].positions.size >= BATCH) leaves += empty_ply(count, ply + 1, !side, depth - 1);
    }
    return leaves;
}

static uint32_t wrapped(uint64_t set) {
    uint32_t result = 0;
    for (; set; set &= set - 1) {
        int cell = 2 * index_of(set) + 1, row = cell / 9, column = cell % 9;
        result |= 1u << (((column - row) & 6) * 4 + row);
    }
    return result;
}

uint64_t count_vector(Count *count, const State *state, int depth) {
    if (!count->plies) {
        count->plies = calloc(MAX_VECTOR_DEPTH + 1, sizeof(Ply));
        if (!count->plies) count->status = OUT_OF_MEMORY;
        for (int i = 0; i < count->vector_depth && count->status == FINE; i++)
            make_room(count, &count->plies[i].positions);
    }
    if (count->status != FINE) return 0;
    Stack *root = &count->plies->positions;
    root->own[0] = root->movers[0] = wrapped((uint64_t)state->own);
    root->enemy[0] = wrapped((uint64_t)state->enemy);
    root->kings[0] = wrapped((uint64_t)state->kings);
    root->size = 1;
    uint64_t leaves = 0;
    for (int i = 0; i < depth; i++)
        leaves += empty_ply(count, count->plies + i, state->side ^ (i & 1), depth - i);
    return leaves;
}

static void release_stack(Stack *stack) {
    free(stack->own), free(stack->enemy), free(stack->kings), free(stack->movers);
}

void release_vector_buffers(Count *count) {
    for (int i = 0; count->plies && i < MAX_VECTOR_DEPTH; i++) {
        release_stack(&count->plies[i].positions);
        release_stack(&count->plies[i].multi_jumps);
    }
    free(count->plies);
}
#endif
