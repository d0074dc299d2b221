/* Picks a counting method, and owns its hash table. */
#define _DEFAULT_SOURCE /* for madvise */
#include "count.h"

#include <stdlib.h>

#if defined(__linux__)
#include <sys/mman.h>
#endif

#define MEGABYTE ((size_t)1 << 20)
#define MOST_BUCKETS ((uint64_t)1 << 32)

/* The vector path needs a wide tree and the table gains most on narrow ones. They meet here. */
#define VECTOR_DEPTH_WITH_TABLE 4

typedef enum { ANY_CPU, POPCNT, AVX2 } Instructions;

typedef struct {
    const char *name;
    const Method *method;
    Instructions needs;
} Path;

/* The first that fits is taken. */
static const Path PATHS[] = {
    {"vector, AVX2", &SHORT_8X8, AVX2},        {"scalar", &SHORT_8X8, POPCNT},
    {"scalar", &FLYING_10X10, POPCNT},         {"scalar, diagonal", &ANY_DIAGONAL, POPCNT},
    {"scalar, any rules", &ANY_NARROW, POPCNT}, {"scalar, any board", &ANY_WIDE, ANY_CPU},
};

struct Counter {
    Movement movement;
    const Path *path;
    void *memory; /* of the table, or NULL */
    Table table;
};

static Instructions instructions_here(bool may_use_vectors) {
#if CHOOSES_BY_CPU
    if (!__builtin_cpu_supports("popcnt")) return ANY_CPU;
    if (may_use_vectors && __builtin_cpu_supports("avx2")) return AVX2;
#endif
    (void)may_use_vectors;
    return POPCNT;
}

static bool make_table(Counter *counter, size_t megabytes) {
    counter->memory = calloc(megabytes + 1, MEGABYTE);
    if (!counter->memory) return false;
    uintptr_t aligned = ((uintptr_t)counter->memory + MEGABYTE - 1) & ~(uintptr_t)(MEGABYTE - 1);
    size_t bucket_size = bucket_words(counter->path->method->key_words) * sizeof(uint64_t);
    uint64_t buckets = (uint64_t)megabytes * MEGABYTE / bucket_size;
    counter->table.words = (uint64_t *)aligned;
    counter->table.buckets = buckets < MOST_BUCKETS ? buckets : MOST_BUCKETS;
#ifdef MADV_HUGEPAGE
    madvise(counter->table.words, megabytes * MEGABYTE, MADV_HUGEPAGE); /* far fewer page faults */
#endif
    return true;
}

Counter *new_counter(const Movement *movement, size_t hash_mb, bool may_use_vectors) {
    Counter *counter = calloc(1, sizeof(Counter));
    if (!counter) return NULL;
    counter->movement = *movement;
    Instructions here = instructions_here(may_use_vectors);
    for (counter->path = PATHS;; counter->path++)
        if (counter->path->needs <= here && counter->path->method->accepts(movement)) break;
    if (!hash_mb || make_table(counter, hash_mb)) return counter;
    free(counter);
    return NULL;
}

void free_counter(Counter *counter) {
    if (counter) free(counter->memory);
    free(counter);
}

const char *code_path(const Counter *counter) { return counter->path->name; }

Status count_leaves(Counter *counter, const State *state, int depth, Interrupted *interrupted,
                    void *context, uint64_t *leaves) {
    Count count = {.movement = &counter->movement,
                   .table = counter->memory ? &counter->table : NULL,
                   .interrupted = interrupted,
                   .context = context};
    if (counter->path->needs == AVX2)
        count.vector_depth = count.table ? VECTOR_DEPTH_WITH_TABLE : MAX_VECTOR_DEPTH;
    *leaves = counter->path->method->count(&count, state, depth);
#if CHOOSES_BY_CPU
    release_vector_buffers(&count);
#endif
    return count.status;
}
