/* States and draw counts, between the engine's form and Python's. A reader returns false, with no
 * exception set, for a value that is not sound. */
#ifndef STATES_H
#define STATES_H

#include "module.h"

bool read_wide_bitboard(PyObject *number, Bitboard *set);
PyObject *wide_bitboard_object(Bitboard set);
bool read_runs(const Movement *movement, PyObject *runs, State *state);
PyObject *runs_object(const State *state);
PyObject *state_object(Module *module, const State *state);

/* A tuple of new references, any of which may be NULL after an error. */
PyObject *tuple_of(PyObject **items, int count);

#define TUPLE(...) \
    tuple_of((PyObject *[]){__VA_ARGS__}, sizeof((PyObject *[]){__VA_ARGS__}) / sizeof(PyObject *))

/* Python gives a material as the mover's kings and men, and then the other side's. */
#define MATERIAL_FORMAT "((ii)(ii))"
#define MATERIAL_IN(counts) counts[MOVER_KINGS], counts[MOVER_MEN], counts[OPPONENT_KINGS], counts[OPPONENT_MEN]

static inline bool read_count(PyObject *number, uint64_t *count) {
    int overflow;
    if (!number || !PyLong_CheckExact(number)) return false;
    long long value = PyLong_AsLongLongAndOverflow(number, &overflow); /* -1 on an overflow */
    *count = (uint64_t)value;
    return value >= 0;
}

static inline bool read_bitboard(PyObject *number, Bitboard *set) {
    uint64_t narrow;
    if (!read_count(number, &narrow)) return read_wide_bitboard(number, set);
    *set = narrow;
    return true;
}

static inline PyObject *bitboard_object(Bitboard set) {
    return set >> 63 ? wide_bitboard_object(set) : PyLong_FromLongLong((long long)set);
}

static inline bool is_tuple(PyObject *object) { return object && PyTuple_CheckExact(object); }

INLINE bool read_state(const Movement *movement, PyObject *tuple, State *state) {
    uint64_t side;
    if (!is_tuple(tuple) || PyTuple_GET_SIZE(tuple) != STATE_ITEMS ||
        !read_bitboard(PyTuple_GET_ITEM(tuple, OWN), &state->own) ||
        !read_bitboard(PyTuple_GET_ITEM(tuple, ENEMY), &state->enemy) ||
        !read_bitboard(PyTuple_GET_ITEM(tuple, KINGS), &state->kings) ||
        !read_count(PyTuple_GET_ITEM(tuple, SIDE), &side) || side > 1)
        return false;
    state->side = (int)side;
    state->runs = (KingRuns){{0}, {0}};
    PyObject *runs = PyTuple_GET_ITEM(tuple, RUNS);
    return is_tuple(runs) && (!PyTuple_GET_SIZE(runs) || read_runs(movement, runs, state)) &&
           is_valid(movement, state);
}

INLINE bool state_of(Module *module, const Engine *engine, PyObject *board, State *state) {
    return read_state(&engine->rules.movement, *slot(&module->board, board, BOARD_STATE), state);
}

static inline bool read_counters(Module *module, const Rules *rules, PyObject *board, DrawCounters *counters) {
    PyObject *clocks = *slot(&module->board, board, BOARD_CLOCKS);
    if (!is_tuple(clocks) || !is_tuple(*slot(&module->board, board, BOARD_HISTORY))) return false;
    Py_ssize_t running = PyTuple_GET_SIZE(clocks);
    if (running && running != rules->endgame_count) return false;
    if (rules->endgame_count) memset(counters->clocks, 0, sizeof counters->clocks);
    for (Py_ssize_t i = 0; i < running; i++)
        if (!read_count(PyTuple_GET_ITEM(clocks, i), &counters->clocks[i])) return false;
    PyObject *quiet_plies = *slot(&module->board, board, BOARD_QUIET_PLIES);
    counters->quiet_plies = 0;
    return quiet_plies == module->sides[0] || read_count(quiet_plies, &counters->quiet_plies);
}

#endif
