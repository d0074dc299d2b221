/* Alpha-beta search: the C twin of coach/_search.py, which explains each step. The two visit the
 * same nodes in the same order. It knows nothing of Python, and keeps no state of its own. */
#pragma once

#include "../endgames/prover.h"
#include "evaluation.h"

#define MAX_SEARCH_PLY 128

/* Moves are given as their indices among the legal moves. */
typedef struct {
    uint32_t move;
    bool is_exact; /* whether its score is wanted, even if it is not the best */
    int score;
    uint32_t line_start, line_length; /* of the moves that follow it, in the summary's lines */
} RootMove;

/* A transposition table that one search leaves to the next. The caller frees the entries. */
typedef struct {
    void *entries;
    size_t size;
    uint8_t age;
} Memory;

typedef struct {
    const Rules *rules;
    const Generator *generator;
    const Evaluation *evaluation;
    State state;
    DrawCounters counters;
    uint64_t reversible_plies;
    /* The positions of the game so far that would be a draw if they came again. */
    const State *drawing;
    size_t drawing_count;

    int max_depth; /* 0 to score only the position after each move */
    uint64_t max_nodes, seed;
    int noise;
    Host host; /* if it interrupts, the search ends with the best so far */
    const Indexer *indexer;
    Memory *memory; /* or NULL */
} SearchRequest;

typedef struct {
    int depth;
    uint64_t nodes;
    List lines; /* of uint16_t, for the caller to free */
} SearchSummary;

/* Takes the moves to choose from, each with only `move` and `is_exact`, and puts the best first.
 * That and the exact ones then have their scores and lines. */
Status run_search(const SearchRequest *request, RootMove *roots, size_t root_count, SearchSummary *summary);
