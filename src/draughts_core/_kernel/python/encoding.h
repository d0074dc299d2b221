/* What the Encoding and Games types share. */
#ifndef ENCODING_H
#define ENCODING_H

#include "boards.h"
#include "moves.h"

#include "../batch/batch.h"

typedef struct {
    PyObject_HEAD
    Engine *engine;
    Encoding encoding;
} EncodingObject;

/* Reads a board, and the path of a capture under direction or NULL. With a path it lists the actions.
 * `game` keeps the room that its history has. */
bool read_game(EncodingObject *self, PyObject *board, PyObject *path, Game *game);

/* Raises unless a buffer holds just so many items. */
static inline bool check_size(const Py_buffer *buffer, size_t count, size_t size) {
    bool fits = (size_t)buffer->len == count * size;
    if (!fits) PyErr_SetString(PyExc_ValueError, "an array has the wrong size");
    return fits;
}

#endif
