/* Boards that no move leads to: one turned round, and one made of pieces. */
#include "boards.h"
#include "moves.h"

static PyObject *flipped_object(Module *module, const Engine *engine, PyObject *tuple) {
    State state;
    if (!read_state(&engine->rules.movement, tuple, &state)) return NULL;
    state = flipped_state(&engine->numbering, &state);
    return state_object(module, &state);
}

static PyObject *make_flipped(Module *module, Engine *engine, PyObject *board) {
    const SlotLayout *layout = &module->board;
    DrawCounters counters;
    if (!read_counters(module, &engine->rules, board, &counters)) return NULL;
    PyObject *earlier = *slot(layout, board, BOARD_HISTORY);
    PyObject *history = PyTuple_New(PyTuple_GET_SIZE(earlier));
    for (Py_ssize_t i = 0; history && i < PyTuple_GET_SIZE(earlier); i++) {
        PyTuple_SET_ITEM(history, i, flipped_object(module, engine, PyTuple_GET_ITEM(earlier, i)));
        if (!PyTuple_GET_ITEM(history, i)) Py_CLEAR(history);
    }
    PyObject *state = history ? flipped_object(module, engine, *slot(layout, board, BOARD_STATE)) : NULL;
    return board_object(module, engine, state, history, &counters);
}

static PyObject *flipped(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    Module *module = PyModule_GetState(self);
    return call_on_board(module, make_flipped, module->fallback_flipped, args, count, names);
}

/* The side of a colour, or -1. */
static int side_of(Module *module, const Engine *engine, PyObject *color) {
    for (int side = 0; side < 2; side++) {
        PyObject *man = PyTuple_GET_ITEM(engine->pieces, 2 * side);
        if (Py_TYPE(man) == module->piece.type && color == *slot(&module->piece, man, PIECE_COLOR))
            return side;
    }
    return -1;
}

static PyObject *set_up(Module *module, Engine *engine, PyObject *pieces, PyObject *turn) {
    Bitboard of_side[2] = {0, 0}, kings = 0;
    PyObject *square, *piece;
    for (Py_ssize_t at = 0; PyDict_Next(pieces, &at, &square, &piece);) {
        if (Py_TYPE(piece) != module->piece.type) return NULL;
        PyObject *king = *slot(&module->piece, piece, PIECE_KING);
        int index = index_of_square(engine, square);
        int side = side_of(module, engine, *slot(&module->piece, piece, PIECE_COLOR));
        if (index < 0 || side < 0 || (king != Py_True && king != Py_False)) return NULL;
        of_side[side] |= square_bit(index);
        if (king == Py_True) kings |= square_bit(index);
    }
    int mover = side_of(module, engine, turn);
    if (mover < 0 || !(of_side[0] | of_side[1])) return NULL;
    State state = {of_side[mover], of_side[!mover], kings, mover, {{0}, {0}}};
    if (has_uncrowned_man(&engine->rules.movement, &state)) return NULL;
    return board_object(module, engine, state_object(module, &state), Py_NewRef(module->empty_tuple), &(DrawCounters){0});
}

static PyObject *from_pieces(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    Module *module = PyModule_GetState(self);
    bool valid = count == 3 && module->board.type && PyDict_CheckExact(args[0]);
    Engine *engine = valid ? engine_for_rules(module, args[2]) : NULL;
    PyObject *board = NULL;
    if (engine) LOCKED(args[0], board = set_up(module, engine, args[0], args[1]));
    Py_XDECREF(engine);
    return board || PyErr_Occurred() ? board : Py_NewRef(Py_None);
}

PyMethodDef set_up_functions[] = {
    {"flipped", FAST(flipped),
     "flipped($module, /, self)\n--\n\n"
     "Return the board turned round with the colours swapped, draw history included."},
    {"from_pieces", POSITIONAL(from_pieces), "Set up pieces, a turn and rules; None if unsound."},
    {0},
};
