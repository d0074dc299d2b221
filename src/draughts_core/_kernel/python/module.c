/* The extension module, and the checks on everything that enters it from Python. */
#include "module.h"

bool read_rules(PyObject *description, Rules *rules) {
    unsigned long long everywhere, black_crowns, white_crowns;
    if (!PyTuple_Check(description)) {
        PyErr_SetString(PyExc_TypeError, "the description of a rule set must be a tuple");
        return false;
    }
    if (!PyArg_ParseTuple(description, "KKKippppipp", &everywhere, &black_crowns, &white_crowns,
                          &rules->near, &rules->men_capture_backwards, &rules->men_capture_kings,
                          &rules->flying_kings, &rules->crowns_in_passing, &rules->priorities,
                          &rules->forced_capture, &rules->merge_routes))
        return false;
    if (everywhere >> BOARD_BITS || rules->near < 2 || rules->near > 8) {
        PyErr_SetString(PyExc_ValueError, "the kernel cannot hold this board");
        return false;
    }
    rules->everywhere = everywhere;
    rules->crowning_row[BLACK] = black_crowns;
    rules->crowning_row[WHITE] = white_crowns;
    return true;
}

bool read_state(const Rules *rules, PyObject *state, Position *position, int *side) {
    uint64_t parts[4];
    if (!state || !PyTuple_CheckExact(state) || PyTuple_GET_SIZE(state) != 4) return false;
    for (int i = 0; i < 4; i++) {
        PyObject *part = PyTuple_GET_ITEM(state, i);
        int overflow;
        if (!PyLong_CheckExact(part)) return false;
        /* An overflow gives -1, which the checks below refuse. */
        parts[i] = (uint64_t)PyLong_AsLongLongAndOverflow(part, &overflow);
    }
    *position = (Position){parts[0], parts[1], parts[2]};
    *side = parts[3] == WHITE;
    Squares occupied = position->own | position->enemy;
    return parts[3] <= WHITE && !(occupied & ~rules->everywhere) &&
           !(position->own & position->enemy) && !(position->kings & ~occupied);
}

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "draughts_core._kernel._native",
    .m_doc = "The C twin of the hot paths.",
    .m_size = -1,
    .m_methods = move_functions,
};

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = PyModule_Create(&definition);
    PyObject *counter = module ? PyType_FromSpec(&counter_spec) : NULL;
    if (!counter || PyModule_AddObjectRef(module, "Counter", counter) < 0) Py_CLEAR(module);
    Py_XDECREF(counter);
    return module;
}
