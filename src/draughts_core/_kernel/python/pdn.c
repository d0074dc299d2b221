/* The plain reader. Each function answers None for what it leaves to Python. */
#include "convert.h"

#define PACKED_ON_STACK 2048

static PyObject *slice_of(PyObject *text, Span span) {
    return PyUnicode_Substring(text, (Py_ssize_t)span.start, (Py_ssize_t)span.end);
}

/* Moves a line and a column over some text, as pdn/_reader.py does. */
static void advance_location(PyObject *text, size_t start, size_t end, uint64_t *line, uint64_t *column) {
    Py_ssize_t last = PyUnicode_FindChar(text, '\n', (Py_ssize_t)start, (Py_ssize_t)end, -1);
    int kind = PyUnicode_KIND(text);
    const void *data = PyUnicode_DATA(text);
    uint32_t wanted = last >= 0 ? '\n' : 0xfeff;
    uint32_t found = 0;
    if (kind == PyUnicode_1BYTE_KIND && last >= 0)
        for (size_t i = start; i < end; i++) found += ((const uint8_t *)data)[i] == '\n';
    else
        for (size_t i = start; i < end; i++) found += PyUnicode_READ(kind, data, i) == wanted;
    *line += last >= 0 ? found : 0;
    *column = last >= 0 ? end - (size_t)last : *column + end - start - found;
}

/* Takes a new tuple, or NULL after an error, and gives it the field names of a named tuple's class. */
static PyObject *named(PyObject *layout, PyObject *items) {
    PyObject *arguments = TUPLE(items);
    if (!arguments) return NULL;
    PyObject *result = PyTuple_Type.tp_new((PyTypeObject *)layout, arguments, NULL);
    Py_DECREF(arguments);
    return result;
}

static bool is_tuple_class(PyObject *layout) {
    return PyType_Check(layout) && PyType_IsSubtype((PyTypeObject *)layout, &PyTuple_Type);
}

/* The last three arguments are the classes Scan, RuleHints and Header of pdn/. */
static PyObject *outline_of(PyObject *Py_UNUSED(self), PyObject *const *args, Py_ssize_t count) {
    uint64_t at, line, column;
    if (count != 8 || !PyUnicode_Check(args[0]) || !read_count(args[1], &at) ||
        !read_count(args[3], &line) || !read_count(args[4], &column) ||
        !is_tuple_class(args[5]) || !is_tuple_class(args[6]) || !is_tuple_class(args[7]))
        return PyErr_Format(PyExc_TypeError,
                            "give a text, an offset, a bool, a line, a column and three classes");
    PyObject *source = args[0], *result;
    Text text = {PyUnicode_DATA(source), PyUnicode_KIND(source), (size_t)PyUnicode_GET_LENGTH(source)};
    uint8_t buffer[PACKED_ON_STACK];
    List packed = {.items = buffer, .capacity = PACKED_ON_STACK};
    ScannedGame o;
    if (scan_game(&text, at, args[2] == Py_True, &o, &packed)) {
        advance_location(source, at, o.next_start, &line, &column);
        PyObject *hints = TUPLE(slice_of(source, o.values[GAME_TYPE]), slice_of(source, o.values[VARIANT]),
                                slice_of(source, o.values[HOUSE_RULES]), slice_of(source, o.values[FEN]),
                                PyLong_FromLong(o.first_square), PyLong_FromLong(o.max_square));
        PyObject *header = TUPLE(slice_of(source, o.values[RESULT]), slice_of(source, o.values[DATE]),
                                slice_of(source, o.values[PLY_COUNT]), slice_of(source, o.terminator),
                                PyLong_FromSize_t(o.tags_end - at),
                                PyLong_FromSize_t(packed.size ? o.first_move - at : 0));
        result = TUPLE(PyLong_FromSize_t(o.end), PyLong_FromSize_t(o.next_start),
                       PyLong_FromUnsignedLongLong(line), PyLong_FromUnsignedLongLong(column),
                       named(args[6], hints), named(args[7], header),
                       PyBytes_FromStringAndSize(packed.items, (Py_ssize_t)packed.size));
        result = named(args[5], result);
    } else {
        result = Py_NewRef(Py_None);
    }
    free_list(&packed);
    return result;
}

/* A replay in progress. */
typedef struct {
    Module *module;
    Engine *engine;
    State state;
    size_t plies;
    PyObject *moves; /* a list, or NULL to count them only */
    /* What a search looks for: a position, or else each side's kings and men. */
    State goal;
    uint64_t material[4];
    bool by_material, found;
} ReplayContext;

