/* The Prover type, which searches from one board without the GIL. One thread uses each. */
#include "host.h"

typedef struct {
    PyObject_HEAD
    Engine *engine;
    PyObject *tables;
    State state;
    Call call;
    Prover prover;
} ProverObject;

static PyObject *raise_failure(Module *module, Status status) {
    if (PyErr_Occurred()) return NULL;
    if (status == ILLEGAL) return PyErr_Format(PyExc_ValueError, "the search cannot be made");
    return raise_status(module, status);
}

/* Only these have an index in the tables. */
static bool read_position(const Engine *engine, PyObject *tuple, State *state) {
    return read_state(&engine->rules.movement, tuple, state) && !has_uncrowned_man(&engine->rules.movement, state);
}

static bool read_board(Module *module, ProverObject *self, PyObject *board, State *state, DrawCounters *counters) {
    const Engine *engine = self->engine;
    return Py_TYPE(board) == module->board.type && *slot(&module->board, board, BOARD_RULES) == engine->owner &&
           read_position(engine, *slot(&module->board, board, BOARD_STATE), state) && state->own && state->enemy &&
           popcount(state->own | state->enemy) <= self->prover.host.table_pieces &&
           read_counters(module, &engine->rules, board, counters);
}

static Status read_history(Module *module, ProverObject *self, PyObject *board) {
    DrawCounters counters;
    if (!read_board(module, self, board, &self->state, &counters)) return ILLEGAL;
    PyObject *history = *slot(&module->board, board, BOARD_HISTORY);
    size_t count = (size_t)PyTuple_GET_SIZE(history);
    State *states = malloc((count + 1) * sizeof(State));
    if (!states) return OUT_OF_MEMORY;
    states[count] = self->state;
    bool valid = true;
    for (size_t i = 0; valid && i < count; i++)
        valid = read_position(self->engine, PyTuple_GET_ITEM(history, (Py_ssize_t)i), &states[i]);
    Status status = valid ? set_history(&self->prover, states, count + 1) : ILLEGAL;
    free(states);
    return status;
}

static PyObject *prover_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    Module *module = PyType_GetModuleState(type);
    Engine *engine;
    PyObject *board, *tables;
    unsigned long long max_work;
    int max_entries;
    double seconds;
    if (!PyArg_ParseTuple(args, "O!OOKid", module->engine_type, &engine, &board, &tables, &max_work, &max_entries,
                          &seconds))
        return NULL;
    ProverObject *self = (ProverObject *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    self->engine = (Engine *)Py_NewRef(engine);
    self->prover = (Prover){.rules = &engine->rules, .generator = engine->generator, .indexer = &engine->indexer,
                            .max_entries = (size_t)max_entries, .max_work = max_work};
    self->tables = Py_NewRef(tables);
    bool has_begun = begin_call(&self->call, tables, seconds, &self->prover.host);
    Status status = has_begun ? read_history(module, self, board) : ILLEGAL;
    if (status == STATUS_OK) return (PyObject *)self;
    Py_DECREF(self);
    return raise_failure(module, status);
}

static void prover_dealloc(PyObject *object) {
    ProverObject *self = (ProverObject *)object;
    free_prover(&self->prover);
    end_call(&self->call);
    Py_DECREF(self->tables);
    Py_DECREF(self->engine);
    free_instance(object);
}

static PyObject *prover_plies(PyObject *object, PyObject *args) {
    ProverObject *self = (ProverObject *)object;
    Module *module = PyType_GetModuleState(Py_TYPE(object));
    PyObject *board;
    State state;
    DrawCounters counters;
    int value, within;
    if (!PyArg_ParseTuple(args, "Oii", &board, &value, &within)) return NULL;
    if (value < 1 || value > NEVER || !read_board(module, self, board, &state, &counters))
        return raise_failure(module, ILLEGAL);
    bool has_history = PyTuple_GET_SIZE(*slot(&module->board, board, BOARD_HISTORY)) > 0;
    Origin origin = state.side == self->state.side ? LAST_OF_HISTORY : has_history ? AFTER_HISTORY : NO_HISTORY;
    int plies = prove(&self->prover, &state, &counters, origin, value, within);
    take_gil(&self->call);
    if (self->prover.status != STATUS_OK) return raise_failure(module, self->prover.status);
    return plies == UNDECIDED ? Py_NewRef(Py_None) : PyLong_FromLong(plies);
}

static PyObject *prover_work(PyObject *object, void *Py_UNUSED(closure)) {
    return PyLong_FromUnsignedLongLong(((ProverObject *)object)->prover.work);
}

static PyMethodDef prover_methods[] = {
    {"plies", prover_plies, METH_VARARGS, "Return the length of a win under the draw rules, or None."},
    {0},
};

static PyGetSetDef prover_members[] = {{"work", prover_work, NULL, "The moves that it has tried.", NULL}, {0}};

static PyType_Slot prover_slots[] = {
    {Py_tp_new, prover_new},
    {Py_tp_dealloc, prover_dealloc},
    {Py_tp_methods, prover_methods},
    {Py_tp_getset, prover_members},
    {0},
};

PyType_Spec prover_spec = {
    .name = "draughts_core._kernel._native.Prover",
    .basicsize = sizeof(ProverObject),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = prover_slots,
};
