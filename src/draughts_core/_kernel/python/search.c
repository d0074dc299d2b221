/* The Searcher type: one rule set's evaluation, and searches with it that run without the GIL. */
#include "convert.h"

#include "../search/search.h"

#include <time.h>

#define MAX_NOISE 10000
#define NODES_BETWEEN_SIGNALS (1 << 18)
#define NODES_WORTH_THE_GIL 2000 /* below this, to wait for it again could cost far more than the search */
#define PAGE_BITS 16
#define PAGE_SLOTS 256

typedef struct {
    PyObject_HEAD
    Engine *engine;
    Weight *weights;
    Evaluation evaluation;
} Searcher;

/* Some of one material's values in the endgame tables. `bytes` is None where there is no table. */
typedef struct {
    PyObject *bytes;
    uint64_t name;
    const uint8_t *data;
    size_t size, width;
} Page;

typedef struct {
    PyThreadState *thread; /* NULL while this thread has the GIL */
    double deadline;
    PyObject *read_page;
    Page *pages;
} Call;

#ifdef _WIN32
/* <windows.h> would bring thousands of macros, and clock() stops after 25 days. */
__declspec(dllimport) int __stdcall QueryPerformanceCounter(int64_t *ticks);
__declspec(dllimport) int __stdcall QueryPerformanceFrequency(int64_t *ticks_a_second);
#endif

static double now(void) {
#ifdef _WIN32
    int64_t ticks, ticks_a_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&ticks_a_second);
    return (double)ticks / (double)ticks_a_second;
#else
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
#endif
}

static void take_gil(Call *call) {
    if (call->thread) PyEval_RestoreThread(call->thread);
    call->thread = NULL;
}

static Status poll_search(void *context, uint64_t nodes) {
    Call *call = context;
    if (nodes % NODES_BETWEEN_SIGNALS == 0) {
        take_gil(call);
        if (PyErr_CheckSignals() < 0) return ILLEGAL;
    }
    if (!call->thread && nodes >= NODES_WORTH_THE_GIL) call->thread = PyEval_SaveThread();
    return now() > call->deadline ? INTERRUPTED : STATUS_OK;
}

static bool fetch_page(Call *call, Page *page, const int *counts, uint64_t number) {
    Py_CLEAR(page->bytes);
    PyObject *bytes, *answer = PyObject_CallFunction(call->read_page, MATERIAL_FORMAT "K", MATERIAL_IN(counts),
                                                     (unsigned long long)number);
    int width;
    if (answer && is_tuple(answer) && PyArg_ParseTuple(answer, "Si", &bytes, &width)) {
        page->bytes = Py_NewRef(bytes);
        page->data = (const uint8_t *)PyBytes_AS_STRING(bytes);
        page->size = (size_t)PyBytes_GET_SIZE(bytes);
        page->width = width == 2 ? 2 : 1;
    }
    Py_XDECREF(answer);
    return page->bytes != NULL;
}

static int table_value(void *context, const int *counts, uint64_t index) {
    Call *call = context;
    uint64_t name = index >> PAGE_BITS;
    for (int group = 0; group < GROUPS; group++) name = name * (MAX_GROUP + 1) + (uint64_t)counts[group];
    Page *page = &call->pages[(name * 0x9e3779b97f4a7c15u >> 32) % PAGE_SLOTS];
    if (!page->bytes || page->name != name) {
        bool had_gil = !call->thread;
        take_gil(call);
        if (!fetch_page(call, page, counts, index >> PAGE_BITS)) return TABLES_FAILED;
        page->name = name;
        if (!had_gil) call->thread = PyEval_SaveThread();
    }
    size_t at = (size_t)(index % (1 << PAGE_BITS)) * page->width;
    if (at + page->width > page->size) return NOT_IN_TABLES;
    return page->width == 1 ? page->data[at] : page->data[at] | page->data[at + 1] << 8;
}

static PyObject *searcher_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    static char *names[] = {"engine", "cells", "regions", "weights", "start_pieces", "chases", "trades",
                            "men_can_return", NULL};
    Module *module = PyType_GetModuleState(type);
    Searcher *self = (Searcher *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    Evaluation *evaluation = &self->evaluation;
    Engine *engine;
    const uint8_t *cells, *regions, *weights;
    Py_ssize_t cells_size, regions_size, weights_size;
    if (PyArg_ParseTupleAndKeywords(args, keywords, "O!y#y#y#ippp", names, module->engine_type, &engine, &cells,
                                    &cells_size, &regions, &regions_size, &weights, &weights_size,
                                    &evaluation->start_pieces, &evaluation->chases, &evaluation->trades,
                                    &evaluation->men_can_return)) {
        self->engine = (Engine *)Py_NewRef(engine);
        self->weights = PyMem_Malloc((size_t)weights_size);
        if (!self->weights) PyErr_NoMemory();
    }
    if (self->weights) {
        memcpy(self->weights, weights, (size_t)weights_size);
        evaluation->numbering = &engine->numbering;
        evaluation->weights = self->weights;
        if (cells_size == 2 * engine->numbering.count &&
            init_evaluation(evaluation, cells, regions, (size_t)regions_size, (size_t)weights_size / sizeof(Weight)))
            return (PyObject *)self;
        PyErr_SetString(PyExc_ValueError, "the weights do not fit the board and its regions");
    }
    Py_DECREF(self);
    return NULL;
}

static void searcher_dealloc(PyObject *object) {
    Searcher *self = (Searcher *)object;
    PyMem_Free(self->weights);
    Py_XDECREF(self->engine);
    free_instance(object);
}

