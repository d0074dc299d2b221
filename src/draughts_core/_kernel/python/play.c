/* legal_moves, apply and outcome. Only a sound call is answered here. */
#include "boards.h"
#include "moves.h"

#define HISTORY_ON_STACK 128

static PyObject *state_slot(Module *module, PyObject *board) {
    return *slot(&module->board, board, BOARD_STATE);
}

static bool has_cached_moves(Module *module, const Engine *engine, PyObject *board) {
    return HAS_GIL && module->cached_moves && engine == module->engine &&
           state_slot(module, board) == module->cached_state;
}

static void cache_moves(Module *module, PyObject *state_tuple, const State *state,
                         PyObject *moves, const Route *routes) {
    PyObject *old_state = module->cached_state, *old_moves = module->cached_moves;
    module->cached_state = Py_NewRef(state_tuple);
    module->cached_moves = Py_NewRef(moves);
    module->cached.state = *state;
    module->cached.next = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(moves); i++)
        module->cached.moves[i] = routes[i].move;
    Py_XDECREF(old_state); /* last, since these may run any code */
    Py_XDECREF(old_moves);
}

static PyObject *list_moves(Module *module, Engine *engine, PyObject *board) {
    State state;
    if (has_cached_moves(module, engine, board)) return Py_NewRef(module->cached_moves);
    if (!state_of(module, engine, board, &state)) return NULL;
    PyObject *state_tuple = Py_NewRef(state_slot(module, board));
    ROUTES_ON_STACK(list);
    engine->generator->generate(&engine->rules.movement, &state, &list);
    const Route *routes = list.items;
    PyObject *moves =
        list.status ? raise_status(module, list.status) : PyTuple_New((Py_ssize_t)list.size);
    for (size_t i = 0; moves && i < list.size; i++) {
        PyObject *move = move_object(module, engine, &routes[i]);
        if (move)
            PyTuple_SET_ITEM(moves, (Py_ssize_t)i, move);
        else
            Py_CLEAR(moves);
    }
    if (HAS_GIL && moves && list.size <= STACK_ROUTES && engine == module->engine)
        cache_moves(module, state_tuple, &state, moves, routes);
    free_list(&list);
    Py_DECREF(state_tuple);
    return moves;
}

static const Move *find_cached_move(Module *module, PyObject *wanted) {
    /* Searches take the moves in order, so look first after the one that was found last. */
    Py_ssize_t size = PyTuple_GET_SIZE(module->cached_moves), i = module->cached.next;
    for (Py_ssize_t tries = 0; tries < size; tries++, i++) {
        if (i >= size) i = 0;
        if (PyTuple_GET_ITEM(module->cached_moves, i) != wanted) continue;
        module->cached.next = i + 1;
        return &module->cached.moves[i];
    }
    return NULL;
}

static bool find_capture(const Engine *engine, const State *state, PyObject *path,
                         PyObject *captured, Move *move) {
    ROUTES_ON_STACK(list);
    engine->generator->generate(&engine->rules.movement, state, &list);
    bool found = false;
    for (size_t i = 0; !found && list.status == STATUS_OK && i < list.size; i++) {
        const Route *route = (const Route *)list.items + i;
        if ((found = route_matches(engine, route, path, captured))) *move = route->move;
    }
    free_list(&list);
    return found;
}

static bool find_step(const Engine *engine, const State *state, PyObject *path, Move *move) {
    int origin = index_at(engine, path, 0), destination = index_at(engine, path, 1);
    *move = (Move){.origin = (uint8_t)origin, .destination = (uint8_t)destination};
    return Py_SIZE(path) == 2 && origin >= 0 && destination >= 0 &&
           engine->generator->find_step(&engine->rules.movement, state, move);
}

/* `wanted` is a Move, or a whole path. */
static bool find_move(Module *module, const Engine *engine, const State *state, PyObject *wanted,
                      Move *move) {
    if (is_tuple(wanted) || (HAS_GIL && PyList_CheckExact(wanted)))
        return Py_SIZE(wanted) >= 2 && (find_step(engine, state, wanted, move) ||
                                        find_capture(engine, state, wanted, NULL, move));
    if (Py_TYPE(wanted) != module->move.type) return false;
    PyObject *path = *slot(&module->move, wanted, MOVE_PATH);
    PyObject *captured = *slot(&module->move, wanted, MOVE_CAPTURED);
    return is_tuple(path) && is_tuple(captured) && PyTuple_GET_SIZE(path) >= 2 &&
           (PyTuple_GET_SIZE(captured) ? find_capture(engine, state, path, captured, move)
                                       : find_step(engine, state, path, move)) &&
           *slot(&module->move, wanted, MOVE_CROWNS) == (move->crowns ? Py_True : Py_False);
}

