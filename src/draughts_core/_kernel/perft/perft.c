/* Picks a counting method, and owns its hash table. */
#define _DEFAULT_SOURCE /* for madvise */
#include "count.h"

#include <stdlib.h>

#if defined(__linux__)
#include <sys/mman.h>
#endif

#define MEGABYTE ((size_t)1 << 20)
#define MAX_BUCKETS ((uint64_t)1 << 32)

typedef struct {
    const char *name;
    const Method *method;
    InstructionSet needs;
} CodePath;

#define EACH_KIND(X, tier) \
    X(tier##_ENGLISH) X(tier##_8X8) X(tier##_INTERNATIONAL) X(tier##_10_WIDE) X(tier##_FRISIAN)
#define DECLARED(method) extern const Method method;
EACH_KIND(DECLARED, VECTOR_512) EACH_KIND(DECLARED, VECTOR_256) EACH_KIND(DECLARED, SCALAR)
DECLARED(ANY_NARROW) DECLARED(ANY_WIDE)

#define IN_WIDE_VECTORS(method) {"vector, AVX-512", &method, WIDE_VECTORS},
#define IN_VECTORS(method) {ON_ARM ? "vector, NEON" : "vector, AVX2", &method, VECTORS},
#define IN_SCALARS(method) {"scalar", &method, SCALAR},

/* The first that this CPU can run, and that accepts the rules, is taken. */
static const CodePath PATHS[] = {
    EACH_KIND(IN_WIDE_VECTORS, VECTOR_512) EACH_KIND(IN_VECTORS, VECTOR_256)
    EACH_KIND(IN_SCALARS, SCALAR)
    {"scalar, any rules", &ANY_NARROW, SCALAR},
    {"scalar, any board", &ANY_WIDE, ANY_CPU},
};

struct Counter {
    Movement movement;
    const CodePath *path;
    void *memory; /* of the table, or NULL */
    Table table;
};

static bool make_table(Counter *counter, size_t megabytes) {
    counter->memory = calloc(megabytes + 1, MEGABYTE);
    if (!counter->memory) return false;
    uintptr_t aligned = ((uintptr_t)counter->memory + MEGABYTE - 1) & ~(uintptr_t)(MEGABYTE - 1);
    size_t bucket_size = bucket_words(counter->path->method->key_words) * sizeof(uint64_t);
    uint64_t buckets = (uint64_t)megabytes * MEGABYTE / bucket_size;
    counter->table.words = (uint64_t *)aligned;
    counter->table.buckets = buckets < MAX_BUCKETS ? buckets : MAX_BUCKETS;
#ifdef MADV_HUGEPAGE
    madvise(counter->table.words, megabytes * MEGABYTE, MADV_HUGEPAGE); /* far fewer page faults */
#endif
    return true;
}

Counter *new_counter(const Movement *movement, size_t hash_mb, InstructionSet limit) {
    Counter *counter = calloc(1, sizeof(Counter));
    if (!counter) return NULL;
    counter->movement = *movement;
    InstructionSet available = detect_instruction_set() < limit ? detect_instruction_set() : limit;
    counter->path = PATHS;
    while (counter->path->needs > available || !counter->path->method->accepts(movement)) counter->path++;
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
    PerftRun count = {.movement = &counter->movement,
                      .table = counter->memory ? &counter->table : NULL,
                      .interrupted = interrupted,
                      .context = context};
    *leaves = counter->path->method->count(&count, state, depth);
    return count.status;
}