static bool read_root(Module *module, const Engine *engine, PyObject *board, SearchRequest *request) {
    if (Py_TYPE(board) != module->board.type || *slot(&module->board, board, BOARD_RULES) != engine->owner ||
        !state_of(module, engine, board, &request->state) ||
        !read_counters(module, &engine->rules, board, &request->counters))
        return false;
    request->reversible_plies = (uint64_t)PyTuple_GET_SIZE(*slot(&module->board, board, BOARD_HISTORY));
    /* Only these have a place in the tables. */
    if (has_uncrowned_man(&engine->rules.movement, &request->state)) request->table_pieces = 0;
    return true;
}

static bool read_places(PyObject *places, RootMove *roots, PyObject *exact) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(places); i++) {
        uint64_t place;
        if (!read_count(PyTuple_GET_ITEM(places, i), &place) || place > UINT32_MAX) return false;
        roots[i].move = (uint32_t)place;
        roots[i].is_exact = false;
    }
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(exact); i++) {
        uint64_t place;
        if (!read_count(PyTuple_GET_ITEM(exact, i), &place)) return false;
        for (Py_ssize_t j = 0; j < PyTuple_GET_SIZE(places); j++) roots[j].is_exact |= roots[j].move == place;
    }
    return PyTuple_GET_SIZE(places) > 0;
}

static PyObject *results_object(const RootMove *roots, size_t count, const SearchSummary *summary) {
    Py_ssize_t wanted = 1, at = 0;
    for (size_t i = 1; i < count; i++) wanted += roots[i].is_exact;
    PyObject *results = PyTuple_New(wanted);
    for (size_t i = 0; results && i < count; i++) {
        if (i && !roots[i].is_exact) continue;
        PyObject *line = PyTuple_New(roots[i].line.length);
        for (int ply = 0; line && ply < roots[i].line.length; ply++)
            set_item(&line, ply, PyLong_FromUnsignedLong(roots[i].line.moves[ply]));
        set_item(&results, at++, TUPLE(PyLong_FromLong(roots[i].score), line));
    }
    return TUPLE(results, PyLong_FromLong(summary->depth), PyLong_FromUnsignedLongLong(summary->nodes));
}

static PyObject *searcher_search(PyObject *object, PyObject *args) {
    Searcher *self = (Searcher *)object;
    Module *module = PyType_GetModuleState(Py_TYPE(object));
    const Engine *engine = self->engine;
    Call call = {0};
    SearchRequest request = {.rules = &engine->rules, .generator = engine->generator, .evaluation = &self->evaluation,
                             .context = &call, .poll = poll_search, .indexer = &engine->indexer,
                             .table_value = table_value};
    PyObject *board, *drawing, *places, *exact;
    unsigned long long max_nodes, seed;
    double seconds;
    if (!PyArg_ParseTuple(args, "OO!O!O!iKdKiiO", &board, &PyTuple_Type, &drawing, &PyTuple_Type, &places,
                          &PyTuple_Type, &exact, &request.max_depth, &max_nodes, &seconds, &seed, &request.noise,
                          &request.table_pieces, &call.read_page))
        return NULL;
    request.max_nodes = max_nodes;
    request.seed = seed;
    call.deadline = now() + seconds;

    size_t root_count = (size_t)PyTuple_GET_SIZE(places);
    request.drawing_count = (size_t)PyTuple_GET_SIZE(drawing);
    RootMove *roots = malloc((root_count + 1) * sizeof(RootMove));
    State *states = malloc((request.drawing_count + 1) * sizeof(State));
    request.drawing = states;
    call.pages = request.table_pieces ? calloc(PAGE_SLOTS, sizeof(Page)) : NULL;
    Status status = roots && states && (call.pages || !request.table_pieces) ? STATUS_OK : OUT_OF_MEMORY;
    if (status == STATUS_OK) {
        bool valid = (unsigned)request.max_depth < MAX_SEARCH_PLY && (unsigned)request.noise <= MAX_NOISE &&
                     read_root(module, engine, board, &request) && read_places(places, roots, exact);
        for (size_t i = 0; valid && i < request.drawing_count; i++)
            valid = read_state(&engine->rules.movement, PyTuple_GET_ITEM(drawing, (Py_ssize_t)i), &states[i]);
        if (!valid) status = ILLEGAL;
    }
    SearchSummary summary;
    if (status == STATUS_OK) status = run_search(&request, roots, root_count, &summary);
    take_gil(&call);

    PyObject *results = status == STATUS_OK ? results_object(roots, root_count, &summary) : NULL;
    if (status == ILLEGAL && !PyErr_Occurred()) PyErr_SetString(PyExc_ValueError, "the search cannot be made");
    if (!results && !PyErr_Occurred()) raise_status(module, status);
    for (int i = 0; call.pages && i < PAGE_SLOTS; i++) Py_XDECREF(call.pages[i].bytes);
    free(call.pages);
    free(states);
    free(roots);
    return results;
}

static PyMethodDef searcher_methods[] = {
    {"search", searcher_search, METH_VARARGS, "Return each score and line, the depth and the nodes."},
    {0},
};

static PyType_Slot searcher_slots[] = {
    {Py_tp_new, searcher_new},
    {Py_tp_dealloc, searcher_dealloc},
    {Py_tp_methods, searcher_methods},
    {0},
};

PyType_Spec searcher_spec = {
    .name = "draughts_core._kernel._native.Searcher",
    .basicsize = sizeof(Searcher),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = searcher_slots,
};
