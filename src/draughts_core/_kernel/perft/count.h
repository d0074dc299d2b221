/* One count in progress, as the counting methods and perft.c see it. */
#pragma once

#include "perft.h"
#include "table.h"

/* Some code is built for newer CPUs, and chosen at run time. MinGW misaligns vectors' stack. */
#if (defined(__x86_64__) || defined(_M_X64)) && !defined(__MINGW32__)
#define ON_X86 1
#else
#define ON_X86 0
#endif
#if defined(__aarch64__) || defined(_M_ARM64)
#define ON_ARM 1
#else
#define ON_ARM 0
#endif

/* A build for one machine defines ONLY_VECTOR_BITS as that machine's 512, 256 or 0. */
#ifdef ONLY_VECTOR_BITS
#define HAS_VECTORS (ON_ARM || (ON_X86 && ONLY_VECTOR_BITS == 256))
#define HAS_WIDE_VECTORS (ON_X86 && ONLY_VECTOR_BITS == 512)
#else
#define HAS_VECTORS (ON_ARM || ON_X86)
#define HAS_WIDE_VECTORS ON_X86
#endif

#if ON_X86 && HAS_GNU_EXTENSIONS
#define TARGETING(instructions) __attribute__((target(instructions)))
#else
#define TARGETING(instructions)
#endif

InstructionSet detect_instruction_set(void);

/* Vectors need a wide tree, and the table gains most on narrow ones. */
#define MAX_VECTOR_DEPTH 12
#define VECTOR_DEPTH_WITH_TABLE 4

/* Positions with each set in an array of its own, so that a vector of them is loaded at once. */
enum { OWN_SET, ENEMY_SET, KINGS_SET, RUN_ONES_SET, RUN_TWOS_SET, SETS };
typedef struct {
    void *arrays[2 * SETS]; /* a set takes two on a large board */
    size_t size, capacity;
} Stack;

/* Each ply has a stack. Two more hold the positions that are left to later passes, and three the routes
 * of long captures. */
enum { MULTI_JUMP_STACK = MAX_VECTOR_DEPTH + 1, SCALAR_STACK, ROUTE_STACKS, VECTOR_STACKS = ROUTE_STACKS + 3 };

typedef struct {
    const Movement *movement;
    InstructionSet instructions;
    Table *table; /* or NULL */
    List stack;   /* the positions after the moves of every ply on the current line */
    List ranks;   /* room for vector/long_captures.h */
    Stack vector_stacks[VECTOR_STACKS];
    uint64_t work;
    Interrupted *interrupted;
    void *context;
    Status status;
} PerftRun;

/* A few hundredths of a second: Ctrl-C feels prompt, and the GIL is seldom taken. */
#define WORK_BETWEEN_POLLS (1u << 22)

INLINE void add_work(PerftRun *count, uint64_t work) {
    count->work += work;
    if (count->work < WORK_BETWEEN_POLLS || count->status != STATUS_OK) return;
    count->work = 0;
    if (count->interrupted(count->context)) count->status = INTERRUPTED;
}

/* The counter for one kind of rules: see kinds.h. */
typedef struct {
    bool (*accepts)(const Movement *movement);
    /* The state is turned so that side 0 plays the last ply, which then needs no code for side 1. */
    uint64_t (*count)(PerftRun *count, const State *state, int depth);
    int key_words;
} Method;
