/* The Encoding type, which turns boards and recorded games into planes and actions. */
#include "encoding.h"

static bool fill_tables(EncodingObject *self, const uint8_t *cells, const uint8_t *hops) {
    const Numbering *numbering = &self->engine->numbering;
    Encoding *encoding = &self->encoding;
    for (int square = 1; square <= numbering->count; square++) {
        int index = numbering->index_of[square];
        if (cells[square - 1] >= encoding->cell_count) return false;
        encoding->cell_of[1][index] = cells[square - 1];
        encoding->cell_of[0][rotate_index(numbering, index)] = cells[square - 1];
    }
    for (size_t action = 0; action < encoding->action_count; action++) {
        for (int end = 0; end < 2; end++) {
            int square = hops[2 * action + (size_t)end];
            if (square < 1 || square > numbering->count) return false;
            encoding->hops[1][action][end] = numbering->index_of[square];
            encoding->hops[0][action][end] = numbering->index_of[numbering->count + 1 - square];
        }
        for (int side = 0; side < 2; side++) {
            const uint8_t *hop = encoding->hops[side][action];
            encoding->action_of[side][hop[0]][hop[1]] = (uint16_t)action;
        }
    }
    return true;
}

static PyObject *encoding_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    Module *module = PyType_GetModuleState(type);
    PyObject *start;
    const uint8_t *cells, *hops;
    Py_ssize_t cell_count, square_count, hop_bytes;
    if (!PyArg_ParseTuple(args, "Ony#y#", &start, &cell_count, &cells, &square_count, &hops, &hop_bytes))
        return NULL;
    EncodingObject *self = (EncodingObject *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    Encoding *encoding = &self->encoding;
    Engine *engine = self->engine = engine_for_board(module, start);
    encoding->cell_count = (size_t)cell_count;
    encoding->action_count = (size_t)hop_bytes / 2;
    if (engine && state_of(module, engine, start, &encoding->start) &&
        square_count == engine->numbering.count && encoding->cell_count <= UINT8_MAX + 1 &&
        encoding->action_count <= MAX_ACTIONS && fill_tables(self, cells, hops)) {
        encoding->rules = &engine->rules;
        encoding->generator = engine->generator;
        encoding->numbering = &engine->numbering;
        return (PyObject *)self;
    }
    Py_DECREF(self);
    if (PyErr_Occurred()) return NULL;
    return PyErr_Format(PyExc_NotImplementedError, "the kernel cannot hold this encoding");
}

static void encoding_dealloc(PyObject *self) {
    Py_XDECREF(((EncodingObject *)self)->engine);
    free_instance(self);
}

static bool read_history(const Movement *movement, PyObject *states, Game *game) {
    size_t size = (size_t)PyTuple_GET_SIZE(states);
    game->history.size = 0;
    if (!reserve(&game->history, size, sizeof(State))) return PyErr_NoMemory();
    for (State *history = game->history.items; game->history.size < size; game->history.size++)
        if (!read_state(movement, PyTuple_GET_ITEM(states, game->history.size), history++))
            return false;
    game->repeats = repetitions(&game->state, game->history.items, size) - 1;
    return true;
}

static bool read_path(const Engine *engine, PyObject *path, Game *game) {
    if (!is_tuple(path) || PyTuple_GET_SIZE(path) > MAX_VICTIMS) return false;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(path); i++) {
        if (index_at(engine, path, i) < 0) return false;
        game->path[game->jumps = (uint8_t)i] = (uint8_t)index_at(engine, path, i);
    }
    return true;
}

bool read_game(EncodingObject *self, PyObject *board, PyObject *path, Game *game) {
    Module *module = PyType_GetModuleState(Py_TYPE(self));
    const Engine *engine = self->engine;
    game->jumps = 0;
    game->jumped = 0;
    if (Py_TYPE(board) != module->board.type ||
        *slot(&module->board, board, BOARD_RULES) != engine->owner ||
        !state_of(module, engine, board, &game->state) ||
        !read_counters(module, &engine->rules, board, &game->counters) ||
        !read_history(&engine->rules.movement, *slot(&module->board, board, BOARD_HISTORY), game) ||
        (path && !read_path(engine, path, game)))
        return !PyErr_Occurred() && PyErr_Format(PyExc_ValueError, "the board is damaged");
    ROUTES_ON_STACK(routes);
    Status status = path ? list_actions(&self->encoding, game, &routes) : STATUS_OK;
    free_list(&routes);
    return status == STATUS_OK || raise_status(module, status);
}

