/* Picks a counting method, and owns its hash table. */
#define _DEFAULT_SOURCE /* for madvise */
#include "../engine/numbers.h"
#include "count.h"

#include <stdlib.h>

#if defined(__linux__)
#include <sys/mman.h>
#endif

#define MEGABYTE ((size_t)1 << 20)
#define MAX_BUCKETS ((uint64_t)1 << 32)

extern const Method english_method, small_method, international_method, diagonal_method, frisian_method,
    orthogonal_method, large_method, any_method;

/* The first that accepts the rules is taken. All but the last need POPCNT, and have vector counters. */
static const Method *const METHODS[] = {
    &english_method, &small_method, &international_method, &diagonal_method, &frisian_method, &orthogonal_method,
#if HAS_WIDE_BOARDS
    &large_method,
#endif
    &any_method};

struct Counter {
    Movement movement;
    Numbering numbering;
    const Method *method;
    InstructionSet instructions;
    void *memory; /* of the table, or NULL */
    Table table;
};

static InstructionSet usable_instructions(InstructionSet limit) {
    InstructionSet best = detect_instruction_set() < limit ? detect_instruction_set() : limit;
    if (best == WIDE_VECTORS && !HAS_WIDE_VECTORS) best = VECTORS;
    return best == VECTORS && !HAS_VECTORS ? SCALAR : best;
}

static bool make_table(Counter *counter, size_t megabytes) {
    counter->memory = calloc(megabytes + 1, MEGABYTE);
    if (!counter->memory) return false;
    uintptr_t aligned = ((uintptr_t)counter->memory + MEGABYTE - 1) & ~(uintptr_t)(MEGABYTE - 1);
    size_t bucket_size = bucket_words(counter->method->key_words) * sizeof(uint64_t);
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
    init_numbering(&counter->numbering, movement->all_squares);
    counter->instructions = usable_instructions(limit);
    const Method *const *method = METHODS;
    while (!(*method)->accepts(movement)) method++;
    counter->method = counter->instructions == ANY_CPU ? &any_method : *method;
    if (!hash_mb || make_table(counter, hash_mb)) return counter;
    free(counter);
    return NULL;
}

void free_counter(Counter *counter) {
    if (counter) free(counter->memory);
    free(counter);
}

const char *code_path(const Counter *counter) {
    if (counter->method == &any_method) return "scalar, any board";
    if (counter->instructions == WIDE_VECTORS) return "vector, AVX-512";
    if (counter->instructions == VECTORS) return ON_ARM ? "vector, NEON" : "vector, AVX2";
    return "scalar";
}

Status count_leaves(Counter *counter, const State *state, int depth, Interrupted *interrupted,
                    void *context, uint64_t *leaves) {
    PerftRun count = {.movement = &counter->movement,
                      .instructions = counter->instructions,
                      .table = counter->memory ? &counter->table : NULL,
                      .interrupted = interrupted,
                      .context = context};
    State turned = state->side == (depth - 1) % 2 ? *state : flipped_state(&counter->numbering, state);
    *leaves = counter->method->count(&count, &turned, depth);
    if (count.stack.status != STATUS_OK) count.status = count.stack.status;
    free_list(&count.stack);
    free_list(&count.ranks);
    for (int i = 0; i < VECTOR_STACKS; i++)
        for (int array = 0; array < 2 * SETS; array++) free(count.vector_stacks[i].arrays[array]);
    return count.status;
}