static bool note_move(void *context, const Route *route, const State *Py_UNUSED(after), bool is_main) {
    ReplayContext *line = context;
    if (!is_main) return true;
    line->plies++;
    if (!line->moves) return true;
    PyObject *move = move_object(line->module, line->engine, route);
    bool noted = move && !PyList_Append(line->moves, move);
    Py_XDECREF(move);
    return noted;
}

/* The first arguments are a board and some words. finish() must follow. */
static bool open_line(ReplayContext *line, PyObject *const *args, Py_ssize_t count, Py_ssize_t wanted) {
    if (count != wanted || !PyBytes_Check(args[1])) {
        PyErr_SetString(PyExc_TypeError, "give a board and its words");
        return false;
    }
    return (line->engine = engine_for_board(line->module, args[0])) &&
           state_of(line->module, line->engine, args[0], &line->state);
}

static bool replay(ReplayContext *line, PyObject *packed, MoveVisitor *visit) {
    return replay_packed(&line->engine->rules.movement, &line->engine->squares,
                        (const uint8_t *)PyBytes_AS_STRING(packed), (size_t)PyBytes_GET_SIZE(packed),
                        &line->state, visit, line);
}

static PyObject *finish(ReplayContext *line, PyObject *result) {
    Py_XDECREF(line->engine);
    Py_XDECREF(line->moves);
    return result || PyErr_Occurred() ? result : Py_NewRef(Py_None);
}

static PyObject *ending_of(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    ReplayContext line = {.module = PyModule_GetState(self)};
    if (!open_line(&line, args, count, 2) || !replay(&line, args[1], note_move))
        return finish(&line, NULL);
    int winner = find_outcome(&line.engine->rules, &line.state, &(DrawCounters){0}, NULL, 0).winner;
    return finish(&line, TUPLE(PyLong_FromSize_t(line.plies),
                               Py_NewRef(winner == NO_WINNER ? Py_None : line.module->sides[winner])));
}

static PyObject *moves_of(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    ReplayContext line = {.module = PyModule_GetState(self), .moves = PyList_New(0)};
    bool replayed = line.moves && open_line(&line, args, count, 2) && replay(&line, args[1], note_move);
    return finish(&line, replayed ? PyList_AsTuple(line.moves) : NULL);
}

static bool has_material(const uint64_t *counts, Bitboard pieces, Bitboard kings) {
    return counts[0] == (uint64_t)popcount(pieces & kings) &&
           counts[1] == (uint64_t)popcount(pieces & ~kings);
}

static bool is_goal(const ReplayContext *line, const State *at) {
    const uint64_t *one = line->material, *other = one + 2;
    if (!line->by_material)
        return at->own == line->goal.own && at->enemy == line->goal.enemy &&
               at->kings == line->goal.kings && at->side == line->goal.side;
    return (has_material(one, at->own, at->kings) && has_material(other, at->enemy, at->kings)) ||
           (has_material(other, at->own, at->kings) && has_material(one, at->enemy, at->kings));
}

static bool look(void *context, const Route *Py_UNUSED(route), const State *after,
                 bool Py_UNUSED(is_main)) {
    ReplayContext *line = context;
    return !(line->found = is_goal(line, after));
}

static PyObject *reaches(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    ReplayContext line = {.module = PyModule_GetState(self)};
    if (!open_line(&line, args, count, 3)) return finish(&line, NULL);
    line.by_material = is_tuple(args[2]) && PyTuple_GET_SIZE(args[2]) == 4;
    bool valid = line.by_material || read_state(&line.engine->rules.movement, args[2], &line.goal);
    for (int i = 0; line.by_material && i < 4; i++)
        valid = valid && read_count(PyTuple_GET_ITEM(args[2], i), &line.material[i]);
    bool replayed = valid && ((line.found = is_goal(&line, &line.state)) ||
                          replay(&line, args[1], look) || line.found);
    return finish(&line, replayed ? PyBool_FromLong(line.found) : NULL);
}

PyMethodDef pdn_functions[] = {
    {"scan_game", POSITIONAL(outline_of), "Scan the plain game at an offset."},
    {"replay_packed", POSITIONAL(ending_of), "Return a game's plies, and the side that has won."},
    {"unpack_moves", POSITIONAL(moves_of), "Return a game's main line."},
    {"packed_reaches", POSITIONAL(reaches), "Tell whether some line reaches a state or a material."},
    {0},
};
