/* What the Python-facing files share. */
#ifndef MODULE_H
#define MODULE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "../engine/kernel.h"

/* Reads the tuple that native.py makes of a rule set. On failure an exception is set. */
bool read_rules(PyObject *description, Rules *rules);

/* Reads a state tuple, if it is a sound one. No exception is left set. */
bool read_state(const Rules *rules, PyObject *state, Position *position, int *side);

extern PyMethodDef move_functions[];
extern PyType_Spec counter_spec;

#endif
