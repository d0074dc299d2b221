/* What the bindings share. They are the only C that touches Python objects. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "../endgames/index.h"
#include "../pdn/pdn.h"

/* Without a GIL, no list of moves and no board is kept for the next call, and what else is shared
 * is touched under a lock. With one, these locks compile to nothing. */
#ifdef Py_GIL_DISABLED
#define HAS_GIL 0
#define LOCKED(object, ...) \
    do { Py_BEGIN_CRITICAL_SECTION(object); __VA_ARGS__; Py_END_CRITICAL_SECTION(); } while (0)
#else
#define HAS_GIL 1
#define LOCKED(object, ...) do { __VA_ARGS__; } while (0)
#endif

/* The kernel fills the slots of the same classes that Python uses. */
enum { BOARD_RULES, BOARD_STATE, BOARD_HISTORY, BOARD_QUIET_PLIES, BOARD_CLOCKS, BOARD_SLOTS };
enum { MOVE_PATH, MOVE_CAPTURED, MOVE_CROWNS, MOVE_RULES, MOVE_SLOTS };
enum { POSITION_STATE, POSITION_RULES, POSITION_SLOTS };
enum { PIECE_COLOR, PIECE_KING, PIECE_SLOTS };
/* The items of a state tuple. */
enum { OWN, ENEMY, KINGS, SIDE, RUNS, STATE_ITEMS };

typedef struct {
    PyTypeObject *type;
    Py_ssize_t offsets[BOARD_SLOTS];
} SlotLayout;

#define MOVE_CACHE_SIZE 2048
#define MAX_SQUARE_NAME 3

typedef struct {
    uint32_t key;
    PyObject *move;
} CachedMove;

/* One rule set, with the Python objects that its answers are made of. */
typedef struct {
    PyObject_HEAD
    Rules rules;
    const Generator *generator;
    PyObject *owner;  /* the Rules object */
    PyObject *names;  /* of the squares, as bytes, from square 1 on */
    PyObject *pieces; /* the man and the king of side 0, and those of side 1 */
    int white;        /* White's side */
    uint64_t key;     /* what the keys of positions start from */
    Numbering numbering;
    Indexer indexer;
    SquareCodes squares;
    CachedMove move_cache[MOVE_CACHE_SIZE]; /* steps and single jumps are made once and reused */
} Engine;

/* Everything that this copy of the module holds. */
typedef struct {
    union {
        PyObject *references[27];
        struct {
            PyObject *engine_type, *encoding_type;
            /* What bind() was given, in its order. */
            PyObject *board_type, *move_type, *position_type, *piece_type;
            PyObject *engine_for, *make_outcome, *too_many_routes, *default_rules;
            /* These take every call that is not valid, so both back ends raise alike. */
            PyObject *fallback_legal_moves, *fallback_apply, *fallback_outcome, *fallback_fen;
            PyObject *fallback_pieces, *fallback_bitboards, *fallback_key, *fallback_flipped, *fallback_from_fen;
            PyObject *empty_tuple, *sides[2];
            Engine *engine;        /* the one last used */
            PyObject *spares[2];   /* boards to fill again once nobody else holds them */
            /* apply() mostly follows legal_moves(), and then need not check the move. */
            PyObject *cached_state, *cached_moves;
        };
    };
    SlotLayout board, move, position, piece;
    struct {
        State state;
        Move moves[STACK_ROUTES];
        Py_ssize_t next;
    } cached;
} Module;

static inline PyObject **slot(const SlotLayout *layout, PyObject *object, int which) {
    return (PyObject **)((char *)object + layout->offsets[which]);
}

/* Makes an instance from new references, any of which may be NULL after an error. The collector
 * is not told of it. */
static inline PyObject *new_instance(const SlotLayout *layout, PyObject **parts, int count) {
    bool complete = true;
    for (int i = 0; i < count; i++) complete = complete && parts[i];
    PyObject *object = complete ? PyObject_GC_New(PyObject, layout->type) : NULL;
    if (object) memset(object + 1, 0, (size_t)layout->type->tp_basicsize - sizeof(PyObject));
    for (int i = 0; i < count; i++) {
        if (object)
            *slot(layout, object, i) = parts[i];
        else
            Py_XDECREF(parts[i]);
    }
    return object;
}

Engine *switch_engine(Module *module, PyObject *rules);

/* These return a new reference to an engine, as any allocation may run code that replaces it.
 * If there is none, an exception may or may not be set. */
static inline Engine *engine_for_rules(Module *module, PyObject *rules) {
    Engine *engine = NULL;
    LOCKED(module->engine_type,
           if (module->engine && module->engine->owner == rules) engine = (Engine *)Py_NewRef(module->engine));
    return engine ? engine : switch_engine(module, rules);
}

static inline Engine *engine_for_board(Module *module, PyObject *board) {
    if (Py_TYPE(board) != module->board.type) return NULL;
    return engine_for_rules(module, *slot(&module->board, board, BOARD_RULES));
}

/* The last step of a tp_dealloc. */
static inline void free_instance(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    type->tp_free(self);
    Py_DECREF(type);
}

/* Calls a Python function, unless there is an exception already. */
PyObject *call_fallback(PyObject *function, PyObject *const *args, Py_ssize_t count, PyObject *names);
/* Raises the error for a status that is not STATUS_OK. */
PyObject *raise_status(Module *module, Status status);

/* Defines the function `name` of one board. Where make_<name> returns NULL with no exception, or the
 * arguments are anything but one board, the call goes to the fallback. */
#define BOARD_FUNCTION(name) \
    static PyObject *name(PyObject *self, PyObject *const *args, Py_ssize_t count, PyObject *names) { \
        Module *module = PyModule_GetState(self); \
        Engine *engine = count == 1 && !names ? engine_for_board(module, args[0]) : NULL; \
        PyObject *result = engine ? make_##name(module, engine, args[0]) : NULL; \
        Py_XDECREF(engine); \
        return result ? result : call_fallback(module->fallback_##name, args, count, names); \
    }

#define POSITIONAL(function) (PyCFunction)(void (*)(void))function, METH_FASTCALL
#define FAST(function) (PyCFunction)(void (*)(void))function, METH_FASTCALL | METH_KEYWORDS

/* The same hash as Position.__hash__ gives, without a call into Python. */
#define POSITION_STATE_OFFSET (sizeof(PyObject) + sizeof(PyObject *))
Py_hash_t hash_position(PyObject *position);

extern PyMethodDef play_functions[], board_functions[], pdn_functions[];
extern PyType_Spec engine_spec, counter_spec, encoding_spec, games_spec, solver_spec, prover_spec, searcher_spec;
