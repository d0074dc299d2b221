/* What a board says of itself: its position, its pieces, its FEN and its numbers. */
#include "convert.h"

static PyObject *make_pieces(Module *module, Engine *engine, PyObject *board) {
    State state;
    PyObject *found = state_of(module, engine, board, &state) ? PyDict_New() : NULL;
    for (Bitboard set = found ? state.own | state.enemy : 0; set && found; set &= set - 1) {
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

static PyObject *bitboards(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    Module *module = PyModule_GetState(self);
    return call_on_board(module, make_bitboards, module->fallback_bitboards, args, count, names);
}

static PyObject *key(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    Module *module = PyModule_GetState(self);
    return call_on_board(module, make_key, module->fallback_key, args, count, names);
}

static PyObject *pieces(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    Module *module = PyModule_GetState(self);
    return call_on_board(module, make_pieces, module->fallback_pieces, args, count, names);
}

static PyObject *fen(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    Module *module = PyModule_GetState(self);
    return call_on_board(module, make_fen, module->fallback_fen, args, count, names);
}

static PyObject *place_in_tables(PyObject *self, PyObject *board) {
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

static PyObject *as_method(PyObject *Py_UNUSED(self), PyObject *function) {
    return PyInstanceMethod_New(function);
}

PyMethodDef view_functions[] = {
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
    {"place_in_tables", place_in_tables, METH_O, "Return a board's material and index, or None."},
    {"as_method", as_method, METH_O, "Wrap a function so that a class can hold it as a method."},
    {0},
};
