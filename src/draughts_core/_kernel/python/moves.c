/* legal_moves and apply, which fill the slots of the same Board and Move classes that Python uses.
 *
 * Only a sound call takes the fast path. Anything else, an illegal move included, is handed to
 * the Python function, so both back ends raise the same errors.
 */
#include "module.h"

#include "classes.h"
#include "games.h"

#define KEEP_ROUTES 1
#include "../engine/generator.h"

#define MOVES_ON_STACK 128
#define SHORT_LIST 32

/* A board, opened. It holds the capsule, since any allocation may run code that evicts it. */
typedef struct {
    PyObject *capsule;
    Game *game;
    Position position;
    int side;
    Moves moves;
    Move room[MOVES_ON_STACK];
} Turn;

static void close_turn(Turn *turn) {
    release(&turn->moves);
    Py_DECREF(turn->capsule);
}

/* Generates a board's moves. If it cannot, an exception may or may not be set. */
static bool open_turn(PyObject *board, Turn *turn) {
    if (Py_TYPE(board) != board_class.type) return false;
    PyObject *rules = *slot(&board_class, board, BOARD_RULES);
    if (!rules || !(turn->capsule = find_game(rules, &turn->game))) return false;
    turn->moves = (Moves){&turn->game->rules, turn->room, 0, MOVES_ON_STACK, false, false};
    PyObject *state = *slot(&board_class, board, BOARD_STATE);
    if (read_state(&turn->game->rules, state, &turn->position, &turn->side)) {
        add_legal_moves(&turn->moves, turn->position, turn->side);
        if (!turn->moves.out_of_memory) return true;
        PyErr_NoMemory();
    }
    close_turn(turn);
    return false;
}

static bool moves_a_king(const Turn *turn, const Move *move) {
    return turn->position.kings >> move->route.path[0] & 1;
}

static bool crowns(const Turn *turn, const Move *move) {
    int destination = move->route.path[path_length(&move->route) - 1];
    return !moves_a_king(turn, move) && (move->after.kings >> destination & 1);
}

/* What a move does: all that is needed to make the next board. */
typedef struct {
    Position was, now;
    int side;
    bool reversible, progress, timed;
} Effect;

static Effect effect_of(const Turn *turn, const Move *move) {
    const Game *game = turn->game;
    Position now = move->after;
    bool captures = move->route.victim_count > 0;
    bool reversible = !captures && moves_a_king(turn, move);
    bool progress = game->man_moves_are_progress ? !reversible : captures || crowns(turn, move);
    bool timed = game->has_endgame_limits && (now.own & now.kings) && (now.enemy & now.kings);
    return (Effect){turn->position, now, turn->side, reversible, progress, timed};
}

/* The latest list of moves. apply() mostly follows legal_moves(), and then need not generate. */
static struct {
    PyObject *rules, *state, *moves;
    Py_ssize_t next;
    Effect effects[SHORT_LIST];
} latest;

