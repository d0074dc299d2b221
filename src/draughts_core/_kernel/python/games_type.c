/* The Games type: many games, worked on without the GIL. ml.Batch lets one thread in at a time. */
#include "encoding.h"

typedef struct {
    PyObject_HEAD
    EncodingObject *owner;
    const Encoding *encoding;
    size_t size;
    /* A step is worked out in `spare`, so that one that fails changes nothing. */
    Game *games, *spare;
} Games;

static Module *module_of(Games *self) { return PyType_GetModuleState(Py_TYPE(self)); }

static Game *new_games(size_t size) { return calloc(size ? size : 1, sizeof(Game)); }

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
    Status status = list_actions(self->encoding, &start, &routes);
    free_list(&routes);
    if (status != STATUS_OK || !(self->games = new_games((size_t)size))) {
        Py_DECREF(self);
        return raise_status(module, status);
    }
    while (self->size < (size_t)size) self->games[self->size++] = start;
    return (PyObject *)self;
}

static void games_dealloc(PyObject *object) {
    Games *self = (Games *)object;
    for (size_t i = 0; i < self->size; i++) free_list(&self->games[i].history);
    free(self->games);
    free(self->spare);
    Py_XDECREF(self->owner);
    free_instance(object);
}

static Game *game_at(Games *self, int64_t index) {
    if ((uint64_t)index < self->size) return &self->games[index];
    PyErr_SetString(PyExc_IndexError, "there is no such game");
    return NULL;
}

static PyObject *games_load(Games *self, PyObject *args) {
    PyObject *board, *path;
    Py_ssize_t index;
    Game *game, loaded = {0};
    if (!PyArg_ParseTuple(args, "nOO", &index, &board, &path) || !(game = game_at(self, index)))
        return NULL;
    bool valid = read_game(self->owner, board, path, &loaded);
    free_list(valid ? &game->history : &loaded.history);
    if (valid) *game = loaded;
    return valid ? Py_NewRef(Py_None) : NULL;
}

static PyObject *games_save(Games *self, PyObject *args) {
    Module *module = module_of(self);
    Engine *engine = self->owner->engine;
    Py_ssize_t index;
    const Game *game;
    if (!PyArg_ParseTuple(args, "n", &index) || !(game = game_at(self, index))) return NULL;
    PyObject *history = PyTuple_New((Py_ssize_t)game->history.size);
    for (Py_ssize_t i = 0; history && i < PyTuple_GET_SIZE(history); i++) {
        PyTuple_SET_ITEM(history, i, state_object(module, (State *)game->history.items + i));
        if (!PyTuple_GET_ITEM(history, i)) Py_CLEAR(history);
    }
    return TUPLE(board_object(module, engine, state_object(module, &game->state), history, &game->counters),
                 square_tuple(engine, -1, game->path, game->jumps ? game->jumps + 1 : 0));
}

static PyObject *finish(bool valid, Py_buffer *buffers, int count) {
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
    return finish(valid, at, 2);
}

typedef void Writer(const Encoding *encoding, const Game *game, uint8_t *row);

static PyObject *write_rows(Games *self, PyObject *args, Writer *write, size_t size) {
    Py_buffer out;
    if (!PyArg_ParseTuple(args, "w*", &out)) return NULL;
    if (!check_size(&out, self->size, size)) return finish(false, &out, 1);
    Py_BEGIN_ALLOW_THREADS
    for (size_t i = 0; i < self->size; i++)
        write(self->encoding, &self->games[i], memset((uint8_t *)out.buf + i * size, 0, size));
    Py_END_ALLOW_THREADS
    return finish(true, &out, 1);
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

static PyObject *games_pick(Games *self, PyObject *args) {
    Py_buffer buffers[2], *chances = &buffers[0], *actions = &buffers[1];
    if (!PyArg_ParseTuple(args, "y*w*", chances, actions)) return NULL;
    if (!check_size(chances, self->size, sizeof(double)) || !check_size(actions, self->size, sizeof(int64_t)))
        return finish(false, buffers, 2);
    Py_BEGIN_ALLOW_THREADS
    for (size_t i = 0; i < self->size; i++)
        ((int64_t *)actions->buf)[i] = pick_action(&self->games[i], ((double *)chances->buf)[i]);
    Py_END_ALLOW_THREADS
    return finish(true, buffers, 2);
}

/* Returns the number of games that were stepped into `spare`. */
static size_t step_all(Games *self, const int64_t *actions, float *rewards, bool *done, Status *status) {
    ROUTES_ON_STACK(routes);
    size_t i = 0;
    for (; i < self->size; i++) {
        Game *game = &self->games[i];
        Outcome outcome;
        *status = take_action(self->encoding, game, actions[i], &self->spare[i], &routes, &outcome);
        if (*status != STATUS_OK) break;
        done[i] = outcome.termination != ONGOING;
        rewards[i] = outcome.winner == NO_WINNER ? 0.f : outcome.winner == game->state.side ? 1.f : -1.f;
    }
    free_list(&routes);
    return i;
}

static PyObject *games_step(Games *self, PyObject *args) {
    Py_buffer buffers[3], *actions = &buffers[0], *rewards = &buffers[1], *done = &buffers[2];
    if (!self->spare && !(self->spare = new_games(self->size))) return PyErr_NoMemory();
    if (!PyArg_ParseTuple(args, "y*w*w*", actions, rewards, done)) return NULL;
    if (!check_size(actions, self->size, sizeof(int64_t)) || !check_size(rewards, self->size, sizeof(float)) ||
        !check_size(done, self->size, sizeof(bool)))
        return finish(false, buffers, 3);
    Status status = STATUS_OK;
    size_t stepped;
    Py_BEGIN_ALLOW_THREADS
    stepped = step_all(self, actions->buf, rewards->buf, done->buf, &status);
    Py_END_ALLOW_THREADS
    finish(false, buffers, 3);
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
