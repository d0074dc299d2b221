/* The Encoding type turns boards and recorded games into planes and actions. The Games type steps
 * many games without the GIL: ml.Batch lets one thread in at a time. */
#include "convert.h"

#include "../batch/batch.h"

#define HISTORY_ON_STACK 128

typedef struct {
    PyObject_HEAD
    Engine *engine;
    Encoding encoding;
} EncodingObject;

/* Raises unless a buffer holds just so many items. */
static bool check_size(const Py_buffer *buffer, size_t count, size_t size) {
    bool fits = (size_t)buffer->len == count * size;
    if (!fits) PyErr_SetString(PyExc_ValueError, "an array has the wrong size");
    return fits;
}

static uint8_t *cleared_row(const Py_buffer *array, size_t row, size_t size) {
    return memset((uint8_t *)array->buf + row * size, 0, size);
}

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
    Engine *engine = engine_for_board(module, start);
    self->engine = engine;
    encoding->cell_count = (size_t)cell_count;
    encoding->action_count = (size_t)hop_bytes / 2;
    if (engine && state_of(module, engine, start, &encoding->start) &&
        square_count == engine->numbering.count && encoding->cell_count <= UINT8_MAX + 1 &&
        encoding->action_count <= MAX_ACTIONS && fill_tables(self, cells, hops)) {
        encoding->rules = &engine->rules;
        encoding->generator = engine->generator;
        encoding->numbering = &engine->numbering;
        encoding->most_legal = most_legal_actions(&engine->rules.movement);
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
    game->jumps = 0;
    if (!is_tuple(path) || PyTuple_GET_SIZE(path) > MAX_VICTIMS) return false;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(path); i++) {
        if (index_at(engine, path, i) < 0) return false;
        game->path[i] = (uint8_t)index_at(engine, path, i);
        game->jumps = (uint8_t)i;
    }
    return true;
}

static bool read_position(Module *module, const Engine *engine, PyObject *board, State *state) {
    return Py_TYPE(board) == module->board.type && *slot(&module->board, board, BOARD_RULES) == engine->owner &&
           state_of(module, engine, board, state);
}

/* Reads a board, and the path of a capture under way or NULL. With a path it judges the game.
 * `game` keeps its history's memory. */
static bool read_game(EncodingObject *self, PyObject *board, PyObject *path, Game *game) {
    Module *module = PyType_GetModuleState(Py_TYPE(self));
    const Engine *engine = self->engine;
    game->jumps = 0;
    game->jumped = 0;
    if (!read_position(module, engine, board, &game->state) ||
        !read_counters(module, &engine->rules, board, &game->counters) ||
        !read_history(&engine->rules.movement, *slot(&module->board, board, BOARD_HISTORY), game) ||
        (path && !read_path(engine, path, game))) {
        if (!PyErr_Occurred()) PyErr_SetString(PyExc_ValueError, "the board is damaged");
        return false;
    }
    ROUTES_ON_STACK(routes);
    Status status = path ? judge_game(&self->encoding, game, &routes) : STATUS_OK;
    free_list(&routes);
    if (status != STATUS_OK) raise_status(module, status);
    return status == STATUS_OK;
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
        valid = read_game(self, PyTuple_GET_ITEM(boards, i), path, &game);
        if (valid) write_planes(&self->encoding, &game, cleared_row(&out, (size_t)i, size));
    }
    free_list(&game.history);
    PyBuffer_Release(&out);
    return valid ? Py_NewRef(Py_None) : NULL;
}

