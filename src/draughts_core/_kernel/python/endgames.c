/* The Solver type, which works on endgame tables without the GIL. One thread uses each. */
#include "convert.h"

#include "../endgames/solver.h"

typedef struct {
    PyObject_HEAD
    Engine *engine;
    PyObject *solved; /* holds the bytes that the solver reads */
    Py_buffer values[2];
    Solver solver;
} SolverObject;

static bool raise_wrong_size(void) { return PyErr_Format(PyExc_ValueError, "a table has the wrong size"); }

static bool read_solved(Solver *solver, PyObject *pair) {
    Slice slice;
    PyObject *bytes;
    if (!is_tuple(pair)) return raise_wrong_size();
    if (!PyArg_ParseTuple(pair, MATERIAL_FORMAT "S", MATERIAL_IN(&slice.counts), &bytes)) return false;
    size_t size = (size_t)PyBytes_GET_SIZE(bytes);
    if (!measure_slice(solver->indexer, &slice) || (size != slice.entries && size != 2 * slice.entries))
        return raise_wrong_size();
    solver->solved[material_key(slice.counts)] =
        (SolvedTable){(const uint8_t *)PyBytes_AS_STRING(bytes), slice.entries, size > slice.entries};
    return true;
}

static bool prepare(SolverObject *self, const int *counts, PyObject *buffers) {
    Solver *solver = &self->solver;
    bool is_even = counts[MOVER_MEN] == counts[OPPONENT_MEN] && counts[MOVER_KINGS] == counts[OPPONENT_KINGS];
    solver->slice_count = is_even ? 1 : 2;
    if (PyTuple_GET_SIZE(buffers) != solver->slice_count) return raise_wrong_size();
    for (int i = 0; i < solver->slice_count; i++) {
        Slice *slice = &solver->slices[i];
        for (int group = 0; group < GROUPS; group++) slice->counts[group] = counts[group ^ i];
        if (PyObject_GetBuffer(PyTuple_GET_ITEM(buffers, i), &self->values[i], PyBUF_WRITABLE) < 0) return false;
        if (!measure_slice(solver->indexer, slice) || (size_t)self->values[i].len != 2 * slice->entries)
            return raise_wrong_size();
        slice->values = self->values[i].buf;
        if (prepare_slice(solver, slice) != STATUS_OK) return PyErr_NoMemory();
    }
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(self->solved); i++)
        if (!read_solved(solver, PyTuple_GET_ITEM(self->solved, i))) return false;
    return true;
}

static PyObject *solver_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    Module *module = PyType_GetModuleState(type);
    Engine *engine;
    PyObject *solved, *buffers;
    int counts[GROUPS], has_instant_draws;
    if (!PyArg_ParseTuple(args, "O!" MATERIAL_FORMAT "O!O!p", module->engine_type, &engine,
                          MATERIAL_IN(&counts), &PyTuple_Type, &solved, &PyTuple_Type, &buffers,
                          &has_instant_draws))
        return NULL;
    SolverObject *self = (SolverObject *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    self->engine = (Engine *)Py_NewRef(engine);
    self->solved = Py_NewRef(solved);
    self->solver.rules = &engine->rules;
    self->solver.generator = engine->generator;
    self->solver.has_instant_draws = has_instant_draws;
    self->solver.indexer = &engine->indexer;
    measure_board(&self->solver);
    if (!prepare(self, counts, buffers)) Py_CLEAR(self);
    return (PyObject *)self;
}

static void solver_dealloc(PyObject *object) {
    SolverObject *self = (SolverObject *)object;
    for (int i = 0; i < 2; i++) {
        free_slice(&self->solver.slices[i]);
        PyBuffer_Release(&self->values[i]);
    }
    Py_XDECREF(self->solved);
    Py_XDECREF(self->engine);
    free_instance(object);
}

static PyObject *solver_next(PyObject *object) {
    SolverObject *self = (SolverObject *)object;
    Status status;
    if (self->solver.is_done) return NULL;
    Py_BEGIN_ALLOW_THREADS
    status = solve_step(&self->solver);
    Py_END_ALLOW_THREADS
    if (status == ILLEGAL) return PyErr_Format(PyExc_ValueError, "a smaller table is missing");
    if (status == OVERFLOWED) return PyErr_Format(PyExc_OverflowError, "an ending is too long to store");
    if (status != STATUS_OK) return raise_status(PyType_GetModuleState(Py_TYPE(object)), status);
    return PyLong_FromSize_t(self->solver.positions_done);
}

static PyType_Slot solver_slots[] = {
    {Py_tp_new, solver_new},
    {Py_tp_dealloc, solver_dealloc},
    {Py_tp_iter, PyObject_SelfIter},
    {Py_tp_iternext, solver_next},
    {0},
};

PyType_Spec solver_spec = {
    .name = "draughts_core._kernel._native.Solver",
    .basicsize = sizeof(SolverObject),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = solver_slots,
};
