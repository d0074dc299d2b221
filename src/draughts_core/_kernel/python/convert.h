/* States, moves and boards, between the engine's form and Python's. A reader returns false, with no
 * exception set, for a value that is not valid. */
#pragma once

#include "module.h"

bool read_wide_bitboard(PyObject *number, Bitboard *set);
PyObject *wide_bitboard_object(Bitboard set);
bool read_runs(const Movement *movement, PyObject *runs, State *state);
PyObject *runs_object(const State *state);
PyObject *state_object(Module *module, const State *state);
PyObject *clocks_object(const Rules *rules, const DrawCounters *counters);
/* It takes new references, either of which may be NULL after an error. */
PyObject *board_object(Module *module, Engine *engine, PyObject *state, PyObject *history,
                       const DrawCounters *counters);

/* A tuple of new references, any of which may be NULL after an error. `type` may be a named tuple. */
PyObject *tuple_of(PyTypeObject *type, PyObject **items, int count);

#define NAMED_TUPLE(type, ...) \
    tuple_of((PyTypeObject *)(type), (PyObject *[]){__VA_ARGS__}, \
             sizeof((PyObject *[]){__VA_ARGS__}) / sizeof(PyObject *))
#define TUPLE(...) NAMED_TUPLE(&PyTuple_Type, __VA_ARGS__)

/* Gives a new tuple an item, or drops the tuple if the item is NULL after an error. */
INLINE void set_item(PyObject **tuple, Py_ssize_t at, PyObject *item) {
    PyTuple_SET_ITEM(*tuple, at, item);
    if (!item) Py_CLEAR(*tuple);
}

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

/* The squares at some bit indices, after that at `first` unless it is negative. */
static inline PyObject *square_tuple(const Engine *engine, int first, const uint8_t *rest,
                                     int count) {
    int extra = first >= 0;
    PyObject *tuple = PyTuple_New(extra + count);
    for (int i = 0; tuple && i < extra + count; i++)
        set_item(&tuple, i, PyLong_FromLong(engine->numbering.square_of[i < extra ? first : rest[i - extra]]));
    return tuple;
}

static inline PyObject *move_object(Module *module, Engine *engine, const Route *route) {
    const Move *move = &route->move;
    uint32_t key = (uint32_t)move->origin << 17 | (uint32_t)move->destination << 9 | move->crowns |
                   (route->victim_count ? route->victims[0] + 1u : 0) << 1;
    CachedMove *entry = &engine->move_cache[key * 0x9e3779b1u / (UINT32_MAX / MOVE_CACHE_SIZE + 1)];
    bool is_simple = route->victim_count <= 1;
    PyObject *hit = NULL;
    LOCKED(engine, if (is_simple && entry->key == key) hit = Py_NewRef(entry->move));
    if (hit) return hit;

    PyObject *parts[MOVE_SLOTS] = {
        square_tuple(engine, move->origin, route->landings, hop_count(route)),
        square_tuple(engine, -1, route->victims, route->victim_count),
        PyBool_FromLong(move->crowns), Py_NewRef(engine->owner)};
    PyObject *object = new_instance(&module->move, parts, MOVE_SLOTS);
    if (object && is_simple) {
        PyObject_GC_Track(object); /* it closes a cycle, through its rules */
        LOCKED(engine, entry->key = key; Py_XSETREF(entry->move, Py_NewRef(object)));
    }
    return object;
}

/* The bit index of a square, or -1. */
static inline int index_of_square(const Engine *engine, PyObject *number) {
    uint64_t square;
    bool exists = read_count(number, &square) && square && square <= (uint64_t)engine->numbering.count;
    return exists ? engine->numbering.index_of[square] : -1;
}

/* The same for an item of a tuple or a list. */
static inline int index_at(const Engine *engine, PyObject *squares, Py_ssize_t at) {
    return index_of_square(engine, PySequence_Fast_GET_ITEM(squares, at));
}

/* `captured` may be NULL, for any victims. */
static inline bool route_matches(const Engine *engine, const Route *route, PyObject *path,
                                 PyObject *captured) {
    if ((captured && PyTuple_GET_SIZE(captured) != route->victim_count) ||
        Py_SIZE(path) != route->victim_count + 1)
        return false;
    for (int i = 0; i < route->victim_count; i++)
        if (index_at(engine, path, i + 1) != route->landings[i] ||
            (captured && index_at(engine, captured, i) != route->victims[i]))
            return false;
    return index_at(engine, path, 0) == route->move.origin;
}
