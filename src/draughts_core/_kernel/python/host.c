#include "host.h"

#include <time.h>

#define NODES_BETWEEN_SIGNALS (1 << 18)
#define NODES_WORTH_THE_GIL 2000 /* below this, to wait for it again could cost far more than the search */
#define PAGE_BITS 13
#define PAGE_SLOTS 2048

/* Some of one material's values in the endgame tables. There are none where there is no table. */
typedef struct Page {
    PyObject *bytes;
    uint64_t name;
    const uint8_t *data;
    uint32_t size, width;
} Page;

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

void take_gil(Call *call) {
    if (call->thread) PyEval_RestoreThread(call->thread);
    call->thread = NULL;
}

static Status poll_call(void *context, uint64_t nodes) {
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
        page->size = (uint32_t)PyBytes_GET_SIZE(bytes);
        page->width = width == 2 ? 2 : 1;
    }
    Py_XDECREF(answer);
    return page->bytes != NULL;
}

static int table_value(void *context, const int *counts, uint64_t index) {
    Call *call = context;
    uint64_t name = index >> PAGE_BITS;
    for (int group = 0; group < GROUPS; group++) name = name * (MAX_GROUP + 1) + (uint64_t)counts[group];
    if (!call->pages && !(call->pages = calloc(PAGE_SLOTS, sizeof(Page)))) return TABLES_FAILED;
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

bool begin_call(Call *call, PyObject *tables, double seconds, Host *host) {
    *call = (Call){.deadline = now() + seconds};
    *host = (Host){.context = call, .poll = poll_call, .table_value = table_value};
    if (tables == Py_None) return true;
    if (!is_tuple(tables)) return PyErr_Format(PyExc_TypeError, "the tables must be a tuple");
    PyObject *longest;
    if (!PyArg_ParseTuple(tables, "OpS", &call->read_page, &host->has_instant_draws, &longest)) return false;
    host->longest_after_capture = (const uint8_t *)PyBytes_AS_STRING(longest);
    host->table_pieces = (int)PyBytes_GET_SIZE(longest) - 1;
    return true;
}

void end_call(Call *call) {
    for (int i = 0; call->pages && i < PAGE_SLOTS; i++) Py_XDECREF(call->pages[i].bytes);
    free(call->pages);
}
