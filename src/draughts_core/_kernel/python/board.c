/* The members of Board that native.py replaces, and a board's index in the endgame tables. */
#include "convert.h"

static PyObject *make_pieces(Module *module, Engine *engine, PyObject *board) {
    State state;
    if (!state_of(module, engine, board, &state)) return NULL;
    PyObject *found = PyDict_New();
    for (Bitboard set = state.own | state.enemy; set && found; set &= set - 1) {
        int side = state.own & LSB(set) ? state.side : !state.side;
        PyObject *piece = PyTuple_GET_ITEM(engine->pieces, 2 * side + !!(state.kings & LSB(set)));
        PyObject *square = PyLong_FromLong(engine->numbering.square_of[lsb_index(set)]);
        if (!square || PyDict_SetItem(found, square, piece) < 0) Py_CLEAR(found);
        Py_XDECREF(square);
    }
    return found;
}

static char *write_list(char *end, const Engine *engine, char color, Bitboard set, Bitboard kings) {
    *end++ = ':';
    *end++ = color;
    for (; set; set &= set - 1) {
        PyObject *name = PyTuple_GET_ITEM(engine->names, engine->numbering.square_of[lsb_index(set)] - 1);
        if (kings & LSB(set)) *end++ = 'K';
        for (const char *letter = PyBytes_AS_STRING(name); *letter;) *end++ = *letter++;
        if (set & (set - 1)) *end++ = ',';
    }
    return end;
}

static PyObject *make_fen(Module *module, Engine *engine, PyObject *board) {
    State state;
    if (!state_of(module, engine, board, &state) || state.runs.steps[0] || state.runs.steps[1])
        return NULL;
    bool white_moves = state.side == engine->white;
    char text[8 + BITBOARD_BITS * (MAX_SQUARE_NAME + 2)], *end = text;
    *end++ = white_moves ? 'W' : 'B';
    end = write_list(end, engine, 'W', white_moves ? state.own : state.enemy, state.kings);
    end = write_list(end, engine, 'B', white_moves ? state.enemy : state.own, state.kings);
    return PyUnicode_DecodeASCII(text, end - text, NULL);
}

static PyObject *make_bitboards(Module *module, Engine *engine, PyObject *board) {
    State state;
    Bitboard sets[4];
    if (!state_of(module, engine, board, &state)) return NULL;
    bitboards_of(&engine->numbering, &state, engine->white, sets);
    return TUPLE(bitboard_object(sets[0]), bitboard_object(sets[1]), bitboard_object(sets[2]),
                 bitboard_object(sets[3]));
}

static PyObject *make_key(Module *module, Engine *engine, PyObject *board) {
    State state;
    if (!state_of(module, engine, board, &state)) return NULL;
    return PyLong_FromUnsignedLongLong(key_of(&engine->numbering, &state, engine->white, engine->key));
}

static PyObject *index_in_tables(PyObject *self, PyObject *board) {
    Module *module = PyModule_GetState(self);
    Engine *engine = engine_for_board(module, board);
    State state;
    int counts[GROUPS];
    uint64_t index;
    bool found = engine && state_of(module, engine, board, &state) &&
                 find_index(&engine->indexer, &state, counts, &index);
    Py_XDECREF(engine);
    if (!found) return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    return Py_BuildValue(MATERIAL_FORMAT "K", MATERIAL_IN(counts), (unsigned long long)index);
}

/* A new reference to the value in a slot. */
static PyObject *slot_value(const SlotLayout *layout, PyObject *object, int which) {
    bool filled = layout->type && PyObject_TypeCheck(object, layout->type) && *slot(layout, object, which);
    return filled ? Py_NewRef(*slot(layout, object, which))
                  : PyErr_Format(PyExc_AttributeError, "the value is damaged");
}

static PyObject *position(PyObject *self, PyObject *board) {
    Module *module = PyModule_GetState(self);
    PyObject *parts[POSITION_SLOTS] = {slot_value(&module->board, board, BOARD_STATE),
                                       slot_value(&module->board, board, BOARD_RULES)};
    return new_instance(&module->position, parts, POSITION_SLOTS);
}

