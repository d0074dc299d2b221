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
INLINE bool put(PyObject **place, PyObject *value) {
    Py_XSETREF(*place, value);
    return value;
}

INLINE bool share(PyObject **place, PyObject *value) {
    return *place == value || put(place, Py_NewRef(value));
}

/* A board that only the caller and the module hold. Its slots may be empty. */
INLINE PyObject *blank_board(Module *module, PyObject *parent) {
    if (!HAS_GIL) return instance_of(&module->board, NULL, 0);
    for (int i = 0; i < 2; i++) {
        PyObject *spare = module->spares[i];
        if (spare && Py_REFCNT(spare) == 1 && Py_TYPE(spare) == module->board.type)
            return Py_NewRef(spare);
    }
    PyObject *board = instance_of(&module->board, NULL, 0);
    put(&module->spares[module->spares[0] == parent], Py_XNewRef(board));
    return board;
}

INLINE PyObject **blank_state(PyObject **place) {
    if (!REFILLS_TUPLES || !is_tuple(*place) || Py_REFCNT(*place) != 1 ||
        PyTuple_GET_SIZE(*place) != STATE_ITEMS) {
        if (!put(place, PyTuple_New(STATE_ITEMS))) return NULL;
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

INLINE bool put_clocks(Module *module, PyObject **place, const Rules *rules, const Past *past) {
    uint64_t running = 0;
    for (int i = 0; i < rules->endgame_count; i++) running |= past->clocks[i];
    if (!running) return share(place, module->no_items);
    bool filled = put(place, PyTuple_New(rules->endgame_count));
    for (int i = 0; filled && i < rules->endgame_count; i++)
        filled = put(&((PyTupleObject *)*place)->ob_item[i],
                     PyLong_FromUnsignedLongLong(past->clocks[i]));
    return filled;
}

/* A board from nothing. It takes new references, either of which may be NULL after an error. */
INLINE PyObject *board_object(Module *module, Engine *engine, PyObject *state, PyObject *history,
                              const Past *past) {
    PyObject *parts[BOARD_SLOTS] = {Py_NewRef(engine->owner), state, history,
                                    PyLong_FromUnsignedLongLong(past->quiet_plies), NULL};
    if (!put_clocks(module, &parts[BOARD_CLOCKS], &engine->rules, past)) Py_CLEAR(parts[BOARD_CLOCKS]);
    return instance_of(&module->board, parts, BOARD_SLOTS);
}

/* `was` is the parent's state, whose ints are reused where a set has not changed. */
INLINE PyObject *next_board(Module *module, Engine *engine, PyObject *parent, const State *was,
                            const State *now, bool reversible, const Past *past) {
    const Class *class = &module->board;
    /* First, as `was` may be the module's listing, which any allocation can change. */
    bool same_own = now->own == was->enemy, same_kings = now->kings == was->kings;
    PyObject *before = *slot(class, parent, BOARD_STATE), *board = blank_board(module, parent);
    PyObject **state = board ? blank_state(slot(class, board, BOARD_STATE)) : NULL;
    bool filled =
        state &&
        (same_own ? share(&state[OWN], PyTuple_GET_ITEM(before, ENEMY))
                  : put(&state[OWN], squares_object(now->own))) &&
        put(&state[ENEMY], squares_object(now->enemy)) &&
        (same_kings ? share(&state[KINGS], PyTuple_GET_ITEM(before, KINGS))
                    : put(&state[KINGS], squares_object(now->kings))) &&
        share(&state[SIDE], module->sides[now->side]) &&
        (now->runs.steps[0] | now->runs.steps[1] ? put(&state[RUNS], runs_object(now))
                                                 : share(&state[RUNS], module->no_items)) &&
        share(slot(class, board, BOARD_RULES), engine->owner) &&
        (reversible ? put(slot(class, board, BOARD_HISTORY),
                          appended(*slot(class, parent, BOARD_HISTORY), before))
                    : share(slot(class, board, BOARD_HISTORY), module->no_items)) &&
        (past->quiet_plies ? put(slot(class, board, BOARD_QUIET_PLIES),
                                 PyLong_FromUnsignedLongLong(past->quiet_plies))
                           : share(slot(class, board, BOARD_QUIET_PLIES), module->sides[0])) &&
        put_clocks(module, slot(class, board, BOARD_CLOCKS), &engine->rules, past);
    if (!filled) Py_CLEAR(board);
    return board;
}

#endif