/* The next two serve an environment, which calls each once for every step. */
static PyObject *encoding_hop(PyObject *object, PyObject *const *args, Py_ssize_t count) {
    EncodingObject *self = (EncodingObject *)object;
    Module *module = PyType_GetModuleState(Py_TYPE(self));
    Game game;
    uint64_t action;
    if (count != 3) return PyErr_Format(PyExc_TypeError, "give a board, a path and an action");
    if (!read_position(module, self->engine, args[0], &game.state) || !read_path(self->engine, args[1], &game) ||
        !read_count(args[2], &action))
        Py_RETURN_NONE;
    ROUTES_ON_STACK(routes);
    bool listed = list_routes(&self->encoding, &game, &routes) == STATUS_OK;
    const Route *route = listed ? route_with_action(&self->encoding, &game, (int64_t)action, &routes) : NULL;
    PyObject *result = route ? TUPLE(square_tuple(self->engine, route->move.origin, route->landings, game.jumps + 1),
                                     PyBool_FromLong(route->victim_count <= game.jumps + 1))
                             : Py_NewRef(Py_None);
    free_list(&routes);
    return result;
}

static PyObject *encoding_view(PyObject *object, PyObject *const *args, Py_ssize_t count) {
    EncodingObject *self = (EncodingObject *)object;
    const Encoding *encoding = &self->encoding;
    Py_buffer planes = {0}, mask = {0};
    State history[HISTORY_ON_STACK];
    Game game;
    game.history = (List){.items = history, .capacity = HISTORY_ON_STACK};
    if (count != 4) return PyErr_Format(PyExc_TypeError, "give a board, a path, the planes and the mask");
    size_t size = PLANES * encoding->cell_count;
    bool valid = !PyObject_GetBuffer(args[2], &planes, PyBUF_WRITABLE) && check_size(&planes, 1, size) &&
                 !PyObject_GetBuffer(args[3], &mask, PyBUF_WRITABLE) &&
                 check_size(&mask, 1, encoding->action_count) && read_game(self, args[0], args[1], &game);
    if (valid) {
        write_planes(encoding, &game, cleared_row(&planes, 0, size));
        write_mask(encoding, &game, cleared_row(&mask, 0, encoding->action_count));
    }
    free_list(&game.history);
    PyBuffer_Release(&planes);
    PyBuffer_Release(&mask);
    return valid ? PyBool_FromLong(game.outcome.termination != ONGOING) : NULL;
}

