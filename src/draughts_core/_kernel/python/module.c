/* The extension module. All its state is in the module object, so that each copy has its own. */
#include "module.h"

#include <structmember.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static_assert(offsetof(Module, cached_moves) + sizeof(PyObject *) == sizeof((Module){0}.references),
              "the references are those that are named");

static const char *const BOARD_NAMES[] = {"rules", "_state", "_history", "quiet_plies", "_clocks"};
static const char *const MOVE_NAMES[] = {"path", "captured", "crowns", "_rules"};
static const char *const POSITION_NAMES[] = {"_state", "_rules"};
static const char *const PIECE_NAMES[] = {"color", "king"};

static bool read_layout(PyObject *type, const char *const *names, int count, SlotLayout *layout) {
    for (int i = 0; i < count; i++) {
        PyObject *member = PyObject_GetAttrString(type, names[i]);
        if (!member) return false;
        bool is_slot = Py_IS_TYPE(member, &PyMemberDescr_Type) &&
                       PyDescr_TYPE(member) == (PyTypeObject *)type &&
                       PyType_IS_GC((PyTypeObject *)type) &&
                       ((PyMemberDescrObject *)member)->d_member->type == T_OBJECT_EX;
        if (is_slot) layout->offsets[i] = ((PyMemberDescrObject *)member)->d_member->offset;
        Py_DECREF(member);
        if (!is_slot) {
            PyErr_Format(PyExc_TypeError, "%s is not a slot", names[i]);
            return false;
        }
    }
    layout->type = (PyTypeObject *)type;
    return true;
}

/* In the order of their places in Module. */
static const char *const BOUND_NAMES[] = {
    "board_type",  "move_type", "position_type", "piece_type",
    "engine_for",  "make_outcome", "too_many_routes", "default_rules",
    "legal_moves", "apply", "outcome", "fen", "pieces", "bitboards", "key", "flipped", "from_fen"};

static PyObject *bind(PyObject *self, PyObject *Py_UNUSED(args), PyObject *keywords) {
    Module *module = PyModule_GetState(self);
    PyObject *given[COUNT(BOUND_NAMES)];
    SlotLayout board, move, position, piece;
    /* A call that is under way may be using the first binding. */
    if (module->board_type) return PyErr_Format(PyExc_RuntimeError, "the kernel is bound already");
    for (size_t i = 0; i < COUNT(given); i++) {
        given[i] = keywords ? PyDict_GetItemString(keywords, BOUND_NAMES[i]) : NULL;
        if (!given[i]) return PyErr_Format(PyExc_TypeError, "%s is missing", BOUND_NAMES[i]);
    }
    if (!read_layout(given[0], BOARD_NAMES, BOARD_SLOTS, &board) ||
        !read_layout(given[1], MOVE_NAMES, MOVE_SLOTS, &move) ||
        !read_layout(given[2], POSITION_NAMES, POSITION_SLOTS, &position) ||
        !read_layout(given[3], PIECE_NAMES, PIECE_SLOTS, &piece))
        return NULL;
    size_t first = offsetof(Module, board_type) / sizeof(PyObject *);
    for (size_t i = 0; i < COUNT(given); i++) module->references[first + i] = Py_NewRef(given[i]);
    module->board = board;
    module->move = move;
    module->position = position;
    module->piece = piece;
    if (position.offsets[POSITION_STATE] == POSITION_STATE_OFFSET)
        position.type->tp_hash = hash_position;
    Py_RETURN_NONE;
}

Engine *switch_engine(Module *module, PyObject *rules) {
    PyObject *found = rules ? PyObject_CallOneArg(module->engine_for, rules) : NULL;
    if (!found || Py_TYPE(found) != (PyTypeObject *)module->engine_type) {
        Py_XDECREF(found);
        return NULL;
    }
    PyObject *old_engine, *old_moves;
    LOCKED(module->engine_type,
           old_engine = (PyObject *)module->engine;
           old_moves = module->cached_moves;
           module->engine = (Engine *)Py_NewRef(found);
           module->cached_moves = NULL);
    Py_XDECREF(old_engine); /* last, since these may run any code */
    Py_XDECREF(old_moves);
    return (Engine *)found;
}

