/* The Engine type: a rule set, read by name from what description.py makes of it. */
#include "convert.h"

typedef struct {
    const char *name;
    size_t offset, size;
    bool is_bitboard; /* of squares; otherwise it is ints */
} Field;

#define FIELD(type, name, is_bitboard) {#name, offsetof(type, name), sizeof(((type *)0)->name), is_bitboard}
#define BITBOARDS(name) FIELD(Rules, name, true)
#define INTS(name) FIELD(Rules, name, false)
#define OF_ENDGAME(name) FIELD(Endgame, name, false)

static const Field RULE_FIELDS[] = {
    BITBOARDS(movement.all_squares),       BITBOARDS(movement.crowning_row),
    INTS(movement.axes),             INTS(movement.man_steps),
    INTS(movement.man_captures),     INTS(movement.king_steps),
    INTS(movement.king_captures),    INTS(movement.flying_kings),
    INTS(movement.lands_right_behind), INTS(movement.victims_leave_at_once),
    INTS(movement.turns_back),       INTS(movement.men_capture_kings),
    INTS(movement.crowns_in_passing), INTS(movement.ranking),
    INTS(movement.longest_king_run), INTS(movement.forced_capture),
    INTS(movement.merge_routes),     INTS(movement.ends_with_a_king),
    INTS(movement.max_jumps),       INTS(giveaway),
    INTS(move_limit),                INTS(repetition_limit),
    INTS(movement.stops_behind_last_king),
    INTS(man_moves_are_progress),    BITBOARDS(long_diagonal),
    {0},
};

static const Field ENDGAME_FIELDS[] = {
    OF_ENDGAME(moves),        OF_ENDGAME(pieces),      OF_ENDGAME(restarts),
    OF_ENDGAME(one.pieces),   OF_ENDGAME(one.kings),   OF_ENDGAME(one.men),
    OF_ENDGAME(other.pieces), OF_ENDGAME(other.kings), OF_ENDGAME(other.men),
    OF_ENDGAME(one.on_long_diagonal), OF_ENDGAME(other.on_long_diagonal), OF_ENDGAME(replaces_move_limit),
    OF_ENDGAME(one.off_long_diagonal), OF_ENDGAME(other.off_long_diagonal),
    {0},
};

/* A field is a number, or a tuple of no more numbers than it has room for. */
static bool read_field(const Field *field, PyObject *value, char *target) {
    size_t size = field->is_bitboard ? sizeof(Bitboard) : sizeof(int);
    size_t count = is_tuple(value) ? (size_t)PyTuple_GET_SIZE(value) : 1;
    if (!value || count * size > field->size) return false;
    for (size_t i = 0; i < count; i++, target += size) {
        PyObject *item = is_tuple(value) ? PyTuple_GET_ITEM(value, i) : value;
        uint64_t number = item == Py_True;
        if (field->is_bitboard) {
            if (!read_bitboard(item, (Bitboard *)target)) return false;
        } else if (PyBool_Check(item) || (read_count(item, &number) && number <= INT_MAX)) {
            *(int *)target = (int)number;
        } else {
            return false;
        }
    }
    return true;
}

/* A rule that C has no field for is refused too, so that none can be ignored. */
static bool read_fields(const Field *fields, PyObject *values, void *target) {
    Py_ssize_t count = 0;
    if (!PyDict_Check(values)) return false;
    for (const Field *field = fields; field->name; field++, count++)
        if (!read_field(field, PyDict_GetItemString(values, field->name),
                        (char *)target + field->offset))
            return false;
    return count == PyDict_GET_SIZE(values);
}

static bool read_rules(PyObject *values, PyObject *endgames, Rules *rules) {
    if (PyTuple_GET_SIZE(endgames) > MAX_ENDGAMES) return false;
    rules->endgame_count = (int)PyTuple_GET_SIZE(endgames);
    for (int i = 0; i < rules->endgame_count; i++)
        if (!read_fields(ENDGAME_FIELDS, PyTuple_GET_ITEM(endgames, i), &rules->endgames[i]))
            return false;
    return read_fields(RULE_FIELDS, values, rules) && supports_rules(rules);
}

