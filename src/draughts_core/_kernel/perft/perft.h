/* Counting the leaves of move trees. Like the engine, this knows nothing of Python. */
#pragma once

#include "../engine/engine.h"

#define MAX_DEPTH 255
#define MAX_HASH_MB (1 << 18)

/* The fastest code for some rules on this CPU, and its hash table. Threads may share one. */
typedef struct Counter Counter;

/* Each includes those before it. VECTORS is AVX2 or NEON, and WIDE_VECTORS is AVX-512. */
typedef enum { ANY_CPU, SCALAR, VECTORS, WIDE_VECTORS } InstructionSet;

/* NULL if there is not the memory. */
Counter *new_counter(const Movement *movement, size_t hash_mb, InstructionSet limit);
void free_counter(Counter *counter);
const char *code_path(const Counter *counter);

/* Asked now and then whether to give up. */
typedef bool Interrupted(void *context);

/* Counts to a depth from 1 to MAX_DEPTH. The leaves mean nothing unless the status is STATUS_OK. */
Status count_leaves(Counter *counter, const State *state, int depth, Interrupted *interrupted,
                    void *context, uint64_t *leaves);