/* A type's hash function is given no module, but bind() has checked where this slot lies. */
Py_hash_t hash_position(PyObject *position) {
    PyObject *state = *(PyObject **)((char *)position + POSITION_STATE_OFFSET);
    return state ? PyObject_Hash(state) : PyObject_HashNotImplemented(position);
}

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
    for (Py_ssize_t i = 0; history && i < PyTuple_GET_SIZE(earlier); i++)
        set_item(&history, i, flipped_object(module, engine, PyTuple_GET_ITEM(earlier, i)));
    PyObject *state = history ? flipped_object(module, engine, *slot(layout, board, BOARD_STATE)) : NULL;
    return board_object(module, engine, state, history, &counters);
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
    PyObject *history = Py_NewRef(module->empty_tuple);
    return board_object(module, engine, state_object(module, &state), history, &(DrawCounters){0});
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

static PyObject *board_from_fen(Module *module, Engine *engine, PyObject *text) {
    State state;
    bool algebraic = PyBytes_AS_STRING(PyTuple_GET_ITEM(engine->names, 0))[0] >= 'a';
    if (!read_fen(&engine->rules.movement, &engine->squares, engine->white, algebraic, PyUnicode_DATA(text),
                  (size_t)PyUnicode_GET_LENGTH(text), &state))
        return NULL;
    PyObject *parts[BOARD_SLOTS] = {Py_NewRef(engine->owner), state_object(module, &state),
                                    Py_NewRef(module->empty_tuple), Py_NewRef(module->sides[0]),
                                    Py_NewRef(module->empty_tuple)};
    return new_instance(&module->board, parts, BOARD_SLOTS);
}

static PyObject *from_fen(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    Module *module = PyModule_GetState(self);
    PyObject *rules = names ? NULL : module->default_rules;
    if (names && PyTuple_GET_SIZE(names) == 1 && !PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(names, 0), "rules"))
        rules = args[count];
    bool valid = count == 1 && rules && module->default_rules && Py_TYPE(rules) == Py_TYPE(module->default_rules) &&
                 PyUnicode_CheckExact(args[0]) && PyUnicode_IS_ASCII(args[0]);
    Engine *engine = valid ? engine_for_rules(module, rules) : NULL;
    PyObject *board = engine ? board_from_fen(module, engine, args[0]) : NULL;
    Py_XDECREF(engine);
    return board ? board : call_fallback(module->fallback_from_fen, args, count, names);
}

static PyObject *as_method(PyObject *Py_UNUSED(self), PyObject *function) {
    return PyInstanceMethod_New(function);
}

BOARD_FUNCTION(pieces)
BOARD_FUNCTION(fen)
BOARD_FUNCTION(bitboards)
BOARD_FUNCTION(key)
BOARD_FUNCTION(flipped)

PyMethodDef board_functions[] = {
    {"flipped", FAST(flipped),
     "flipped($module, /, self)\n--\n\n"
     "Return the board turned round with the colours swapped, draw history included."},
    {"from_fen", FAST(from_fen), "Do what Board.from_fen does."},
    {"from_pieces", POSITIONAL(from_pieces), "Set up pieces, a turn and rules; None if they are not valid."},
    {"pieces", FAST(pieces),
     "pieces($module, /, self)\n--\n\nReturn a new dict of every piece by its square, ascending."},
    {"fen", FAST(fen),
     "fen($module, /, self)\n--\n\n"
     "Return the position as PDN FEN, such as B:W21,K30:B1,K9. It has no history."},
    {"bitboards", FAST(bitboards),
     "bitboards($module, /, self)\n--\n\n"
     "Return Black's men, Black's kings, White's men and White's kings. Bit n-1 is square n."},
    {"key", FAST(key),
     "key($module, /, self)\n--\n\n"
     "Return an unsigned 64-bit hash of the position, the same in every release."},
    {"position", position, METH_O, "Return a board's position."},
    {"index_in_tables", index_in_tables, METH_O, "Return a board's material and index, or None."},
    {"as_method", as_method, METH_O, "Wrap a function so that a class can hold it as a method."},
    {0},
};
