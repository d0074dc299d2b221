/* legal_moves, apply and outcome. A call that is not valid goes to the Python fallback. */
#include "convert.h"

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

static PyObject *make_legal_moves(Module *module, Engine *engine, PyObject *board) {
    State state;
    if (has_cached_moves(module, engine, board)) return Py_NewRef(module->cached_moves);
    if (!state_of(module, engine, board, &state)) return NULL;
    PyObject *state_tuple = Py_NewRef(state_slot(module, board));
    ROUTES_ON_STACK(list);
    engine->generator->generate(&engine->rules.movement, &state, &list);
    const Route *routes = list.items;
    PyObject *moves =
        list.status ? raise_status(module, list.status) : PyTuple_New((Py_ssize_t)list.size);
    for (size_t i = 0; moves && i < list.size; i++)
        set_item(&moves, (Py_ssize_t)i, move_object(module, engine, &routes[i]));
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
        found = route_matches(engine, route, path, captured);
        if (found) *move = route->move;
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

static bool find_text(const Engine *engine, const State *state, PyObject *text, Move *move) {
    uint8_t packed[1 + MAX_MOVE_SQUARES];
    return PyUnicode_IS_ASCII(text) &&
           scan_one_move(PyUnicode_DATA(text), (size_t)PyUnicode_GET_LENGTH(text), packed) &&
           find_packed_move(&engine->rules.movement, engine->generator, &engine->squares, state, packed, move);
}

/* `wanted` is a Move, its text, or a whole path. */
static bool find_move(Module *module, const Engine *engine, const State *state, PyObject *wanted,
                      Move *move) {
    if (PyUnicode_CheckExact(wanted)) return find_text(engine, state, wanted, move);
    if (is_tuple(wanted) || (HAS_GIL && PyList_CheckExact(wanted)))
        return Py_SIZE(wanted) >= 2 && (find_step(engine, state, wanted, move) ||
                                        find_capture(engine, state, wanted, NULL, move));
    if (Py_TYPE(wanted) != module->move.type) return false;
    PyObject *path = *slot(&module->move, wanted, MOVE_PATH);
    PyObject *captured = *slot(&module->move, wanted, MOVE_CAPTURED);
    if (!is_tuple(path) || !is_tuple(captured) || PyTuple_GET_SIZE(path) < 2) return false;
    bool found = PyTuple_GET_SIZE(captured) ? find_capture(engine, state, path, captured, move)
                                            : find_step(engine, state, path, move);
    return found && *slot(&module->move, wanted, MOVE_CROWNS) == (move->crowns ? Py_True : Py_False);
}

/* Takes a new reference, which is NULL after an error. */
INLINE bool set_new(PyObject **place, PyObject *value) {
    Py_XSETREF(*place, value);
    return value;
}

INLINE bool set_shared(PyObject **place, PyObject *value) {
    return *place == value || set_new(place, Py_NewRef(value));
}

/* Most boards are soon dropped. Refilling one that only the module holds, as zip() does with its
 * tuples, costs less than freeing it and making another. Its slots may be empty. */
INLINE PyObject *recycled_board(Module *module, PyObject *parent) {
    if (!HAS_GIL) return new_instance(&module->board, NULL, 0);
    for (int i = 0; i < 2; i++) {
        PyObject *spare = module->spares[i];
        if (spare && Py_REFCNT(spare) == 1 && Py_TYPE(spare) == module->board.type)
            return Py_NewRef(spare);
    }
    PyObject *board = new_instance(&module->board, NULL, 0);
    int not_the_parent = module->spares[0] == parent ? 1 : 0;
    set_new(&module->spares[not_the_parent], Py_XNewRef(board));
    return board;
}

/* The same for a board's state. From Python 3.14 on a tuple caches its hash, and cannot be refilled. */
INLINE PyObject **recycled_state(PyObject **place) {
    if (PY_VERSION_HEX >= 0x030e0000 || !is_tuple(*place) || Py_REFCNT(*place) != 1 ||
        PyTuple_GET_SIZE(*place) != STATE_ITEMS) {
        if (!set_new(place, PyTuple_New(STATE_ITEMS))) return NULL;
        PyObject_GC_UnTrack(*place); /* ints make no cycles */
    }
    return ((PyTupleObject *)*place)->ob_item;
}

static PyObject *appended(PyObject *tuple, PyObject *item) {
    Py_ssize_t size = PyTuple_GET_SIZE(tuple);
    PyObject *longer = PyTuple_New(size + 1);
    for (Py_ssize_t i = 0; longer && i <= size; i++)
        PyTuple_SET_ITEM(longer, i, Py_NewRef(i < size ? PyTuple_GET_ITEM(tuple, i) : item));
    return longer;
}

/* Sets `place` to `fresh`, which is evaluated only if `shared` will not do. */
#define SHARE_OR_SET(place, is_shared, shared, fresh) \
    ((is_shared) ? set_shared(place, shared) : set_new(place, fresh))

/* The parent's ints are shared where a set has not changed. */
INLINE PyObject *next_board(Module *module, Engine *engine, PyObject *parent, const State *before,
                            const State *after, bool reversible, const DrawCounters *counters) {
    const SlotLayout *layout = &module->board;
    /* First, as `before` may be the module's cached state, which any allocation can change. */
    bool same_own = after->own == before->enemy, same_kings = after->kings == before->kings;
    bool no_runs = !(after->runs.steps[0] | after->runs.steps[1]);
    PyObject *old = state_slot(module, parent), *board = recycled_board(module, parent);
    PyObject **state = board ? recycled_state(slot(layout, board, BOARD_STATE)) : NULL;
    bool filled =
        state &&
        SHARE_OR_SET(&state[OWN], same_own, PyTuple_GET_ITEM(old, ENEMY), bitboard_object(after->own)) &&
        set_new(&state[ENEMY], bitboard_object(after->enemy)) &&
        SHARE_OR_SET(&state[KINGS], same_kings, PyTuple_GET_ITEM(old, KINGS), bitboard_object(after->kings)) &&
        set_shared(&state[SIDE], module->sides[after->side]) &&
        SHARE_OR_SET(&state[RUNS], no_runs, module->empty_tuple, runs_object(after)) &&
        set_shared(slot(layout, board, BOARD_RULES), engine->owner) &&
        SHARE_OR_SET(slot(layout, board, BOARD_HISTORY), !reversible, module->empty_tuple,
                     appended(*slot(layout, parent, BOARD_HISTORY), old)) &&
        SHARE_OR_SET(slot(layout, board, BOARD_QUIET_PLIES), !counters->quiet_plies, module->sides[0],
                     PyLong_FromUnsignedLongLong(counters->quiet_plies)) &&
        SHARE_OR_SET(slot(layout, board, BOARD_CLOCKS), !has_clocks(&engine->rules, counters),
                     module->empty_tuple, clocks_object(&engine->rules, counters));
    if (!filled) Py_CLEAR(board);
    return board;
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
    Outcome outcome = find_outcome(rules, engine->generator, &state, &counters, history, valid ? list.size : 0);
    free_list(&list);
    if (!valid) return NULL;
    if (outcome.termination == ONGOING) Py_RETURN_NONE;
    const char *winner = outcome.winner == engine->white ? "white" : "black";
    return PyObject_CallFunction(module->make_outcome, "sz", TERMINATIONS[outcome.termination],
                                 outcome.winner == NO_WINNER ? NULL : winner);
}

BOARD_FUNCTION(legal_moves)
BOARD_FUNCTION(outcome)

static PyObject *apply(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    Module *module = PyModule_GetState(self);
    Engine *engine = count == 2 && !names ? engine_for_board(module, args[0]) : NULL;
    PyObject *board = engine ? board_after(module, engine, args[0], args[1]) : NULL;
    Py_XDECREF(engine);
    return board ? board : call_fallback(module->fallback_apply, args, count, names);
}

static bool has_twin(const Engine *engine, const State *state, const Move *move) {
    ROUTES_ON_STACK(list);
    engine->generator->generate(&engine->rules.movement, state, &list);
    int same_ends = 0;
    for (const Route *route = list.items; route < (const Route *)list.items + list.size; route++)
        same_ends += route->move.origin == move->origin && route->move.destination == move->destination;
    free_list(&list);
    return same_ends != 1;
}

/* The twin of write_move, for a move that has been found legal. */
static PyObject *move_text(const Engine *engine, const State *state, PyObject *path, const Move *move, char sign) {
    Py_ssize_t last = PyTuple_GET_SIZE(path) - 1;
    bool is_whole = last == 1 || has_twin(engine, state, move);
    char text[(MAX_VICTIMS + 1) * (MAX_SQUARE_NAME + 1)];
    size_t size = 0;
    for (Py_ssize_t i = 0; i <= last; i += is_whole ? 1 : last) {
        PyObject *name = PyTuple_GET_ITEM(engine->names, PyLong_AsSsize_t(PyTuple_GET_ITEM(path, i)) - 1);
        if (i) text[size++] = move->captured ? sign : '-';
        for (const char *letter = PyBytes_AS_STRING(name); *letter;) text[size++] = *letter++ & 0x7f;
    }
    PyObject *result = PyUnicode_New((Py_ssize_t)size, 0x7f);
    if (result) memcpy(PyUnicode_DATA(result), text, size);
    return result;
}

/* Fills `texts`, and returns the last board. No board is made on the way. */
static PyObject *spell_each(Module *module, Engine *engine, PyObject *board, PyObject *moves, PyObject *texts,
                            char sign) {
    const Rules *rules = &engine->rules;
    State state, after;
    DrawCounters counters;
    if (!state_of(module, engine, board, &state) || !read_counters(module, rules, board, &counters)) return NULL;
    PyObject *history = PySequence_List(*slot(&module->board, board, BOARD_HISTORY));
    for (Py_ssize_t i = 0; history && i < PyTuple_GET_SIZE(moves); i++, state = after) {
        PyObject *given = PyTuple_GET_ITEM(moves, i), *text = NULL, *earlier = NULL;
        Move move;
        if (Py_TYPE(given) == module->move.type && find_move(module, engine, &state, given, &move))
            text = move_text(engine, &state, *slot(&module->move, given, MOVE_PATH), &move, sign);
        PyTuple_SET_ITEM(texts, i, text);
        bool is_noted = text && (is_reversible(&state, &move)
                                     ? (earlier = state_object(module, &state)) && !PyList_Append(history, earlier)
                                     : !PyList_GET_SIZE(history) || !PyList_SetSlice(history, 0, PY_SSIZE_T_MAX, NULL));
        Py_XDECREF(earlier);
        if (!is_noted) {
            Py_DECREF(history);
            return NULL;
        }
        play(&rules->movement, &state, &move, &after);
        update_counters(rules, &counters, &state, &move, &after);
    }
    if (!history) return NULL;
    Py_SETREF(history, PyList_AsTuple(history));
    return board_object(module, engine, state_object(module, &state), history, &counters);
}

static PyObject *spell_moves(PyObject *self, PyObject *args) {
    Module *module = PyModule_GetState(self);
    PyObject *board, *moves;
    int sign;
    if (!PyArg_ParseTuple(args, "OO!C", &board, &PyTuple_Type, &moves, &sign)) return NULL;
    Engine *engine = sign < 0x80 ? engine_for_board(module, board) : NULL;
    PyObject *texts = engine ? PyTuple_New(PyTuple_GET_SIZE(moves)) : NULL;
    PyObject *result = TUPLE(texts, texts ? spell_each(module, engine, board, moves, texts, (char)sign) : NULL);
    Py_XDECREF(engine);
    return result || PyErr_Occurred() ? result : Py_NewRef(Py_None);
}

PyMethodDef play_functions[] = {
    {"spell_moves", spell_moves, METH_VARARGS, "Return some moves as PDN spells them, and the last board; or None."},
    {"legal_moves", FAST(legal_moves),
     "legal_moves($module, /, board)\n--\n\nReturn every legal move, sorted by path."},
    {"apply", FAST(apply),
     "apply($module, /, board, move)\n--\n\n"
     "Return the board after a move, given as a Move, as text or as a path of squares."},
    {"outcome", FAST(outcome),
     "outcome($module, /, board)\n--\n\nReturn how the game has ended, or None if it goes on."},
    {0},
};
