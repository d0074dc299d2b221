/* One perft count in progress, as the counters and their caller see it. */
#ifndef COUNT_H
#define COUNT_H

#include "../engine/kernel.h"
#include "table.h"

typedef enum { RUNNING, INTERRUPTED, OVERFLOWED, OUT_OF_MEMORY } Status;

typedef struct Count {
    const Rules *rules;
    Table *table;      /* or NULL */
    int vector_depth;  /* subtrees this shallow go to the vector path; 0 for none */
    struct Ply *plies; /* the vector path's buffers, made on first use */
    uint64_t work;
    bool (*interrupted)(struct Count *);
    Status status;
} Count;

/* A few hundredths of a second: Ctrl-C feels prompt, and the GIL is seldom taken. */
#define WORK_BETWEEN_POLLS (1u << 22)

INLINE void note_work(Count *count, uint64_t work) {
    if ((count->work += work) < WORK_BETWEEN_POLLS || count->status != RUNNING) return;
    count->work = 0;
    if (count->interrupted(count)) count->status = INTERRUPTED;
}

/* Counts to a depth of at least 1. The result means nothing unless the status is RUNNING. */
typedef uint64_t CountFunction(Count *count, Position position, int side, int depth);

CountFunction count_any_rules, count_short_8x8, count_flying_10x10, count_vector;
extern const Rules SHORT_8X8, FLYING_10X10;

#define MAX_VECTOR_DEPTH 12
void release_vector_buffers(Count *count);

#endif
