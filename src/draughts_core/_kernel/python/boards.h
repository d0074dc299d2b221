/* Making boards.
 *
 * Most boards are soon dropped. Filling such a one again, as zip() does with its tuples, costs
 * far less than freeing it and making another.
 */
#ifndef BOARDS_H
#define BOARDS_H

#include "convert.h"

/* From Python 3.14 on a tuple remembers its hash, and cannot be filled again. */
#define REFILLS_TUPLES (PY_VERSION_HEX < 0x030e0000)

/* Takes a new reference, which is NULL after an error. */
INLINE bool set_new(PyObject **place, PyObject *value) {
    Py_XSETREF(*place, value);
    return value;
}

INLINE bool set_shared(PyObject **place, PyObject *value) {
    return *place == value || set_new(place, Py_NewRef(value));
}

/* A board that only the caller and the module hold. Its slots may be empty. */
INLINE PyObject *blank_board(Module *module, PyObject *parent) {
    if (!HAS_GIL) return new_instance(&module->board, NULL, 0);
    for (int i = 0; i < 2; i++) {
        PyObject *spare = module->spares[i];
        if (spare && Py_REFCNT(spare) == 1 && Py_TYPE(spare) == module->board.type)
            return Py_NewRef(spare);
    }
    PyObject *board = new_instance(&module->board, NULL, 0);
    set_new(&module->spares[module->spares[0] == parent], Py_XNewRef(board));
    return board;
}

INLINE PyObject **blank_state(PyObject **place) {
    if (!REFILLS_TUPLES || !is_tuple(*place) || Py_REFCNT(*place) != 1 ||
        PyTuple_GET_SIZE(*place) != STATE_ITEMS) {
        if (!set_new(place, PyTuple_New(STATE_ITEMS))) return NULL;
        PyObject_GC_UnTrack(*place); /* ints make no cycles */
    }
    return ((PyTupleObject *)*place)->ob_item;
}

static inline PyObject *appended(PyObject *tuple, PyObject *item) {
    Py_ssize_t size = PyTuple_GET_SIZE(tuple);
    PyObject *longer = PyTuple_New(size + 1);
    for (Py_ssize_t i = 0; longer && i <= size; i++)
        PyTuple_SET_ITEM(longer, i, Py_NewRef(i < size ? PyTuple_GET_ITEM(tuple, i) : item));
    return longer;
}

INLINE bool set_clocks(Module *module, PyObject **place, const Rules *rules, const DrawCounters *counters) {
    uint64_t running = 0;
    for (int i = 0; i < rules->endgame_count; i++) running |= counters->clocks[i];
    if (!running) return set_shared(place, module->empty_tuple);
    bool filled = set_new(place, PyTuple_New(rules->endgame_count));
    for (int i = 0; filled && i < rules->endgame_count; i++)
        filled = set_new(&((PyTupleObject *)*place)->ob_item[i],
                     PyLong_FromUnsignedLongLong(counters->clocks[i]));
    return filled;
}

/* A board from nothing. It takes new references, either of which may be NULL after an error. */
INLINE PyObject *board_object(Module *module, Engine *engine, PyObject *state, PyObject *history,
                              const DrawCounters *counters) {
    PyObject *parts[BOARD_SLOTS] = {Py_NewRef(engine->owner), state, history,
                                    PyLong_FromUnsignedLongLong(counters->quiet_plies), NULL};
    if (!set_clocks(module, &parts[BOARD_CLOCKS], &engine->rules, counters)) Py_CLEAR(parts[BOARD_CLOCKS]);
    return new_instance(&module->board, parts, BOARD_SLOTS);
}

/* `before` is the parent's state, whose ints are reused where a set has not changed. */
INLINE PyObject *next_board(Module *module, Engine *engine, PyObject *parent, const State *before,
                            const State *after, bool reversible, const DrawCounters *counters) {
    const SlotLayout *layout = &module->board;
    /* First, as `before` may be the module's listing, which any allocation can change. */
    bool same_own = after->own == before->enemy, same_kings = after->kings == before->kings;
    PyObject *old_state = *slot(layout, parent, BOARD_STATE), *board = blank_board(module, parent);
    PyObject **state = board ? blank_state(slot(layout, board, BOARD_STATE)) : NULL;
    bool filled =
        state &&
        (same_own ? set_shared(&state[OWN], PyTuple_GET_ITEM(old_state, ENEMY))
                  : set_new(&state[OWN], bitboard_object(after->own))) &&
        set_new(&state[ENEMY], bitboard_object(after->enemy)) &&
        (same_kings ? set_shared(&state[KINGS], PyTuple_GET_ITEM(old_state, KINGS))
                    : set_new(&state[KINGS], bitboard_object(after->kings))) &&
        set_shared(&state[SIDE], module->sides[after->side]) &&
        (after->runs.steps[0] | after->runs.steps[1] ? set_new(&state[RUNS], runs_object(after))
                                                 : set_shared(&state[RUNS], module->empty_tuple)) &&
        set_shared(slot(layout, board, BOARD_RULES), engine->owner) &&
        (reversible ? set_new(slot(layout, board, BOARD_HISTORY),
                          appended(*slot(layout, parent, BOARD_HISTORY), old_state))
                    : set_shared(slot(layout, board, BOARD_HISTORY), module->empty_tuple)) &&
        (counters->quiet_plies ? set_new(slot(layout, board, BOARD_QUIET_PLIES),
                                 PyLong_FromUnsignedLongLong(counters->quiet_plies))
                           : set_shared(slot(layout, board, BOARD_QUIET_PLIES), module->sides[0])) &&
        set_clocks(module, slot(layout, board, BOARD_CLOCKS), &engine->rules, counters);
    if (!filled) Py_CLEAR(board);
    return board;
}

#endif
