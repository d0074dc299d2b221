/* Runs the engine, perft and the search with no Python, so that the sanitizers see every leak and race.
 * It prints what it finds, and test_sanitized.py knows the right answers. */
#include "perft/perft.h"
#include "search/search.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define THREADS 4

static const Movement ENGLISH = {
    .all_squares = 0x7fbfdfeffu, .crowning_row = {0x780000000u, 0xfu}, .axes = {0, 4, 5, 0},
    .man_steps = 0x06, .man_captures = 0x06, .king_steps = 0x66, .king_captures = 0x66,
    .men_capture_kings = true, .forced_capture = true, .max_jumps = 1000,
};
static const State START = {0x1effu, 0x7fbc00000u, 0, 0, {{0}, {0}}};

static bool never(void *context) { return context; }
static bool at_once(void *context) { return !context; }

static void *count(void *counter) {
    uint64_t leaves;
    Status status = count_leaves(counter, &START, 8, never, NULL, &leaves);
    printf("%d %llu\n", status, (unsigned long long)leaves);
    return NULL;
}

/* Each list starts with no room, so each is on the heap. */
static uint64_t walk(const State *state, int depth) {
    List routes = {0};
    generator_for(&ENGLISH)->generate(&ENGLISH, state, &routes);
    uint64_t leaves = depth == 1 ? routes.size : 0;
    for (size_t i = 0; depth > 1 && i < routes.size; i++) {
        State after;
        play(&ENGLISH, state, &((Route *)routes.items)[i].move, &after);
        leaves += walk(&after, depth - 1);
    }
    free_list(&routes);
    return leaves;
}

static Status go_on(void *context, uint64_t nodes) { return context && nodes > 5000 ? INTERRUPTED : STATUS_OK; }

/* One search runs out of nodes. The other takes over its table, and is stopped. */
static void *think(void *evaluation) {
    Rules rules = {.movement = ENGLISH, .move_limit = 40, .repetition_limit = 3};
    Memory memory = {0};
    for (int is_stopped = 0; is_stopped < 2; is_stopped++) {
        SearchRequest request = {.rules = &rules, .generator = generator_for(&ENGLISH), .evaluation = evaluation,
                                 .state = START, .max_depth = 60, .max_nodes = 20000, .memory = &memory,
                                 .host = {.context = is_stopped ? &rules : NULL, .poll = go_on}};
        RootMove roots[2] = {{.move = 0, .is_exact = is_stopped}, {.move = 6}};
        SearchSummary summary;
        Status status = run_search(&request, roots, 2, &summary);
        free_list(&summary.lines);
        if (status != STATUS_OK || summary.nodes != (is_stopped ? 5120 : 20001)) return evaluation;
    }
    free(memory.entries);
    return NULL;
}

static void think_side_by_side(void) {
    static Numbering numbering;
    static Weight weights[PIECES * 32];
    static Evaluation evaluation = {.numbering = &numbering, .weights = weights, .start_pieces = 24};
    static const uint8_t cells[2 * 32];
    init_numbering(&numbering, ENGLISH.all_squares);
    for (int16_t i = 0; i < PIECES * 32; i++) weights[i].opening = (int16_t)(i < 64 ? 100 + i % 7 : -100);
    int right = init_evaluation(&evaluation, cells, NULL, 0, PIECES * 32);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, think, &evaluation);
    for (int i = 0; i < THREADS; i++) {
        void *failed;
        pthread_join(threads[i], &failed);
        right &= !failed;
    }
    printf("%d\n", right);
}

int main(void) {
    printf("%llu\n", (unsigned long long)walk(&START, 5));
    for (InstructionSet most = SCALAR; most <= WIDE_VECTORS; most++) {
        Counter *shared = new_counter(&ENGLISH, 1, most);
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, count, shared);
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
        free_counter(shared);

        uint64_t leaves;
        Counter *stopped = new_counter(&ENGLISH, 0, most);
        printf("%d\n", count_leaves(stopped, &START, 30, at_once, NULL, &leaves) == INTERRUPTED);
        free_counter(stopped);
    }
    think_side_by_side();
    return 0;
}
