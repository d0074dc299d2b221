/* The Searcher type: one rule set's evaluation, and searches with it that run without the GIL. */
#include "host.h"

#include "../search/search.h"

#define MAX_NOISE 10000
#define NODES_BETWEEN_REPORTS (1 << 14)

typedef struct {
    PyObject_HEAD
    Engine *engine;
    Weight *weights;
    Memory memories[2]; /* by side, so that neither player of a game gains by the other's thought */
    Evaluation evaluation;
} Searcher;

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
    for (int side = 0; side < 2; side++) free(self->memories[side].entries);
    Py_XDECREF(self->engine);
    free_instance(object);
}

static bool read_root(Module *module, const Engine *engine, PyObject *board, SearchRequest *request) {
    if (Py_TYPE(board) != module->board.type || *slot(&module->board, board, BOARD_RULES) != engine->owner ||
        !state_of(module, engine, board, &request->state) ||
        !read_counters(module, &engine->rules, board, &request->counters))
        return false;
    request->reversible_plies = (uint64_t)PyTuple_GET_SIZE(*slot(&module->board, board, BOARD_HISTORY));
    /* Only these have an index in the tables. */
    if (has_uncrowned_man(&engine->rules.movement, &request->state)) request->host.table_pieces = 0;
    return true;
}

static int compare_indices(const void *one, const void *other) {
    uint32_t first = ((const RootMove *)one)->move, second = ((const RootMove *)other)->move;
    return (first > second) - (first < second);
}

static bool read_index(PyObject *indices, Py_ssize_t at, RootMove *root) {
    uint64_t index;
    if (!read_count(PyTuple_GET_ITEM(indices, at), &index) || index > UINT32_MAX) return false;
    *root = (RootMove){.move = (uint32_t)index};
    return true;
}

static bool read_move_indices(PyObject *move_indices, RootMove *roots, PyObject *exact) {
    size_t count = (size_t)PyTuple_GET_SIZE(move_indices);
    for (size_t i = 0; i < count; i++)
        if (!read_index(move_indices, (Py_ssize_t)i, &roots[i])) return false;
    if (PyTuple_GET_SIZE(exact)) qsort(roots, count, sizeof *roots, compare_indices);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(exact); i++) {
        RootMove wanted, *root;
        if (!read_index(exact, i, &wanted)) return false;
        if ((root = bsearch(&wanted, roots, count, sizeof *roots, compare_indices))) root->is_exact = true;
    }
    return count > 0;
}

static PyObject *results_object(const RootMove *roots, size_t count, const SearchSummary *summary) {
    const uint16_t *lines = summary->lines.items;
    Py_ssize_t wanted = 1, at = 0;
    for (size_t i = 1; i < count; i++) wanted += roots[i].is_exact;
    PyObject *results = PyTuple_New(wanted);
    for (const RootMove *root = roots; results && root < roots + count; root++) {
        if (root > roots && !root->is_exact) continue;
        PyObject *line = PyTuple_New(root->line_length + 1);
        for (uint32_t ply = 0; line && ply <= root->line_length; ply++)
            set_item(&line, ply, PyLong_FromUnsignedLong(ply ? lines[root->line_start + ply - 1] : root->move));
        set_item(&results, at++, TUPLE(PyLong_FromLong(root->score), line));
    }
    return TUPLE(results, PyLong_FromLong(summary->depth), PyLong_FromUnsignedLongLong(summary->nodes));
}

/* A search that tells Python of its progress. The host's context is the call, so that comes first. */
typedef struct {
    Call call;
    Status (*poll)(void *context, uint64_t nodes);
    PyObject *on_progress;
    const RootMove *roots;
    size_t root_count;
    SearchSummary summary;
} Watch;

static Status poll_and_report(void *context, uint64_t nodes) {
    Watch *watch = context;
    if (nodes % NODES_BETWEEN_REPORTS == 0) {
        take_gil(&watch->call);
        watch->summary.nodes = nodes;
        PyObject *results = results_object(watch->roots, watch->root_count, &watch->summary);
        PyObject *answer = results ? PyObject_CallFunctionObjArgs(watch->on_progress, results, NULL) : NULL;
        Status status = !answer ? ILLEGAL : answer == Py_True ? INTERRUPTED : STATUS_OK;
        Py_XDECREF(results);
        Py_XDECREF(answer);
        if (status != STATUS_OK) return status;
    }
    return watch->poll(context, nodes);
}

/* A search takes the table for itself, so one in another thread starts afresh. */
static Memory swap_memory(Searcher *self, int side, Memory memory) {
    Memory old;
    LOCKED((PyObject *)self, old = self->memories[side]; self->memories[side] = memory);
    return old;
}

static PyObject *searcher_search(PyObject *object, PyObject *args) {
    Searcher *self = (Searcher *)object;
    Module *module = PyType_GetModuleState(Py_TYPE(object));
    const Engine *engine = self->engine;
    Watch watch = {.on_progress = Py_None};
    SearchRequest request = {.rules = &engine->rules, .generator = engine->generator, .evaluation = &self->evaluation,
                             .indexer = &engine->indexer};
    PyObject *board, *drawing, *move_indices, *exact, *tables;
    unsigned long long max_nodes, seed;
    double seconds;
    int remembers = 0;
    if (!PyArg_ParseTuple(args, "OO!O!O!iKdKiO|Op", &board, &PyTuple_Type, &drawing, &PyTuple_Type, &move_indices,
                          &PyTuple_Type, &exact, &request.max_depth, &max_nodes, &seconds, &seed, &request.noise,
                          &tables, &watch.on_progress, &remembers) ||
        !begin_call(&watch.call, tables, seconds, &request.host))
        return NULL;
    request.max_nodes = max_nodes;
    request.seed = seed;

    size_t root_count = (size_t)PyTuple_GET_SIZE(move_indices);
    request.drawing_count = (size_t)PyTuple_GET_SIZE(drawing);
    RootMove *roots = malloc((root_count + 1) * sizeof(RootMove));
    State *states = malloc((request.drawing_count + 1) * sizeof(State));
    request.drawing = states;
    Status status = roots && states ? STATUS_OK : OUT_OF_MEMORY;
    if (status == STATUS_OK) {
        bool valid = (unsigned)request.max_depth < MAX_SEARCH_PLY && (unsigned)request.noise <= MAX_NOISE &&
                     read_root(module, engine, board, &request) && read_move_indices(move_indices, roots, exact);
        for (size_t i = 0; valid && i < request.drawing_count; i++)
            valid = read_state(&engine->rules.movement, PyTuple_GET_ITEM(drawing, (Py_ssize_t)i), &states[i]);
        if (!valid) status = ILLEGAL;
    }
    if (watch.on_progress != Py_None) {
        watch.poll = request.host.poll;
        watch.roots = roots;
        watch.root_count = root_count;
        request.host.poll = poll_and_report;
    }
    Memory memory = {0};
    if (remembers && status == STATUS_OK) {
        memory = swap_memory(self, request.state.side, memory);
        request.memory = &memory;
    }
    if (status == STATUS_OK) status = run_search(&request, roots, root_count, &watch.summary);
    take_gil(&watch.call);
    if (request.memory) free(swap_memory(self, request.state.side, memory).entries);

    PyObject *results = status == STATUS_OK ? results_object(roots, root_count, &watch.summary) : NULL;
    if (status == ILLEGAL && !PyErr_Occurred()) PyErr_SetString(PyExc_ValueError, "the search cannot be made");
    if (!results && !PyErr_Occurred()) raise_status(module, status);
    end_call(&watch.call);
    free_list(&watch.summary.lines);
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
