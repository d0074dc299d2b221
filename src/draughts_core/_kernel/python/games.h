/* The part of moves.c that keeps what it has worked out for each Rules object. */
#ifndef GAMES_H
#define GAMES_H

#include "classes.h"

/* All that is kept for one Rules object, inside a capsule. */
typedef struct {
    PyObject *owner;
    Rules rules;
    int man_moves_are_progress, has_endgame_limits;
    long square_at[64];
    PyObject *steps[BOARD_BITS][BOARD_BITS][2]; /* by origin, destination and crowning */
} Game;

/* The latest few, so that mixing rule sets stays cheap. */
#define KEPT_GAMES 8
static struct {
    PyObject *capsule;
    Game *game;
} kept[KEPT_GAMES];
static unsigned next_to_replace;

static void free_game(PyObject *capsule) {
    Game *game = PyCapsule_GetPointer(capsule, NULL);
    for (int from = 0; from < BOARD_BITS; from++)
        for (int to = 0; to < BOARD_BITS; to++)
            for (int crowns = 0; crowns < 2; crowns++) Py_XDECREF(game->steps[from][to][crowns]);
    Py_XDECREF(game->owner);
    free(game);
}

static PyObject *new_game(PyObject *rules) {
    Game *game = calloc(1, sizeof(Game));
    PyObject *capsule = game ? PyCapsule_New(game, NULL, free_game) : PyErr_NoMemory();
    if (!capsule) {
        free(game);
        return NULL;
    }
    game->owner = Py_NewRef(rules);
    PyObject *movement, *description = PyObject_CallOneArg(describe, rules);
    if (description &&
        PyArg_Parse(description, "(Opp)", &movement, &game->man_moves_are_progress,
                    &game->has_endgame_limits) &&
        read_rules(movement, &game->rules)) {
        long square = 0;
        for (Squares set = game->rules.everywhere; set; set &= set - 1)
            game->square_at[index_of(set)] = ++square;
    } else {
        Py_CLEAR(capsule);
    }
    Py_XDECREF(description);
    return capsule;
}

/* Returns a new reference to the capsule that holds the game. */
static PyObject *find_game(PyObject *rules, Game **game) {
    for (int i = 0; i < KEPT_GAMES; i++) {
        if (kept[i].game && kept[i].game->owner == rules) {
            *game = kept[i].game;
            return Py_NewRef(kept[i].capsule);
        }
    }
    PyObject *capsule = new_game(rules);
    if (!capsule) return NULL;
    unsigned place = next_to_replace++ % KEPT_GAMES;
    *game = kept[place].game = PyCapsule_GetPointer(capsule, NULL);
    Py_XSETREF(kept[place].capsule, Py_NewRef(capsule));
    return capsule;
}

#endif
