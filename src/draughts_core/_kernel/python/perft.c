/* The Counter type, which runs perft without the GIL. */
#include "convert.h"

#include "../perft/perft.h"

typedef struct {
    PyObject_HEAD
    Movement movement;
    Counter *counter;
    bool stopped;
} CounterObject;

typedef struct {
    CounterObject *self;
    PyThreadState *thread;
} Call;

static PyObject *counter_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    static char *names[] = {"engine", "hash_mb", "vector_bits", NULL};
    Module *module = PyType_GetModuleState(type);
    Engine *engine;
    int hash_mb, bits;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O!ii", names, module->engine_type, &engine,
                                     &hash_mb, &bits))
        return NULL;
    if (hash_mb < 0 || hash_mb > MAX_HASH_MB)
        return PyErr_Format(PyExc_ValueError, "hash_mb must be from 0 to %d", MAX_HASH_MB);
    CounterObject *self = (CounterObject *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    self->movement = engine->rules.movement;
    InstructionSet limit = bits ? VECTORS : SCALAR;
    if (bits >= 512) limit = WIDE_VECTORS;
    self->counter = new_counter(&self->movement, (size_t)hash_mb, limit);
    if (self->counter) return (PyObject *)self;
    Py_DECREF(self);
    return PyErr_NoMemory();
}

static void counter_dealloc(PyObject *self) {
    free_counter(((CounterObject *)self)->counter);
    free_instance(self);
}

/* Takes the GIL for a moment, to run signal handlers and to see whether stop() was called. */
static bool interrupted(void *context) {
    Call *call = context;
    PyEval_RestoreThread(call->thread);
    bool stopped;
    LOCKED(call->self, stopped = call->self->stopped);
    if (stopped) PyErr_SetString(PyExc_InterruptedError, "the count was stopped");
    bool failed = stopped || PyErr_CheckSignals() < 0;
    call->thread = PyEval_SaveThread();
    return failed;
}

static PyObject *counter_count(PyObject *object, PyObject *args) {
    CounterObject *self = (CounterObject *)object;
    PyObject *tuple;
    State state;
    int depth;
    uint64_t leaves;
    if (!PyArg_ParseTuple(args, "Oi", &tuple, &depth)) return NULL;
    if (!read_state(&self->movement, tuple, &state))
        return PyErr_Format(PyExc_ValueError, "the board is damaged");
    if (depth < 1 || depth > MAX_DEPTH)
        return PyErr_Format(PyExc_ValueError, "depth must be from 1 to %d", MAX_DEPTH);

    Call call = {self, PyEval_SaveThread()};
    Status status = count_leaves(self->counter, &state, depth, interrupted, &call, &leaves);
    PyEval_RestoreThread(call.thread);

    if (PyErr_Occurred()) return NULL;
    if (status == OVERFLOWED) Py_RETURN_NONE;
    if (status != STATUS_OK) return raise_status(PyType_GetModuleState(Py_TYPE(object)), status);
    return PyLong_FromUnsignedLongLong(leaves);
}

static PyObject *counter_stop(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    LOCKED(self, ((CounterObject *)self)->stopped = true);
    Py_RETURN_NONE;
}

static PyObject *counter_path(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    return PyUnicode_FromString(code_path(((CounterObject *)self)->counter));
}

static PyMethodDef counter_methods[] = {
    {"count", counter_count, METH_VARARGS, "Count leaves; None if 64 bits cannot hold them."},
    {"stop", counter_stop, METH_NOARGS, "Make the counts in other threads raise soon."},
    {"path", counter_path, METH_NOARGS, "Name the code that counts."},
    {0},
};

static PyType_Slot counter_slots[] = {
    {Py_tp_new, counter_new},
    {Py_tp_dealloc, counter_dealloc},
    {Py_tp_methods, counter_methods},
    {0},
};

PyType_Spec counter_spec = {
    .name = "draughts_core._kernel._native.Counter",
    .basicsize = sizeof(CounterObject),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = counter_slots,
};