static PyObject *board_after(Module *module, Engine *engine, PyObject *board, PyObject *wanted) {
    const Rules *rules = &engine->rules;
    State uncached, after;
    const State *before = &module->cached.state;
    Move found;
    const Move *move = has_cached_moves(module, engine, board) ? find_cached_move(module, wanted) : NULL;
    DrawCounters counters;
    if (!move) {
        if (!state_of(module, engine, board, &uncached) ||
            !find_move(module, engine, &uncached, wanted, &found))
            return NULL;
        before = &uncached;
        move = &found;
    }
    if (!read_counters(module, rules, board, &counters)) return NULL;
    play(&rules->movement, before, move, &after);
    update_counters(rules, &counters, before, move, &after);
    return next_board(module, engine, board, before, &after, is_reversible(before, move), &counters);
}

static const char *const TERMINATIONS[] = {
    [NO_PIECES] = "no-pieces",
    [BLOCKED] = "blocked",
    [FIRST_KING] = "first-king",
    [GIVEAWAY_NO_PIECES] = "giveaway-no-pieces",
    [GIVEAWAY_BLOCKED] = "giveaway-blocked",
    [ENDGAME_LIMIT] = "endgame-limit",
    [MOVE_LIMIT] = "move-limit",
    [REPETITION] = "repetition",
};

static PyObject *make_outcome(Module *module, Engine *engine, PyObject *board) {
    const Rules *rules = &engine->rules;
    State state, buffer[HISTORY_ON_STACK];
    DrawCounters counters;
    if (!state_of(module, engine, board, &state) || !read_counters(module, rules, board, &counters))
        return NULL;
    /* A position comes again only with the same side to move, and four plies on at the soonest. */
    PyObject *states = *slot(&module->board, board, BOARD_HISTORY);
    Py_ssize_t size = PyTuple_GET_SIZE(states);
    if (!rules->repetition_limit || size / 4 < rules->repetition_limit - 1) size = 0;
    List list = {.items = buffer, .capacity = HISTORY_ON_STACK};
    if (!reserve(&list, (size_t)size / 2, sizeof(State))) return PyErr_NoMemory();
    State *history = list.items;
    bool valid = true;
    for (Py_ssize_t i = size - 4; valid && i >= 0; i -= 2)
        valid = read_state(&rules->movement, PyTuple_GET_ITEM(states, i), &history[list.size++]);
    Outcome outcome = find_outcome(rules, &state, &counters, history, valid ? list.size : 0);
    free_list(&list);
    if (!valid) return NULL;
    if (outcome.termination == ONGOING) Py_RETURN_NONE;
    const char *winner = outcome.winner == engine->white ? "white" : "black";
    return PyObject_CallFunction(module->make_outcome, "sz", TERMINATIONS[outcome.termination],
                                 outcome.winner == NO_WINNER ? NULL : winner);
}

static PyObject *legal_moves(PyObject *self, PyObject *const *args, Py_ssize_t count,
                             PyObject *names) {
    Module *module = PyModule_GetState(self);
    return call_on_board(module, list_moves, module->fallback_legal_moves, args, count, names);
}

static PyObject *outcome(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    Module *module = PyModule_GetState(self);
    return call_on_board(module, make_outcome, module->fallback_outcome, args, count, names);
}

static PyObject *apply(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    Module *module = PyModule_GetState(self);
    Engine *engine = count == 2 && !names ? engine_for_board(module, args[0]) : NULL;
    PyObject *board = engine ? board_after(module, engine, args[0], args[1]) : NULL;
    Py_XDECREF(engine);
    return board ? board : call_fallback(module->fallback_apply, args, count, names);
}

PyMethodDef play_functions[] = {
    {"legal_moves", FAST(legal_moves),
     "legal_moves($module, /, board)\n--\n\nReturn every legal move, sorted by path."},
    {"apply", FAST(apply),
     "apply($module, /, board, move)\n--\n\n"
     "Return the board after a move, given as a Move, as text or as a path of squares."},
    {"outcome", FAST(outcome),
     "outcome($module, /, board)\n--\n\nReturn how the game has ended, or None if it goes on."},
    {0},
};
