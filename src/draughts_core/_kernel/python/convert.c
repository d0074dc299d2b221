/* The parts of convert.h that are not worth inlining. */
#include "convert.h"

bool read_wide_bitboard(PyObject *number, Bitboard *set) {
    if (!HAS_WIDE_BOARDS || !number || !PyLong_CheckExact(number)) return false;
    PyObject *shift = PyLong_FromLong(64), *upper = shift ? PyNumber_Rshift(number, shift) : NULL;
    uint64_t upper_bits = 0;
    bool fits = read_count(upper, &upper_bits);
    Py_XDECREF(shift);
    Py_XDECREF(upper);
    PyErr_Clear();
    *set = (Bitboard)upper_bits << 32 << 32 | PyLong_AsUnsignedLongLongMask(number);
    return fits;
}

PyObject *wide_bitboard_object(Bitboard set) {
    PyObject *upper = PyLong_FromUnsignedLongLong(upper_half(set)), *shift = PyLong_FromLong(64);
    PyObject *lower = PyLong_FromUnsignedLongLong((uint64_t)set);
    PyObject *raised = upper && shift ? PyNumber_Lshift(upper, shift) : NULL;
    PyObject *whole = raised && lower ? PyNumber_Or(raised, lower) : NULL;
    Py_XDECREF(upper);
    Py_XDECREF(shift);
    Py_XDECREF(lower);
    Py_XDECREF(raised);
    return whole;
}

bool read_runs(const Movement *movement, PyObject *runs, State *state) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(runs); i++) {
        PyObject *run = PyTuple_GET_ITEM(runs, i);
        Bitboard king;
        uint64_t steps;
        if (!is_tuple(run) || PyTuple_GET_SIZE(run) != 2 ||
            !read_bitboard(PyTuple_GET_ITEM(run, 0), &king) || !(king & state->kings) ||
            !read_count(PyTuple_GET_ITEM(run, 1), &steps) ||
            steps > (uint64_t)movement->longest_king_run)
            return false;
        int side = king & state->own ? state->side : !state->side;
        state->runs.king[side] = (uint8_t)lsb_index(king);
        state->runs.steps[side] = (uint8_t)steps;
    }
    return true;
}

PyObject *runs_object(const State *state) {
    const KingRuns *runs = &state->runs;
    int first = !runs->steps[0] || (runs->steps[1] && runs->king[1] < runs->king[0]);
    PyObject *king = bitboard_object(square_bit(runs->king[first]));
    if (!runs->steps[!first]) return Py_BuildValue("((Ni))", king, runs->steps[first]);
    return Py_BuildValue("((Ni)(Ni))", king, runs->steps[first],
                         bitboard_object(square_bit(runs->king[!first])), runs->steps[!first]);
}

PyObject *tuple_of(PyTypeObject *type, PyObject **items, int count) {
    PyObject *tuple = type == &PyTuple_Type ? PyTuple_New(count) : type->tp_alloc(type, count);
#if PY_VERSION_HEX >= 0x030e0000
    if (tuple) ((PyTupleObject *)tuple)->ob_hash = -1; /* not hashed yet */
#endif
    bool complete = tuple;
    for (int i = 0; i < count; i++) {
        complete = complete && items[i];
        if (tuple)
            PyTuple_SET_ITEM(tuple, i, items[i]);
        else
            Py_XDECREF(items[i]);
    }
    if (!complete) Py_CLEAR(tuple);
    return tuple;
}

PyObject *state_object(Module *module, const State *state) {
    bool has_runs = state->runs.steps[0] | state->runs.steps[1];
    PyObject *tuple = TUPLE(bitboard_object(state->own), bitboard_object(state->enemy),
                            bitboard_object(state->kings), Py_NewRef(module->sides[state->side]),
                            has_runs ? runs_object(state) : Py_NewRef(module->empty_tuple));
    if (tuple) PyObject_GC_UnTrack(tuple); /* ints make no cycles */
    return tuple;
}

PyObject *clocks_object(const Rules *rules, const DrawCounters *counters) {
    PyObject *clocks = PyTuple_New(has_clocks(rules, counters) ? rules->endgame_count : 0);
    for (int i = 0; clocks && i < PyTuple_GET_SIZE(clocks); i++)
        set_item(&clocks, i, PyLong_FromUnsignedLongLong(counters->clocks[i]));
    return clocks;
}

PyObject *board_object(Module *module, Engine *engine, PyObject *state, PyObject *history,
                       const DrawCounters *counters) {
    PyObject *parts[BOARD_SLOTS] = {Py_NewRef(engine->owner), state, history,
                                    PyLong_FromUnsignedLongLong(counters->quiet_plies),
                                    clocks_object(&engine->rules, counters)};
    return new_instance(&module->board, parts, BOARD_SLOTS);
}