static PyObject *square_tuple(const Game *game, const uint8_t *indices, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *square = PyLong_FromLong(game->square_at[indices[i]]);
        if (square)
            PyTuple_SET_ITEM(tuple, i, square);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *move_object(const Turn *turn, const Move *move) {
    Game *game = turn->game;
    const Route *route = &move->route;
    bool crowning = crowns(turn, move);
    PyObject **step = &game->steps[route->path[0]][route->path[1]][crowning];
    if (!route->victim_count && *step) return Py_NewRef(*step);
    PyObject *parts[MOVE_SLOTS] = {square_tuple(game, route->path, path_length(route)),
                                   square_tuple(game, route->victims, route->victim_count),
                                   PyBool_FromLong(crowning), Py_NewRef(game->owner)};
    PyObject *object = instance_of(&move_class, parts, MOVE_SLOTS);
    if (object && !route->victim_count && !*step) *step = Py_NewRef(object);
    return object;
}

static int by_path(const void *one, const void *other) {
    return compare_routes(&((const Move *)one)->route, &((const Move *)other)->route);
}

/* Lists in `order` where the moves stand when sorted by path, or sorts a long list itself. */
static void sort_moves(Moves *moves, uint8_t order[SHORT_LIST]) {
    if (moves->size > SHORT_LIST) {
        qsort(moves->items, moves->size, sizeof(Move), by_path);
        return;
    }
    /* A move's place is the number of moves before it, which takes no branch to count. */
    int starts[SHORT_LIST];
    for (size_t i = 0; i < moves->size; i++)
        starts[i] = moves->items[i].route.path[0] << 8 | moves->items[i].route.path[1];
    for (size_t i = 0; i < moves->size; i++) {
        int place = 0, alike = 0;
        for (size_t j = 0; j < moves->size; j++) {
            place += starts[j] < starts[i];
            alike += starts[j] == starts[i];
        }
        for (size_t j = 0; alike > 1 && j < moves->size; j++) {
            int later = starts[j] == starts[i] ? by_path(&moves->items[i], &moves->items[j]) : -1;
            place += later > 0 || (later == 0 && j < i);
        }
        order[place] = (uint8_t)i;
    }
}

static void remember_moves(const Turn *turn, const uint8_t *order, PyObject *state,
                           PyObject *moves) {
    PyObject *old[] = {latest.rules, latest.state, latest.moves};
    latest.rules = Py_NewRef(turn->game->owner);
    latest.state = Py_NewRef(state);
    latest.moves = Py_NewRef(moves);
    latest.next = 0;
    for (size_t i = 0; i < turn->moves.size; i++)
        latest.effects[i] = effect_of(turn, &turn->moves.items[order[i]]);
    for (int i = 0; i < 3; i++) Py_XDECREF(old[i]); /* last, since this may run any code */
}

static bool recall_move(PyObject *board, PyObject *move, Effect *effect) {
    if (!latest.moves || Py_TYPE(board) != board_class.type ||
        *slot(&board_class, board, BOARD_STATE) != latest.state ||
        *slot(&board_class, board, BOARD_RULES) != latest.rules)
        return false;
    /* Searches take the moves in order, so look first after the one that was found last. */
    Py_ssize_t size = PyTuple_GET_SIZE(latest.moves);
    for (Py_ssize_t tries = 0; tries < size; tries++) {
        Py_ssize_t i = latest.next < size ? latest.next : 0;
        latest.next = i + 1;
        if (PyTuple_GET_ITEM(latest.moves, i) != move) continue;
        *effect = latest.effects[i];
        return true;
    }
    return false;
}

static PyObject *hand_over(PyObject *function, PyObject *const *args, Py_ssize_t count,
                           PyObject *keywords) {
    if (PyErr_Occurred()) return NULL;
    if (!function) return PyErr_Format(PyExc_RuntimeError, "bind() has not been called");
    return PyObject_Vectorcall(function, args, (size_t)count, keywords);
}

static PyObject *legal_moves(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                             PyObject *keywords) {
    Turn turn;
    if (count != 1 || keywords || !open_turn(args[0], &turn))
        return hand_over(python_legal_moves, args, count, keywords);
    uint8_t order[SHORT_LIST];
    sort_moves(&turn.moves, order);
    bool is_short = turn.moves.size <= SHORT_LIST;
    PyObject *state = Py_NewRef(*slot(&board_class, args[0], BOARD_STATE));
    PyObject *tuple = PyTuple_New((Py_ssize_t)turn.moves.size);
    for (size_t i = 0; tuple && i < turn.moves.size; i++) {
        PyObject *move = move_object(&turn, &turn.moves.items[is_short ? order[i] : i]);
        if (move)
            PyTuple_SET_ITEM(tuple, (Py_ssize_t)i, move);
        else
            Py_CLEAR(tuple);
    }
    if (tuple && is_short) remember_moves(&turn, order, state, tuple);
    Py_DECREF(state);
    close_turn(&turn);
    return tuple;
}

static bool same_squares(const Game *game, PyObject *tuple, const uint8_t *indices, int count) {
    if (!tuple || !PyTuple_CheckExact(tuple) || PyTuple_GET_SIZE(tuple) != count) return false;
    for (int i = 0, overflow; i < count; i++) {
        PyObject *square = PyTuple_GET_ITEM(tuple, i);
        if (!PyLong_CheckExact(square) ||
            PyLong_AsLongAndOverflow(square, &overflow) != game->square_at[indices[i]])
            return false;
    }
    return true;
}

static bool find_move(PyObject *board, PyObject *wanted, Effect *effect) {
    Turn turn;
    if (Py_TYPE(wanted) != move_class.type || !open_turn(board, &turn)) return false;
    PyObject *path = *slot(&move_class, wanted, MOVE_PATH);
    PyObject *captured = *slot(&move_class, wanted, MOVE_CAPTURED);
    PyObject *crowning = *slot(&move_class, wanted, MOVE_CROWNS);
    bool found = false;
    for (size_t i = 0; !found && i < turn.moves.size; i++) {
        const Move *move = &turn.moves.items[i];
        found = same_squares(turn.game, path, move->route.path, path_length(&move->route)) &&
                same_squares(turn.game, captured, move->route.victims, move->route.victim_count) &&
                crowning == (crowns(&turn, move) ? Py_True : Py_False);
        if (found) *effect = effect_of(&turn, move);
    }
    close_turn(&turn);
    return found;
}

/* Reuses the ints of the state before, where a set has not changed. */
static PyObject *state_after(const Effect *effect, PyObject *before) {
    Position was = effect->was, now = effect->now;
    PyObject *state = PyTuple_New(4);
    if (!state) return NULL;
    PyObject *parts[4] = {now.own == was.enemy ? Py_NewRef(PyTuple_GET_ITEM(before, 1))
                                               : PyLong_FromUnsignedLongLong(now.own),
                          PyLong_FromUnsignedLongLong(now.enemy),
                          now.kings == was.kings ? Py_NewRef(PyTuple_GET_ITEM(before, 2))
                                                 : PyLong_FromUnsignedLongLong(now.kings),
                          Py_NewRef(small_ints[!effect->side])};
    for (int i = 0; i < 4; i++) PyTuple_SET_ITEM(state, i, parts[i]);
    PyObject_GC_UnTrack(state); /* ints make no cycles */
    if (!parts[0] || !parts[1] || !parts[2] || !parts[3]) Py_CLEAR(state);
    return state;
}

static PyObject *appended(PyObject *tuple, PyObject *item) {
    Py_ssize_t size = PyTuple_GET_SIZE(tuple);
    PyObject *longer = PyTuple_New(size + 1);
    for (Py_ssize_t i = 0; longer && i <= size; i++)
        PyTuple_SET_ITEM(longer, i, Py_NewRef(i < size ? PyTuple_GET_ITEM(tuple, i) : item));
    return longer;
}

/* Returns NULL with no exception set if the board's past is not as it should be. */
static PyObject *board_after(const Effect *effect, PyObject *board) {
    PyObject *before = *slot(&board_class, board, BOARD_STATE);
    PyObject *history = *slot(&board_class, board, BOARD_HISTORY);
    PyObject *quiet = *slot(&board_class, board, BOARD_QUIET_PLIES);
    if (!history || !PyTuple_CheckExact(history) || !quiet || !PyLong_CheckExact(quiet))
        return NULL;
    int overflow;
    long long quiet_plies = effect->progress ? 0 : PyLong_AsLongLongAndOverflow(quiet, &overflow);
    if (quiet_plies < 0 || quiet_plies == LLONG_MAX) return NULL;

    PyObject *rules = Py_NewRef(*slot(&board_class, board, BOARD_RULES));
    PyObject *state = state_after(effect, before);
    PyObject *parts[BOARD_SLOTS] = {
        rules, state, effect->reversible ? appended(history, before) : Py_NewRef(no_items),
        effect->progress ? Py_NewRef(small_ints[0]) : PyLong_FromLongLong(quiet_plies + 1), NULL};
    if (state && parts[BOARD_HISTORY] && parts[BOARD_QUIET_PLIES])
        parts[BOARD_CLOCKS] = effect->timed
                                  ? PyObject_CallFunctionObjArgs(clocks_after, board, state, NULL)
                                  : Py_NewRef(no_items);
    return instance_of(&board_class, parts, BOARD_SLOTS);
}

static PyObject *apply(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                       PyObject *keywords) {
    Effect effect;
    bool legal = count == 2 && !keywords &&
                 (recall_move(args[0], args[1], &effect) || find_move(args[0], args[1], &effect));
    PyObject *board = legal ? board_after(&effect, args[0]) : NULL;
    return board ? board : hand_over(python_apply, args, count, keywords);
}

#define FAST(function) (PyCFunction)(void (*)(void))function, METH_FASTCALL | METH_KEYWORDS

PyMethodDef move_functions[] = {
    {"legal_moves", FAST(legal_moves),
     "legal_moves($module, /, board)\n--\n\nReturn every legal move, sorted by path."},
    {"apply", FAST(apply),
     "apply($module, /, board, move)\n--\n\n"
     "Return the board after a move, given as a Move or as text. The move is always checked."},
    {"bind", bind, METH_VARARGS, "Introduce the Python classes and functions."},
    {0},
};
