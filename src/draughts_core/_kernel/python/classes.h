/* The part of moves.c that reads and fills the slots of the Board and Move classes. */
#ifndef CLASSES_H
#define CLASSES_H

#include "module.h"

#include <structmember.h>

enum { BOARD_RULES, BOARD_STATE, BOARD_HISTORY, BOARD_QUIET_PLIES, BOARD_CLOCKS, BOARD_SLOTS };
enum { MOVE_PATH, MOVE_CAPTURED, MOVE_CROWNS, MOVE_RULES, MOVE_SLOTS };
static const char *const BOARD_NAMES[] = {"rules", "_state", "_history", "quiet_plies", "_clocks"};
static const char *const MOVE_NAMES[] = {"path", "captured", "crowns", "_rules"};

typedef struct {
    PyTypeObject *type;
    Py_ssize_t offsets[BOARD_SLOTS];
} Class;

/* (), 0 and 1, which nearly every board is made of. */
static PyObject *no_items, *small_ints[2];

/* What bind() was given. */
static Class board_class, move_class;
static PyObject *describe, *clocks_after, *python_legal_moves, *python_apply;

static inline PyObject **slot(const Class *class, PyObject *object, int which) {
    return (PyObject **)((char *)object + class->offsets[which]);
}

/* Makes an instance from new references, any of which may be NULL after an error. Its parts are
 * immutable and can be in no cycle, so the collector is not told of it. */
static PyObject *instance_of(const Class *class, PyObject **parts, int count) {
    bool complete = true;
    for (int i = 0; i < count; i++) complete = complete && parts[i];
    PyObject *object = complete ? PyObject_GC_New(PyObject, class->type) : NULL;
    if (object) memset(object + 1, 0, (size_t)class->type->tp_basicsize - sizeof(PyObject));
    for (int i = 0; i < count; i++) {
        if (object)
            *slot(class, object, i) = parts[i];
        else
            Py_XDECREF(parts[i]);
    }
    return object;
}

static bool read_class(PyObject *type, const char *const *names, int count, Class *class) {
    for (int i = 0; i < count; i++) {
        PyObject *member = PyObject_GetAttrString(type, names[i]);
        if (!member) return false;
        bool is_slot = Py_IS_TYPE(member, &PyMemberDescr_Type) &&
                       PyDescr_TYPE(member) == (PyTypeObject *)type &&
                       ((PyMemberDescrObject *)member)->d_member->type == T_OBJECT_EX;
        if (is_slot) class->offsets[i] = ((PyMemberDescrObject *)member)->d_member->offset;
        Py_DECREF(member);
        if (!is_slot) {
            PyErr_Format(PyExc_TypeError, "%s is not a slot", names[i]);
            return false;
        }
    }
    class->type = (PyTypeObject *)type;
    if (PyType_IS_GC(class->type)) return true;
    PyErr_SetString(PyExc_TypeError, "the class must be a Python class with slots");
    return false;
}

static PyObject *bind(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *board_type, *move_type, *functions[4];
    Class board, move;
    if (!PyArg_ParseTuple(args, "O!O!OOOO", &PyType_Type, &board_type, &PyType_Type, &move_type,
                          &functions[0], &functions[1], &functions[2], &functions[3]) ||
        !read_class(board_type, BOARD_NAMES, BOARD_SLOTS, &board) ||
        !read_class(move_type, MOVE_NAMES, MOVE_SLOTS, &move))
        return NULL;
    if (!(no_items = PyTuple_New(0)) || !(small_ints[0] = PyLong_FromLong(0)) ||
        !(small_ints[1] = PyLong_FromLong(1)))
        return NULL;
    /* Kept for good: a call that is under way may still be using an earlier binding. */
    Py_INCREF(args);
    board_class = board;
    move_class = move;
    describe = functions[0];
    clocks_after = functions[1];
    python_legal_moves = functions[2];
    python_apply = functions[3];
    Py_RETURN_NONE;
}

#endif
