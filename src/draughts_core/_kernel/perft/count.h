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

#if ON_X86 && (defined(__GNUC__) || defined(__clang__))
#define TARGETING(instructions) __attribute__((target(instructions)))
#else
#define TARGETING(instructions)
#endif
#define WITH_POPCNT TARGETING("popcnt")

InstructionSet detect_instruction_set(void);

typedef struct {
    const Movement *movement;
    Table *table; /* or NULL */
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

/* A counter, as one file in builds/ has made it. */
typedef struct {
    bool (*accepts)(const Movement *movement);
    uint64_t (*count)(PerftRun *count, const State *state, int depth);
    int key_words;
} Method;
