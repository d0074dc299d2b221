/* Prints the code path and the count for each call that test_vectors.py writes into calls.h. */
#include "perft/perft.h"

#include <stdio.h>

static bool never(void *context) { return context; }

static void count(Movement movement, State state, int depth) {
    uint64_t leaves;
    Counter *counter = new_counter(&movement, 0, VECTORS);
    count_leaves(counter, &state, depth, never, NULL, &leaves);
    printf("%s %llu\n", code_path(counter), (unsigned long long)leaves);
    free_counter(counter);
}

int main(void) {
#include "calls.h"
    return 0;
}