static PyObject *encoding_observe(PyObject *object, PyObject *args) {
    EncodingObject *self = (EncodingObject *)object;
    PyObject *boards, *paths;
    Py_buffer out;
    if (!PyArg_ParseTuple(args, "O!O!w*", &PyTuple_Type, &boards, &PyTuple_Type, &paths, &out))
        return NULL;
    size_t size = PLANES * self->encoding.cell_count;
    Game game = {0};
    bool valid = check_size(&out, (size_t)PyTuple_GET_SIZE(boards), size);
    for (Py_ssize_t i = 0; valid && i < PyTuple_GET_SIZE(boards); i++) {
        PyObject *path = i < PyTuple_GET_SIZE(paths) ? PyTuple_GET_ITEM(paths, i) : NULL;
        if ((valid = read_game(self, PyTuple_GET_ITEM(boards, i), path, &game)))
            write_planes(&self->encoding, &game, memset((uint8_t *)out.buf + (size_t)i * size, 0, size));
    }
    free_list(&game.history);
    PyBuffer_Release(&out);
    return valid ? Py_NewRef(Py_None) : NULL;
}

/* A recorded game on its direction into arrays. Rows past their end are only counted. */
typedef struct {
    const Encoding *encoding;
    Game game;
    List routes;
    size_t row, rows;
    Py_buffer planes, actions, sides;
} Recording;

/* The route that actions take to a move's result. */
static const Route *route_for(Recording *r, const Route *played) {
    if (played->victim_count < 2 || !r->encoding->rules->movement.merge_routes) return played;
    if (list_routes(r->encoding, &r->game, &r->routes) != STATUS_OK) return NULL;
    for (const Route *route = r->routes.items, *end = route + r->routes.size; route < end; route++)
        if (route->move.origin == played->move.origin && same_effect(&route->move, &played->move)) return route;
    return NULL;
}

static bool record_move(void *context, const Route *route, const State *Py_UNUSED(after), bool is_main) {
    Recording *r = context;
    size_t size = PLANES * r->encoding->cell_count;
    int side = r->game.state.side;
    if (!is_main) return true;
    if (!(route = route_for(r, route))) return false;
    for (int hop = 0; hop < hop_count(route); hop++, r->row++) {
        if (r->row >= r->rows) continue;
        follow_route(&r->game, route, hop);
        write_planes(r->encoding, &r->game, memset((uint8_t *)r->planes.buf + r->row * size, 0, size));
        ((int64_t *)r->actions.buf)[r->row] =
            r->encoding->action_of[side][r->game.path[hop]][route->landings[hop]];
        ((uint8_t *)r->sides.buf)[r->row] = (uint8_t)side;
    }
    return make_move(r->encoding, &r->game, &route->move, &r->game);
}

static PyObject *encoding_record(PyObject *object, PyObject *args) {
    EncodingObject *self = (EncodingObject *)object;
    const Rules *rules = self->encoding.rules;
    Recording r = {.encoding = &self->encoding};
    PyObject *start, *result = NULL;
    const uint8_t *packed;
    Py_ssize_t packed_size, first;
    if (!PyArg_ParseTuple(args, "Oy#nw*w*w*", &start, &packed, &packed_size, &first, &r.planes,
                          &r.actions, &r.sides))
        return NULL;
    r.row = (size_t)first;
    r.rows = (size_t)r.sides.len;
    if (check_size(&r.planes, r.rows, PLANES * r.encoding->cell_count) &&
        check_size(&r.actions, r.rows, sizeof(int64_t)) && read_game(self, start, NULL, &r.game)) {
        State state = r.game.state;
        if (replay_packed(&rules->movement, &self->engine->squares, packed, (size_t)packed_size, &state,
                         record_move, &r)) {
            int winner = find_outcome(rules, &state, &r.game.counters, NULL, 0).winner;
            result = TUPLE(PyLong_FromSize_t(r.row - (size_t)first),
                           winner == NO_WINNER ? Py_NewRef(Py_None) : PyLong_FromLong(winner));
        } else {
            result = Py_NewRef(Py_None);
        }
    }
    free_list(&r.game.history);
    free_list(&r.routes);
    PyBuffer_Release(&r.planes);
    PyBuffer_Release(&r.actions);
    PyBuffer_Release(&r.sides);
    return result;
}

static PyMethodDef encoding_methods[] = {
    {"observe", encoding_observe, METH_VARARGS, "Write the planes of boards, with any paths."},
    {"record", encoding_record, METH_VARARGS,
     "Write a game's words from a row on. Return its rows and the side that has won, or None."},
    {0},
};

static PyType_Slot encoding_slots[] = {
    {Py_tp_new, encoding_new},
    {Py_tp_dealloc, encoding_dealloc},
    {Py_tp_methods, encoding_methods},
    {0},
};

PyType_Spec encoding_spec = {
    .name = "draughts_core._kernel._native.Encoding",
    .basicsize = sizeof(EncodingObject),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = encoding_slots,
};
