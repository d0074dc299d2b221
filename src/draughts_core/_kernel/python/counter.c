/* The Counter type: picks a counter, owns its hash table, and runs it without the GIL. */
#include "module.h"

#include "../perft/count.h"

#if defined(__linux__)
#include <sys/mman.h>
#endif

#define MAX_HASH_MB (1 << 18)
#define MEGABYTE ((size_t)1 << 20)

/* The vector path needs a wide tree and the table gains most on narrow ones. They meet here. */
#define VECTOR_DEPTH_WITH_TABLE 4

typedef struct {
    PyObject_HEAD
    Rules rules;
    CountFunction *function;
    const char *path;
    int vector_depth;
    void *memory; /* of the table, or NULL */
    Table table;
    bool stopped; /* touched only under the GIL */
} Counter;

typedef struct {
    Count count; /* first, so that a Count pointer leads back here */
    Counter *counter;
    PyThreadState *thread;
} Call;

/* Rules has no padding, so its bytes can be compared. */
static bool same_rules(const Rules *a, const Rules *b) {
    return memcmp(a, b, sizeof(Rules)) == 0;
}

static void choose_path(Counter *self, bool vector) {
    self->function = count_any_rules;
    self->path = "scalar, any rules";
#if CHOOSES_BY_CPU
    if (!__builtin_cpu_supports("popcnt")) return;
    vector = vector && __builtin_cpu_supports("avx2");
#else
    vector = false;
#endif
    if (same_rules(&self->rules, &FLYING_10X10)) {
        self->function = count_flying_10x10;
        self->path = "scalar";
    } else if (same_rules(&self->rules, &SHORT_8X8)) {
        self->function = count_short_8x8;
        self->path = vector ? "vector, AVX2" : "scalar";
        if (vector) self->vector_depth = self->memory ? VECTOR_DEPTH_WITH_TABLE : MAX_VECTOR_DEPTH;
    }
}

static bool make_table(Counter *self, size_t megabytes) {
    self->memory = calloc(megabytes + 1, MEGABYTE);
    if (!self->memory) return false;
    uintptr_t aligned = ((uintptr_t)self->memory + MEGABYTE - 1) & ~(uintptr_t)(MEGABYTE - 1);
    self->table.buckets = (Bucket *)aligned;
    self->table.size = megabytes * (MEGABYTE / sizeof(Bucket));
#ifdef MADV_HUGEPAGE
    madvise(self->table.buckets, megabytes * MEGABYTE, MADV_HUGEPAGE); /* far fewer page faults */
#endif
    return true;
}

static PyObject *counter_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    static char *names[] = {"rules", "hash_mb", "vector", NULL};
    PyObject *description;
    int hash_mb, vector;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "Oip", names, &description, &hash_mb, &vector))
        return NULL;
    if (hash_mb < 0 || hash_mb > MAX_HASH_MB)
        return PyErr_Format(PyExc_ValueError, "hash_mb must be from 0 to %d", MAX_HASH_MB);
    Counter *self = (Counter *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    if (!read_rules(description, &self->rules)) {
        Py_DECREF(self);
        return NULL;
    }
    if (hash_mb && !make_table(self, (size_t)hash_mb)) {
        Py_DECREF(self);
        return PyErr_NoMemory();
    }
    choose_path(self, vector);
    return (PyObject *)self;
}

static void counter_dealloc(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    free(((Counter *)self)->memory);
    type->tp_free(self);
    Py_DECREF(type);
}

/* Takes the GIL for a moment, to run signal handlers and to see whether stop() was called. */
static bool interrupted(Count *count) {
    Call *call = (Call *)count;
    PyEval_RestoreThread(call->thread);
    if (call->counter->stopped) PyErr_SetString(PyExc_InterruptedError, "the count was stopped");
    bool failed = call->counter->stopped || PyErr_CheckSignals() < 0;
    call->thread = PyEval_SaveThread();
    return failed;
}

static PyObject *counter_count(PyObject *object, PyObject *args) {
    Counter *self = (Counter *)object;
    PyObject *state;
    Position position;
    int side, depth;
    if (!PyArg_ParseTuple(args, "Oi", &state, &depth)) return NULL;
    if (!read_state(&self->rules, state, &position, &side))
        return PyErr_Format(PyExc_ValueError, "the board is damaged");
    if (depth < 1 || depth > MAX_DEPTH)
        return PyErr_Format(PyExc_ValueError, "depth must be from 1 to %d", MAX_DEPTH);

    Call call = {.counter = self};
    call.count = (Count){.rules = &self->rules,
                         .table = self->memory ? &self->table : NULL,
                         .vector_depth = self->vector_depth,
                         .interrupted = interrupted};
    call.thread = PyEval_SaveThread();
    uint64_t leaves = self->function(&call.count, position, side, depth);
#if CHOOSES_BY_CPU
    release_vector_buffers(&call.count);
#endif
    PyEval_RestoreThread(call.thread);

    if (PyErr_Occurred()) return NULL;
    if (call.count.status == OUT_OF_MEMORY) return PyErr_NoMemory();
    if (call.count.status == OVERFLOWED) Py_RETURN_NONE;
    return PyLong_FromUnsignedLongLong(leaves);
}

static PyObject *counter_stop(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    ((Counter *)self)->stopped = true;
    Py_RETURN_NONE;
}

static PyObject *counter_path(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    return PyUnicode_FromString(((Counter *)self)->path);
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
    .basicsize = sizeof(Counter),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = counter_slots,
};
