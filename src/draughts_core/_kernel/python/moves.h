/* Move objects, made from routes and compared with them. */
#ifndef MOVES_H
#define MOVES_H

#include "convert.h"

/* The squares at some bit indices, after that at `first` unless it is negative. */
static inline PyObject *square_tuple(const Engine *engine, int first, const uint8_t *rest,
                                     int count) {
    int extra = first >= 0;
    PyObject *tuple = PyTuple_New(extra + count);
    for (int i = 0; tuple && i < extra + count; i++) {
        PyObject *square = PyLong_FromLong(engine->numbering.square_of[i < extra ? first : rest[i - extra]]);
        if (square)
            PyTuple_SET_ITEM(tuple, i, square);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

static inline PyObject *move_object(Module *module, Engine *engine, const Route *route) {
    const Move *move = &route->move;
    uint32_t key = (uint32_t)move->origin << 17 | (uint32_t)move->destination << 9 | move->crowns |
                   (route->victim_count ? route->victims[0] + 1u : 0) << 1;
    uint32_t place = key * 0x9e3779b1u / (UINT32_MAX / MOVE_CACHE_SIZE + 1);
    bool is_simple = route->victim_count <= 1;
    PyObject *move_cache = NULL;
    LOCKED(engine, if (is_simple && engine->move_cache[place].key == key) move_cache = Py_NewRef(engine->move_cache[place].move));
    if (move_cache) return move_cache;

    PyObject *parts[MOVE_SLOTS] = {
        square_tuple(engine, move->origin, route->landings, hop_count(route)),
        square_tuple(engine, -1, route->victims, route->victim_count),
        PyBool_FromLong(move->crowns), Py_NewRef(engine->owner)};
    PyObject *object = new_instance(&module->move, parts, MOVE_SLOTS);
    if (object && is_simple) {
        PyObject_GC_Track(object); /* it closes a cycle, through its rules */
        LOCKED(engine, engine->move_cache[place].key = key; Py_XSETREF(engine->move_cache[place].move, Py_NewRef(object)));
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

#endif