PyObject *call_fallback(PyObject *function, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    if (PyErr_Occurred()) return NULL;
    if (!function) return PyErr_Format(PyExc_RuntimeError, "bind() has not been called");
    return PyObject_Vectorcall(function, args, (size_t)count, names);
}

PyObject *raise_status(Module *module, Status status) {
    if (status != TOO_MANY_ROUTES) return PyErr_NoMemory();
    PyObject *error = call_fallback(module->too_many_routes, NULL, 0, NULL);
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return NULL;
}

/* Keeps a reference to the type in `kept`, unless that is NULL. */
static bool add_type(PyObject *self, PyType_Spec *spec, PyObject **kept) {
    PyObject *type = PyType_FromModuleAndSpec(self, spec, NULL);
    bool added = type && PyModule_AddType(self, (PyTypeObject *)type) == 0;
    if (added && kept) *kept = Py_NewRef(type);
    Py_XDECREF(type);
    return added;
}

static int exec_module(PyObject *self) {
    Module *module = PyModule_GetState(self);
    module->empty_tuple = PyTuple_New(0);
    module->sides[0] = PyLong_FromLong(0);
    module->sides[1] = PyLong_FromLong(1);
    bool filled = module->empty_tuple && module->sides[0] && module->sides[1] &&
                  add_type(self, &engine_spec, &module->engine_type) &&
                  add_type(self, &encoding_spec, &module->encoding_type) &&
                  add_type(self, &counter_spec, NULL) && add_type(self, &games_spec, NULL) &&
                  add_type(self, &solver_spec, NULL) && add_type(self, &searcher_spec, NULL) &&
                  add_type(self, &prover_spec, NULL) &&
                  !PyModule_AddFunctions(self, play_functions) &&
                  !PyModule_AddFunctions(self, board_functions) &&
                  !PyModule_AddFunctions(self, pdn_functions) &&
                  !PyModule_AddIntMacro(self, BITBOARD_BITS) &&
                  !PyModule_AddIntMacro(self, MOST_PIECES) &&
                  !PyModule_AddIntMacro(self, MOST_VALUE) && !PyModule_AddIntMacro(self, BY_KING) &&
                  !PyModule_AddIntMacro(self, MOST_KINGS) &&
                  !PyModule_AddIntMacro(self, KINGS_EARLIEST);
    return filled ? 0 : -1;
}

static int traverse_module(PyObject *self, visitproc visit, void *arg) {
    Module *module = PyModule_GetState(self);
    for (size_t i = 0; i < COUNT(module->references); i++) Py_VISIT(module->references[i]);
    return 0;
}

static int clear_module(PyObject *self) {
    Module *module = PyModule_GetState(self);
    module->board.type = module->move.type = module->position.type = module->piece.type = NULL;
    for (size_t i = COUNT(module->references); i--;) Py_CLEAR(module->references[i]);
    return 0;
}

static void free_module(void *self) { clear_module(self); }

static PyMethodDef functions[] = {
    {"bind", (PyCFunction)(void (*)(void))bind, METH_VARARGS | METH_KEYWORDS,
     "Introduce the Python classes and functions."},
    {0},
};

static PyModuleDef_Slot slots[] = {
    {Py_mod_exec, exec_module},
#ifdef Py_MOD_PER_INTERPRETER_GIL_SUPPORTED
    {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
#endif
#ifdef Py_GIL_DISABLED
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "draughts_core._kernel._native",
    .m_doc = "The C twin of the hot paths.",
    .m_size = sizeof(Module),
    .m_methods = functions,
    .m_slots = slots,
    .m_traverse = traverse_module,
    .m_clear = clear_module,
    .m_free = free_module,
};

PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&definition); }