/* A recorded game on its way into arrays. Rows past their end are only counted. */
typedef struct {
    const Encoding *encoding;
    Game game;
    List routes;
    size_t row, rows;
    Py_buffer planes, actions, sides, masks; /* there are no masks unless they are wanted */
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
    route = route_for(r, route);
    if (!route) return false;
    Route kept = *route; /* a mask lists the routes again */
    route = &kept;
    for (int hop = 0; hop < hop_count(route); hop++, r->row++) {
        if (r->row >= r->rows) continue;
        follow_route(&r->game, route, hop);
        write_planes(r->encoding, &r->game, cleared_row(&r->planes, r->row, size));
        ((int64_t *)r->actions.buf)[r->row] =
            r->encoding->action_of[side][r->game.path[hop]][route->landings[hop]];
        ((uint8_t *)r->sides.buf)[r->row] = (uint8_t)side;
        if (!r->masks.len) continue;
        /* The game is not judged, since players go on past a draw that nobody claims. */
        if (list_actions(r->encoding, &r->game, &r->routes) != STATUS_OK) return false;
        write_mask(r->encoding, &r->game, cleared_row(&r->masks, r->row, r->encoding->action_count));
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
    if (!PyArg_ParseTuple(args, "Oy#nw*w*w*w*", &start, &packed, &packed_size, &first, &r.planes,
                          &r.actions, &r.sides, &r.masks))
        return NULL;
    r.row = (size_t)first;
    r.rows = (size_t)r.sides.len;
    if (check_size(&r.planes, r.rows, PLANES * r.encoding->cell_count) &&
        (!r.masks.len || check_size(&r.masks, r.rows, r.encoding->action_count)) &&
        check_size(&r.actions, r.rows, sizeof(int64_t)) && read_game(self, start, NULL, &r.game)) {
        State state = r.game.state;
        if (replay_packed(&rules->movement, &self->engine->squares, packed, (size_t)packed_size, &state,
                          record_move, &r)) {
            int winner = find_outcome(rules, r.encoding->generator, &state, &r.game.counters, NULL, 0).winner;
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
    PyBuffer_Release(&r.masks);
    return result;
}

static PyMethodDef encoding_methods[] = {
    {"observe", encoding_observe, METH_VARARGS, "Write the planes of boards, with any paths."},
    {"hop", POSITIONAL(encoding_hop), "Return a path with one more hop and whether it is whole, or None."},
    {"view", POSITIONAL(encoding_view), "Write one game's planes and mask. Return whether it is over."},
    {"record", encoding_record, METH_VARARGS,
     "Write a game's packed moves from a row on. Return its rows and the side that has won, or None."},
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

typedef struct {
    PyObject_HEAD
    EncodingObject *owner;
    const Encoding *encoding;
    size_t size;
    /* A step is worked out in `spare`, so that one that fails changes nothing. */
    Game *games, *spare;
} Games;

static Module *module_of(Games *self) { return PyType_GetModuleState(Py_TYPE(self)); }

/* There is a whole Game's room after the last, so that each is a valid object. */
static Game *new_games(const Encoding *encoding, size_t size) {
    return calloc(size + sizeof(Game) / game_size(encoding) + 1, game_size(encoding));
}

INLINE Game *nth(const Games *self, Game *games, size_t index) {
    return (Game *)((char *)games + index * game_size(self->encoding));
}

static PyObject *games_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    Module *module = PyType_GetModuleState(type);
    EncodingObject *owner;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "O!n", module->encoding_type, &owner, &size)) return NULL;
    Games *self = (Games *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    self->owner = (EncodingObject *)Py_NewRef(owner);
    self->encoding = &owner->encoding;
    Game start = {.state = self->encoding->start};
    ROUTES_ON_STACK(routes);
    Status status = judge_game(self->encoding, &start, &routes);
    free_list(&routes);
    if (status == STATUS_OK) self->games = new_games(self->encoding, (size_t)size);
    if (!self->games) {
        Py_DECREF(self);
        return raise_status(module, status);
    }
    while (self->size < (size_t)size) copy_sharing_history(nth(self, self->games, self->size++), &start);
    return (PyObject *)self;
}

static void games_dealloc(PyObject *object) {
    Games *self = (Games *)object;
    for (size_t i = 0; i < self->size; i++) free_list(&nth(self, self->games, i)->history);
    free(self->games);
    free(self->spare);
    Py_XDECREF(self->owner);
    free_instance(object);
}

static Game *game_at(Games *self, int64_t index) {
    if ((uint64_t)index < self->size) return nth(self, self->games, (size_t)index);
    PyErr_SetString(PyExc_IndexError, "there is no such game");
    return NULL;
}

static PyObject *games_load(Games *self, PyObject *args) {
    PyObject *board, *path;
    Py_ssize_t index;
    if (!PyArg_ParseTuple(args, "nOO", &index, &board, &path)) return NULL;
    Game *game = game_at(self, index), loaded = {0};
    if (!game) return NULL;
    bool valid = read_game(self->owner, board, path, &loaded);
    free_list(valid ? &game->history : &loaded.history);
    if (valid) copy_sharing_history(game, &loaded);
    return valid ? Py_NewRef(Py_None) : NULL;
}

static PyObject *games_save(Games *self, PyObject *args) {
    Module *module = module_of(self);
    Engine *engine = self->owner->engine;
    Py_ssize_t index;
    if (!PyArg_ParseTuple(args, "n", &index)) return NULL;
    const Game *game = game_at(self, index);
    if (!game) return NULL;
    PyObject *history = PyTuple_New((Py_ssize_t)game->history.size);
    for (Py_ssize_t i = 0; history && i < PyTuple_GET_SIZE(history); i++)
        set_item(&history, i, state_object(module, (State *)game->history.items + i));
    return TUPLE(board_object(module, engine, state_object(module, &game->state), history, &game->counters),
                 square_tuple(engine, -1, game->path, game->jumps ? game->jumps + 1 : 0));
}

static PyObject *release_buffers(bool valid, Py_buffer *buffers, int count) {
    while (count--) PyBuffer_Release(&buffers[count]);
    return valid ? Py_NewRef(Py_None) : NULL;
}

static PyObject *games_copy_from(Games *self, PyObject *args) {
    Games *other;
    Py_buffer at[2];
    if (!PyArg_ParseTuple(args, "O!y*y*", Py_TYPE(self), &other, &at[0], &at[1])) return NULL;
    size_t count = (size_t)at[0].len / sizeof(int64_t);
    bool valid = check_size(&at[1], count, sizeof(int64_t));
    if (valid && (other == self || other->encoding->rules != self->encoding->rules))
        valid = PyErr_Format(PyExc_ValueError, "copy from other games of the same rules");
    for (size_t i = 0; valid && i < count; i++) {
        Game *target = game_at(self, ((int64_t *)at[0].buf)[i]);
        Game *source = game_at(other, ((int64_t *)at[1].buf)[i]);
        valid = target && source && (copy_game(target, source) || PyErr_NoMemory());
    }
    return release_buffers(valid, at, 2);
}

typedef void Writer(const Encoding *encoding, const Game *game, uint8_t *row);

static PyObject *write_rows(Games *self, PyObject *args, Writer *write, size_t size) {
    Py_buffer out;
    if (!PyArg_ParseTuple(args, "w*", &out)) return NULL;
    if (!check_size(&out, self->size, size)) return release_buffers(false, &out, 1);
    Py_BEGIN_ALLOW_THREADS
    for (size_t i = 0; i < self->size; i++)
        write(self->encoding, nth(self, self->games, i), cleared_row(&out, i, size));
    Py_END_ALLOW_THREADS
    return release_buffers(true, &out, 1);
}

static void write_side(const Encoding *Py_UNUSED(encoding), const Game *game, uint8_t *side) {
    *side = (uint8_t)game->state.side;
}

static PyObject *games_observe(Games *self, PyObject *args) {
    return write_rows(self, args, write_planes, PLANES * self->encoding->cell_count);
}

static PyObject *games_masks(Games *self, PyObject *args) {
    return write_rows(self, args, write_mask, self->encoding->action_count);
}

static PyObject *games_sides(Games *self, PyObject *args) {
    return write_rows(self, args, write_side, 1);
}

/* The termination, and then 0 for no winner or the winner's side and one. */
static void write_outcome(const Encoding *Py_UNUSED(encoding), const Game *game, uint8_t *row) {
    row[0] = (uint8_t)game->outcome.termination;
    row[1] = (uint8_t)(game->outcome.winner - NO_WINNER);
}

static PyObject *games_outcomes(Games *self, PyObject *args) {
    return write_rows(self, args, write_outcome, 2);
}

static PyObject *games_keys(Games *self, PyObject *args) {
    const Engine *engine = self->owner->engine;
    Py_buffer out;
    if (!PyArg_ParseTuple(args, "w*", &out)) return NULL;
    if (!check_size(&out, self->size, sizeof(uint64_t))) return release_buffers(false, &out, 1);
    Py_BEGIN_ALLOW_THREADS
    for (size_t i = 0; i < self->size; i++) {
        const Game *game = nth(self, self->games, i);
        uint64_t key = key_of(&engine->numbering, &game->state, engine->white, engine->key);
        for (int at = 0; game->jumps && at <= game->jumps; at++)
            key = hash_mix(key, engine->numbering.square_of[game->path[at]]);
        ((uint64_t *)out.buf)[i] = key;
    }
    Py_END_ALLOW_THREADS
    return release_buffers(true, &out, 1);
}

static PyObject *games_pick(Games *self, PyObject *args) {
    Py_buffer buffers[2], *chances = &buffers[0], *actions = &buffers[1];
    if (!PyArg_ParseTuple(args, "y*w*", chances, actions)) return NULL;
    if (!check_size(chances, self->size, sizeof(double)) || !check_size(actions, self->size, sizeof(int64_t)))
        return release_buffers(false, buffers, 2);
    Py_BEGIN_ALLOW_THREADS
    for (size_t i = 0; i < self->size; i++)
        ((int64_t *)actions->buf)[i] = pick_action(nth(self, self->games, i), ((double *)chances->buf)[i]);
    Py_END_ALLOW_THREADS
    return release_buffers(true, buffers, 2);
}

/* Returns the number of games that were stepped into `spare`. */
static size_t step_all(Games *self, const int64_t *actions, float *rewards, bool *done, bool restart,
                       Status *status) {
    ROUTES_ON_STACK(routes);
    size_t i = 0;
    for (; i < self->size; i++) {
        Game *game = nth(self, self->games, i), *next = nth(self, self->spare, i);
        *status = take_action(self->encoding, game, actions[i], next, &routes);
        if (*status != STATUS_OK) break;
        Outcome outcome = next->outcome;
        done[i] = outcome.termination != ONGOING;
        rewards[i] = outcome.winner == game->state.side ? 1.f : -1.f;
        if (outcome.winner == NO_WINNER || game->outcome.termination != ONGOING) rewards[i] = 0.f;
        if (done[i] && restart) *status = restart_game(self->encoding, next, &routes);
        if (*status != STATUS_OK) break;
    }
    free_list(&routes);
    return i;
}

static PyObject *games_step(Games *self, PyObject *args) {
    Py_buffer buffers[3], *actions = &buffers[0], *rewards = &buffers[1], *done = &buffers[2];
    if (!self->spare) self->spare = new_games(self->encoding, self->size);
    if (!self->spare) return PyErr_NoMemory();
    int restart;
    if (!PyArg_ParseTuple(args, "y*w*w*p", actions, rewards, done, &restart)) return NULL;
    if (!check_size(actions, self->size, sizeof(int64_t)) || !check_size(rewards, self->size, sizeof(float)) ||
        !check_size(done, self->size, sizeof(bool)))
        return release_buffers(false, buffers, 3);
    Status status = STATUS_OK;
    size_t stepped;
    Py_BEGIN_ALLOW_THREADS
    stepped = step_all(self, actions->buf, rewards->buf, done->buf, restart, &status);
    Py_END_ALLOW_THREADS
    release_buffers(false, buffers, 3);
    if (status == ILLEGAL) return PyLong_FromSize_t(stepped);
    if (status != STATUS_OK) return raise_status(module_of(self), status);
    Game *before = self->games;
    self->games = self->spare;
    self->spare = before;
    Py_RETURN_NONE;
}

#define METHOD(name, doc) {#name, (PyCFunction)(void (*)(void))games_##name, METH_VARARGS, doc}

static PyMethodDef games_methods[] = {
    METHOD(load, "Set a game to a board and a path."),
    METHOD(save, "Return a game's board and path."),
    METHOD(copy_from, "Set some games to those of another batch."),
    METHOD(observe, "Write every game's planes."),
    METHOD(masks, "Write every game's legal actions."),
    METHOD(sides, "Write every game's side to move."),
    METHOD(outcomes, "Write every game's termination and winner."),
    METHOD(keys, "Write every game's key."),
    METHOD(pick, "Turn chances into legal actions."),
    METHOD(step, "Take an action in each game, or return the index of an illegal one."),
    {0},
};

static PyType_Slot games_slots[] = {
    {Py_tp_new, games_new},
    {Py_tp_dealloc, games_dealloc},
    {Py_tp_methods, games_methods},
    {0},
};

PyType_Spec games_spec = {
    .name = "draughts_core._kernel._native.Games",
    .basicsize = sizeof(Games),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = games_slots,
};
