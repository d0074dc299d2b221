/* The length of a classical win under the draw rules: the C twin of endgames/_prover.py, which
 * explains each step. The two visit the same nodes in the same order. It knows nothing of Python. */
#pragma once

#include "index.h"

#define NEVER 0xffff /* the plies of a win that cannot be forced */
#define UNDECIDED (-1)

typedef enum { NOT_IN_TABLES = -1, TABLES_FAILED = -2 } TableMiss;

/* What a search needs from its caller. */
typedef struct {
    void *context;
    /* Is called now and then. STATUS_OK goes on, and INTERRUPTED ends the search. */
    Status (*poll)(void *context, uint64_t nodes);
    int (*table_value)(void *context, const int *counts, uint64_t index); /* or a TableMiss */
    /* TableSet in endgames/_files.py explains these. With no tables there are 0 pieces. */
    int table_pieces, has_instant_draws;
    const uint8_t *longest_after_capture;
} Host;

/* Begin with the first group of fields, and zeros in the rest. */
typedef struct {
    const Rules *rules;
    const Generator *generator;
    const Indexer *indexer;
    Host host;
    size_t max_entries;
    uint64_t max_work;

    uint64_t work, expansions;
    bool has_stopped, is_late;
    Status status;
    struct Occurrence *history; /* a hash table */
    size_t history_size;
    int history_floor;
    struct ProofEntry *table;
    size_t table_size, entries;
    List routes, children, assumptions, links, recheck;
    uint32_t checked; /* the assumptions that have had their first check */
} Prover;

/* Takes the positions that have occurred, the present one last. */
Status set_history(Prover *prover, const State *states, size_t count);

typedef enum { NO_HISTORY, AFTER_HISTORY, LAST_OF_HISTORY } Origin;

/* Returns the plies of a win, NEVER, or any number over `within` if it takes longer. The game must
 * go on, and `value` is that of the tables. After UNDECIDED, see `status`. */
int prove(Prover *prover, const State *state, const DrawCounters *counters, Origin origin, int value, int within);
void free_prover(Prover *prover);
