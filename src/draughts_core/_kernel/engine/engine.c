/* What the engine accepts, which generator it uses, and its lists. */
#include "engine.h"

#include <stdlib.h>
#include <string.h>

extern const Generator DIAGONAL_GENERATOR, NARROW_GENERATOR, ROWS_GENERATOR, WIDE_GENERATOR;
bool is_diagonal(const Movement *movement), is_orthogonal_8x8(const Movement *movement);

const Generator *generator_for(const Movement *movement) {
#if HAS_WIDE_BOARDS
    if (movement->ranking[0] && !ranks_fit(movement, 64)) return &WIDE_GENERATOR;
    if (upper_half(movement->all_squares)) return is_orthogonal_8x8(movement) ? &ROWS_GENERATOR : &WIDE_GENERATOR;
#endif
    return is_diagonal(movement) ? &DIAGONAL_GENERATOR : &NARROW_GENERATOR;
}

/* Only a square with a neighbour on each side of it can hold a victim. */
static int max_victims(const Movement *movement) {
    Bitboard all = movement->all_squares, inner = 0;
    FOR_EACH_DIRECTION(direction) {
        int shift = movement->axes[direction % AXES];
        if ((movement->man_captures | movement->king_captures) >> direction & 1)
            inner |= all & all << shift & all >> shift;
    }
    return popcount(inner);
}

bool ranks_fit(const Movement *movement, int rank_bits) {
    int used = 0;
    for (int i = 0; i < MAX_PRIORITIES && movement->ranking[i]; i++) {
        used += bits_of_score(movement->ranking[i], rank_bits);
        if (movement->ranking[i] == KINGS_EARLIEST && max_victims(movement) > EARLIEST_BITS(rank_bits)) return false;
    }
    return used <= rank_bits;
}

bool supports_rules(const Rules *rules) {
    const Movement *movement = &rules->movement;
    unsigned directions = movement->man_steps | movement->man_captures | movement->king_steps |
                    movement->king_captures;
    for (int axis = 0; axis < AXES; axis++) {
        bool used = (directions | directions >> AXES) >> axis & 1;
        if (movement->axes[axis] < used || movement->axes[axis] > 31) return false;
    }
    return ranks_fit(movement, BITBOARD_BITS) && max_victims(movement) <= MAX_VICTIMS &&
           (unsigned)movement->longest_king_run <= UINT8_MAX &&
           (unsigned)rules->endgame_count <= MAX_ENDGAMES;
}

bool grow_list(List *list, size_t extra, size_t item_size) {
    size_t capacity = 2 * (list->size + extra);
    void *items = realloc(list->on_heap ? list->items : NULL, capacity * item_size);
    if (!items) {
        list->status = OUT_OF_MEMORY;
        return false;
    }
    if (!list->on_heap && list->size) memcpy(items, list->items, list->size * item_size);
    list->items = items;
    list->capacity = capacity;
    list->on_heap = true;
    return true;
}

void free_list(List *list) {
    if (list->on_heap) free(list->items);
}
