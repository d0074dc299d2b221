/* One count in progress, as the counting methods and perft.c see it. */
#ifndef COUNT_H
#define COUNT_H

#include "perft.h"
#include "table.h"

/* Where this is set, some code is built for newer CPUs and chosen at run time. */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define CHOOSES_BY_CPU 1
#define WITH_POPCNT __attribute__((target("popcnt")))
#else
#define CHOOSES_BY_CPU 0
#define WITH_POPCNT
#endif

typedef struct {
    const Movement *movement;
    Table *table;      /* or NULL */
    int vector_depth;  /* subtrees this shallow go to the vector path; 0 for none */
    struct Ply *plies; /* the vector path's buffers, made on first use */
    uint64_t work;
    Interrupted *interrupted;
    void *context;
    Status status;
} Count;

/* A few hundredths of a second: Ctrl-C feels prompt, and the GIL is seldom taken. */
#define WORK_BETWEEN_POLLS (1u << 22)

INLINE void note_work(Count *count, uint64_t work) {
    if ((count->work += work) < WORK_BETWEEN_POLLS || count->status != FINE) return;
    count->work = 0;
    if (count->interrupted(count->context)) count->status = INTERRUPTED;
}

/* The scalar counter, as one file has built it. */
typedef struct {
    bool (*accepts)(const Movement *movement);
    uint64_t (*count)(Count *count, const State *state, int depth);
    int key_words;
} Method;

extern const Method SHORT_8X8, FLYING_10X10, ANY_DIAGONAL, ANY_NARROW, ANY_WIDE;

#define MAX_VECTOR_DEPTH 12
uint64_t count_vector(Count *count, const State *state, int depth);
void release_vector_buffers(Count *count);

#endif
