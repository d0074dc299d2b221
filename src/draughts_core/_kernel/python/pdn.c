/* The bindings of the PDN scanner. Each function answers None for what it leaves to Python. */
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

static bool is_tuple_class(PyObject *type) {
    return PyType_Check(type) && PyType_IsSubtype((PyTypeObject *)type, &PyTuple_Type);
}

/* The last arguments are the classes Scan, RuleHints and Header of pdn/, and the tags to decline. */
static PyObject *py_scan_game(PyObject *Py_UNUSED(self), PyObject *const *args, Py_ssize_t count) {
    uint64_t at, line, column;
    if (count != 9 || !PyUnicode_Check(args[0]) || !read_count(args[1], &at) ||
        !read_count(args[3], &line) || !read_count(args[4], &column) ||
        !is_tuple_class(args[5]) || !is_tuple_class(args[6]) || !is_tuple_class(args[7]) ||
        !PyBytes_Check(args[8]))
        return PyErr_Format(PyExc_TypeError,
                            "give a text, an offset, a bool, a line, a column, three classes and bytes");
    PyObject *source = args[0];
    Text text = {PyUnicode_DATA(source), PyUnicode_KIND(source), (size_t)PyUnicode_GET_LENGTH(source)};
    uint8_t buffer[PACKED_ON_STACK];
    List packed = {.items = buffer, .capacity = PACKED_ON_STACK};
    ScannedGame game;
    if (!scan_game(&text, at, args[2] == Py_True, PyBytes_AS_STRING(args[8]), &game, &packed)) {
        free_list(&packed);
        Py_RETURN_NONE;
    }
    advance_location(source, at, game.next_start, &line, &column);
    const Span *tags = game.values;
    PyObject *hints = NAMED_TUPLE(args[6], slice_of(source, tags[GAME_TYPE]), slice_of(source, tags[VARIANT]),
                                  slice_of(source, tags[HOUSE_RULES]), slice_of(source, tags[GUESSED_RULES]),
                                  slice_of(source, tags[FEN]), PyLong_FromLong(game.first_square),
                                  PyLong_FromLong(game.max_square));
    PyObject *header = NAMED_TUPLE(args[7], slice_of(source, tags[RESULT]), slice_of(source, tags[DATE]),
                                   slice_of(source, tags[PLY_COUNT]), slice_of(source, game.terminator),
                                   PyLong_FromSize_t(game.tags_end - at),
                                   PyLong_FromSize_t(packed.size ? game.first_move - at : 0));
    PyObject *scan = NAMED_TUPLE(args[5], PyLong_FromSize_t(game.end), PyLong_FromSize_t(game.next_start),
                                 PyLong_FromUnsignedLongLong(line), PyLong_FromUnsignedLongLong(column),
                                 hints, header, PyBytes_FromStringAndSize(packed.items, (Py_ssize_t)packed.size));
    free_list(&packed);
    return scan;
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

static bool collect_move(void *context, const Route *route, const State *Py_UNUSED(after), bool is_main) {
    ReplayContext *run = context;
    if (!is_main) return true;
    run->plies++;
    if (!run->moves) return true;
    PyObject *move = move_object(run->module, run->engine, route);
    bool noted = move && !PyList_Append(run->moves, move);
    Py_XDECREF(move);
    return noted;
}

/* The first arguments are a board and packed moves. end_replay() must follow. */
static bool begin_replay(ReplayContext *run, PyObject *const *args, Py_ssize_t count, Py_ssize_t wanted) {
    if (count != wanted || !PyBytes_Check(args[1])) {
        PyErr_SetString(PyExc_TypeError, "give a board and its packed moves");
        return false;
    }
    run->engine = engine_for_board(run->module, args[0]);
    return run->engine && state_of(run->module, run->engine, args[0], &run->state);
}

static bool replay(ReplayContext *run, PyObject *packed, MoveVisitor *visit) {
    return replay_packed(&run->engine->rules.movement, &run->engine->squares,
                         (const uint8_t *)PyBytes_AS_STRING(packed), (size_t)PyBytes_GET_SIZE(packed),
                         &run->state, visit, run);
}

static PyObject *end_replay(ReplayContext *run, PyObject *result) {
    Py_XDECREF(run->engine);
    Py_XDECREF(run->moves);
    return result || PyErr_Occurred() ? result : Py_NewRef(Py_None);
}

static PyObject *py_replay_packed(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    ReplayContext run = {.module = PyModule_GetState(self)};
    if (!begin_replay(&run, args, count, 2) || !replay(&run, args[1], collect_move))
        return end_replay(&run, NULL);
    int winner = find_outcome(&run.engine->rules, run.engine->generator, &run.state, &(DrawCounters){0}, NULL, 0).winner;
    return end_replay(&run, TUPLE(PyLong_FromSize_t(run.plies),
                                  Py_NewRef(winner == NO_WINNER ? Py_None : run.module->sides[winner])));
}

static PyObject *py_unpack_moves(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    ReplayContext run = {.module = PyModule_GetState(self), .moves = PyList_New(0)};
    bool replayed = run.moves && begin_replay(&run, args, count, 2) && replay(&run, args[1], collect_move);
    return end_replay(&run, replayed ? PyList_AsTuple(run.moves) : NULL);
}

static bool has_material(const uint64_t *counts, Bitboard pieces, Bitboard kings) {
    return counts[0] == (uint64_t)popcount(pieces & kings) &&
           counts[1] == (uint64_t)popcount(pieces & ~kings);
}

static bool is_goal(const ReplayContext *run, const State *at) {
    const uint64_t *one = run->material, *other = one + 2;
    if (!run->by_material)
        return at->own == run->goal.own && at->enemy == run->goal.enemy &&
               at->kings == run->goal.kings && at->side == run->goal.side;
    return (has_material(one, at->own, at->kings) && has_material(other, at->enemy, at->kings)) ||
           (has_material(other, at->own, at->kings) && has_material(one, at->enemy, at->kings));
}

static bool stop_at_goal(void *context, const Route *Py_UNUSED(route), const State *after,
                         bool Py_UNUSED(is_main)) {
    ReplayContext *run = context;
    run->found = is_goal(run, after);
    return !run->found;
}

static PyObject *py_packed_reaches(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    ReplayContext run = {.module = PyModule_GetState(self)};
    if (!begin_replay(&run, args, count, 3)) return end_replay(&run, NULL);
    run.by_material = is_tuple(args[2]) && PyTuple_GET_SIZE(args[2]) == 4;
    bool valid = run.by_material || read_state(&run.engine->rules.movement, args[2], &run.goal);
    for (int i = 0; run.by_material && i < 4; i++)
        valid = valid && read_count(PyTuple_GET_ITEM(args[2], i), &run.material[i]);
    if (!valid) return end_replay(&run, NULL);
    run.found = is_goal(&run, &run.state);
    bool replayed = !run.found && replay(&run, args[1], stop_at_goal);
    return end_replay(&run, run.found || replayed ? PyBool_FromLong(run.found) : NULL);
}

PyMethodDef pdn_functions[] = {
    {"scan_game", POSITIONAL(py_scan_game), "Scan the game at an offset."},
    {"replay_packed", POSITIONAL(py_replay_packed), "Return a game's plies, and the side that has won."},
    {"unpack_moves", POSITIONAL(py_unpack_moves), "Return a game's main line."},
    {"packed_reaches", POSITIONAL(py_packed_reaches), "Tell whether some line reaches a state or a material."},
    {0},
};