static bool has_names(const Engine *engine) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(engine->names); i++) {
        PyObject *name = PyTuple_GET_ITEM(engine->names, i);
        if (!PyBytes_Check(name) || PyBytes_GET_SIZE(name) > MAX_SQUARE_NAME) return false;
    }
    return PyTuple_GET_SIZE(engine->names) == engine->numbering.count;
}

static bool name_squares(Engine *engine, PyObject *coordinates) {
    if (PyTuple_GET_SIZE(coordinates) > PyTuple_GET_SIZE(engine->names)) return false;
    for (int square = 1; square <= PyTuple_GET_SIZE(engine->names); square++) {
        bool has_name = square <= PyTuple_GET_SIZE(coordinates);
        PyObject *name = has_name ? PyTuple_GET_ITEM(coordinates, square - 1) : NULL;
        if (name && !PyBytes_Check(name)) return false;
        add_square_codes(&engine->squares, engine->numbering.index_of[square], square,
                         name ? PyBytes_AS_STRING(name) : "");
    }
    return true;
}

static PyObject *engine_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    static char *names[] = {"owner", "rules", "endgames", "names",
                            "coordinates", "pieces", "white", "key", NULL};
    PyObject *owner, *rules, *endgames, *square_names, *coordinates, *pieces;
    int white;
    unsigned long long key;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "OOO!O!O!O!pK", names, &owner, &rules,
                                     &PyTuple_Type, &endgames, &PyTuple_Type, &square_names,
                                     &PyTuple_Type, &coordinates, &PyTuple_Type, &pieces, &white,
                                     &key))
        return NULL;
    Engine *self = (Engine *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    self->owner = Py_NewRef(owner);
    self->names = Py_NewRef(square_names);
    self->pieces = Py_NewRef(pieces);
    self->white = white;
    self->key = key;
    bool supported = read_rules(rules, endgames, &self->rules);
    init_numbering(&self->numbering, self->rules.movement.all_squares);
    if (!supported || !has_names(self) || !name_squares(self, coordinates) ||
        PyTuple_GET_SIZE(pieces) != 4) {
        Py_DECREF(self);
        return PyErr_Format(PyExc_NotImplementedError, "the kernel cannot hold these rules");
    }
    init_indexer(&self->indexer, &self->numbering, &self->rules.movement);
    self->generator = generator_for(&self->rules.movement);
    return (PyObject *)self;
}

static int engine_traverse(PyObject *object, visitproc visit, void *arg) {
    Engine *self = (Engine *)object;
    Py_VISIT(Py_TYPE(object));
    Py_VISIT(self->owner);
    Py_VISIT(self->pieces);
    for (int i = 0; i < MOVE_CACHE_SIZE; i++) Py_VISIT(self->move_cache[i].move);
    return 0;
}

/* There is no tp_clear: each cycle also runs through the Rules object, which has one. */
static void engine_dealloc(PyObject *object) {
    Engine *self = (Engine *)object;
    PyObject_GC_UnTrack(object);
    Py_XDECREF(self->owner);
    Py_XDECREF(self->names);
    Py_XDECREF(self->pieces);
    for (int i = 0; i < MOVE_CACHE_SIZE; i++) Py_XDECREF(self->move_cache[i].move);
    free_instance(object);
}

static PyType_Slot engine_slots[] = {
    {Py_tp_new, engine_new},
    {Py_tp_traverse, engine_traverse},
    {Py_tp_dealloc, engine_dealloc},
    {0},
};

PyType_Spec engine_spec = {
    .name = "draughts_core._kernel._native.Engine",
    .basicsize = sizeof(Engine),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .slots = engine_slots,
};
