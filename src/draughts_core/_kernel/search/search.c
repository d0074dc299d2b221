#include "search.h"

#include <stdlib.h>
#include <string.h>

#define WIN 1000000
#define UNBOUNDED (WIN + 1)
#define DECIDED (WIN / 2)
#define LIKELY_WIN 1000
#define KNOWN 300000

#define FIRST_TABLE_SIZE ((size_t)1 << 8)
#define MAX_TABLE_SIZE ((size_t)1 << 21)
#define MAX_KEPT_SIZE ((size_t)1 << 17)
#define MAX_GUESSES ((size_t)1 << 14) /* more would not stay in the cache */
#define NODES_FOR_FIRST_DEPTH 50000
#define POLL_EVERY 512
#define MOST_JUMPS 1000
#define HUGE_CAPTURE 12
#define MAN 100
#define PROOF_WORK 20000
#define PROOF_WORK_FOR_EACH_NODE 2
#define PROOF_ENTRIES (1 << 16)
#define NO_MOVE 0xffff
#define HISTORY_TOP 0x8000
#define FEWEST_PIECES_TO_PRUNE 7
#define FUTILITY_DEPTH 2
#define FUTILITY_MARGIN 35
#define PROBCUT_DEPTH 3
#define PROBCUT_MARGIN 5
#define ASPIRATION_DEPTH 5
#define ASPIRATION_MARGIN 16

enum { LOWER_BOUND = 1, UPPER_BOUND = 2, ONE_AGE = 4 /* the other bits tell which search made the entry */ };

typedef struct {
    uint64_t key;
    int32_t score;
    uint16_t move;
    uint8_t depth, bounds;
} Entry;

/* A static score that has been worked out. It saves time, and changes no result. */
typedef struct {
    uint32_t check;
    int32_t score;
} Guess;

typedef struct {
    State state;
    uint64_t pieces_key, key, reversible_plies;
    int pieces;
    int guess; /* its static score, or UNBOUNDED until that is wanted */
    DrawCounters counters;
} Node;

/* A move, and its place in the order of trying. */
typedef struct {
    Bitboard captured;
    uint8_t origin, destination;
    bool crowns;
    uint32_t index;
    uint64_t priority;
} Candidate;

/* To look these up is quicker than to shift 128 bits and to hash. */
typedef struct {
    Bitboard bit;
    uint64_t keys[PIECES];
} Square;

typedef struct {
    int length;
    uint16_t moves[MAX_SEARCH_PLY];
} Line;

typedef struct {
    const SearchRequest *request;
    const Rules *rules;
    const Evaluation *evaluation;
    Movement movement; /* which gives up on captures sooner than the rules do */
    int victim_worth;
    uint64_t nodes, max_nodes, next_poll, next_check;
    bool has_stopped, has_counts;
    Status status;
    Entry *table;
    size_t table_size;
    uint8_t age;
    Guess *guesses;
    size_t guess_mask;
    uint64_t *drawing_keys;
    List routes, candidates, trial_lines;
    Prover prover;
    Node path[MAX_SEARCH_PLY + 1];
    Square squares[BITBOARD_BITS];
    Sums sums; /* of the position that was last evaluated */
    Line lines[MAX_SEARCH_PLY + 1];
    uint16_t history[BITBOARD_BITS][2][BITBOARD_BITS]; /* by origin, side and destination */
} Search;

INLINE uint64_t mix(uint64_t word) {
    word += 0x9e3779b97f4a7c15u;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9u;
    word = (word ^ word >> 27) * 0x94d049bb133111ebu;
    return word ^ word >> 31;
}

INLINE uint64_t piece_key(int piece, int index) { return mix((uint64_t)(piece * 128 + index)); }

INLINE uint64_t full_key(uint64_t pieces_key, const State *state) {
    uint64_t key = state->side ? ~pieces_key : pieces_key;
    UNROLLED for (int side = 0; side < 2; side++)
        if (state->runs.steps[side]) key ^= piece_key(PIECES + state->runs.steps[side], state->runs.king[side]);
    return key;
}

NOINLINE uint64_t pieces_key_of(const State *state) {
    uint64_t key = 0;
    for (Bitboard pieces = state->own | state->enemy; pieces; pieces &= pieces - 1)
        key ^= piece_key(piece_on(state, lsb_index(pieces)), lsb_index(pieces));
    return key;
}

/* What only some rules need of a move: the runs of kings, and the clocks of endgames. */
NOINLINE void update_counts(const Rules *rules, const Node *node, const Candidate *candidate, Node *child) {
    Move move = {candidate->captured, candidate->origin, candidate->destination, candidate->crowns};
    if (rules->movement.longest_king_run) {
        play(&rules->movement, &node->state, &move, &child->state);
        child->key = full_key(child->pieces_key, &child->state);
    }
    memcpy(child->counters.clocks, node->counters.clocks, sizeof node->counters.clocks);
    if (rules->endgame_count && node->state.kings) update_clocks(rules, &child->counters, &node->state, &move, &child->state);
}

/* Fills the next node of the path. */
static void make_child(Search *search, const Node *node, const Candidate *move, Node *child) {
    const Rules *rules = search->rules;
    const Square *from = &search->squares[move->origin], *to = &search->squares[move->destination];
    const State *state = &node->state;
    bool by_king = (state->kings & from->bit) != 0;
    int piece = 2 * state->side + by_king, pieces = node->pieces;
    uint64_t key = node->pieces_key ^ from->keys[piece] ^ to->keys[piece | move->crowns];
    for (Bitboard victims = move->captured; victims; victims &= victims - 1, pieces--) {
        const Square *victim = &search->squares[lsb_index(victims)];
        key ^= victim->keys[2 * !state->side + ((state->kings & victim->bit) != 0)];
    }
    child->pieces = pieces;
    child->pieces_key = key;
    child->key = key = state->side ? key : ~key;
#if HAS_GNU_EXTENSIONS
    __builtin_prefetch(&search->guesses[key & search->guess_mask]);
    __builtin_prefetch(&search->table[key & (search->table_size - 1)]);
#endif
    child->state.own = state->enemy ^ move->captured;
    child->state.enemy = (state->own ^ from->bit) | to->bit;
    child->state.kings = (state->kings & ~(from->bit | move->captured)) | (to->bit & (0 - (Bitboard)(by_king | move->crowns)));
    child->state.side = !state->side;
    child->state.runs = (KingRuns){{0}, {0}};
    child->guess = UNBOUNDED;
    Move played = {move->captured, move->origin, move->destination, move->crowns};
    child->reversible_plies = is_reversible(state, &played) ? node->reversible_plies + 1 : 0;
    child->counters.quiet_plies = is_progress(rules, state, &played) ? 0 : node->counters.quiet_plies + 1;
    if (search->has_counts) update_counts(rules, node, move, child);
}

INLINE void stop(Search *search, Status status) {
    search->has_stopped = true;
    search->status = status;
}

NOINLINE int make_guess(Search *search, Node *node) {
    uint64_t idle = node->counters.quiet_plies;
    if (search->evaluation->men_can_return && node->reversible_plies > idle) idle = node->reversible_plies;
    Guess *known = &search->guesses[node->key & search->guess_mask];
    if (known->check != (uint32_t)(node->key >> 32)) {
        *known = (Guess){(uint32_t)(node->key >> 32), search->evaluation->evaluate(search->evaluation, &node->state, &search->sums)};
    }
    return node->guess = damped(known->score, idle);
}

INLINE int static_score(Search *search, Node *node) { return node->guess != UNBOUNDED ? node->guess : make_guess(search, node); }

INLINE bool is_drawn(const Search *search, int ply) {
    const Node *node = &search->path[ply];
    const Rules *rules = search->rules;
    if (rules->repetition_limit && node->reversible_plies >= 4) {
        for (int back = 4; back <= ply && (uint64_t)back <= node->reversible_plies; back += 2)
            if (search->path[ply - back].key == node->key) return true;
        for (size_t i = 0; node->reversible_plies > (uint64_t)ply && i < search->request->drawing_count; i++)
            if (search->drawing_keys[i] == node->key) return true;
    }
    bool is_overdue = rules->move_limit && node->counters.quiet_plies >= 2 * (uint64_t)rules->move_limit;
    bool may_have_clocks = rules->endgame_count && node->state.kings;
    return (is_overdue || may_have_clocks) && find_draw(rules, &node->state, &node->counters, 0) != ONGOING;
}

NOINLINE bool look_up(Search *search, int ply, int *score) {
    const SearchRequest *request = search->request;
    int counts[GROUPS];
    uint64_t index;
    const Node *node = &search->path[ply];
    if (!find_index(request->indexer, &node->state, counts, &index)) return false;
    int value = request->host.table_value(request->host.context, counts, index);
    if (value == TABLES_FAILED) stop(search, ILLEGAL);
    if (value == NOT_IN_TABLES) return false;
    if (value <= 0) return true;
    Prover *prover = &search->prover;
    uint64_t earned = PROOF_WORK_FOR_EACH_NODE * search->nodes;
    prover->max_work = PROOF_WORK + (earned < prover->work ? earned : prover->work);
    int plies = UNDECIDED;
    if (!node->reversible_plies) plies = prove(prover, &node->state, &node->counters, NO_HISTORY, value, NEVER);
    if (prover->status != STATUS_OK) stop(search, prover->status);
    int worth = plies == NEVER ? 0 : plies == UNDECIDED ? LIKELY_WIN - (value - 1) : WIN - ply - plies;
    *score = mover_wins(search->rules, value) ? worth : -worth;
    return true;
}

/* Whether the game ends here, or the tables know how it will. */
INLINE bool is_settled(Search *search, int ply, Survey survey, int *score) {
    const Node *node = &search->path[ply];
    *score = 0;
    if (survey == NO_MOVE_LEFT) {
        *score = find_win(search->rules, &node->state).winner == node->state.side ? WIN - ply : ply - WIN;
        return true;
    }
    if (is_drawn(search, ply)) return true;
    return node->pieces <= search->request->host.table_pieces && look_up(search, ply, score);
}

/* A known result is stored as plies from its own node, and is used as plies from the root. */
INLINE int moved_by(int score, int plies) { return score > KNOWN ? score + plies : score < -KNOWN ? score - plies : score; }

static bool no_draw_can_come_first(const Search *search, const Node *node, int score) {
    uint64_t plies = (uint64_t)(WIN - abs(score)), limit = 2 * (uint64_t)search->rules->move_limit;
    return (!limit || node->counters.quiet_plies + plies <= limit) && !has_clocks(search->rules, &node->counters);
}

/* Appends the moves to the candidates, and returns how many they are: none if there are too many routes. */
static size_t add_candidates(Search *search, const State *state, bool captures_only) {
    search->routes.size = 0;
    search->request->generator->generate(&search->movement, state, &search->routes);
    if (search->routes.status == TOO_MANY_ROUTES) {
        search->routes.status = STATUS_OK;
        search->nodes += (1 << HUGE_CAPTURE) / 16;
        return 0;
    }
    if (search->routes.status != STATUS_OK || !reserve(&search->candidates, search->routes.size, sizeof(Candidate))) {
        stop(search, OUT_OF_MEMORY);
        return 0;
    }
    int longest = 0;
    const Route *routes = search->routes.items;
    Candidate *candidates = (Candidate *)search->candidates.items + search->candidates.size;
    size_t count = 0;
    for (size_t index = 0; index < search->routes.size; index++) {
        const Move *move = &routes[index].move;
        if (captures_only && !move->captured) continue;
        if (routes[index].victim_count > longest) longest = routes[index].victim_count;
        uint32_t priority = (uint32_t)routes[index].victim_count << 16;
        priority |= search->history[move->origin][state->side][move->destination];
        candidates[count++] = (Candidate){move->captured, move->origin, move->destination, move->crowns, (uint32_t)index,
                                          (uint64_t)priority << 32 | ~(uint32_t)index};
    }
    search->nodes += (1u << (longest < HUGE_CAPTURE ? longest : HUGE_CAPTURE)) / 16;
    search->candidates.size += count;
    return count;
}

NOINLINE int after_huge_capture(Search *search, Node *node) {
    return static_score(search, node) + search->victim_worth * HUGE_CAPTURE;
}

/* Brings the most promising of the moves that are left to their front. Of equals, the first. */
INLINE void bring_forward(Candidate *candidates, size_t count) {
    size_t best = 0;
    uint64_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t order = candidates[i].priority;
        best = order > highest ? i : best;
        highest = order > highest ? order : highest;
    }
    Candidate first = candidates[best];
    candidates[best] = candidates[0];
    candidates[0] = first;
}

INLINE void extend_line(Line *line, uint32_t move, const Line *rest) {
    line->moves[0] = (uint16_t)move;
    memcpy(line->moves + 1, rest->moves, (size_t)rest->length * sizeof *rest->moves);
    line->length = rest->length + 1;
}

static void reward(Search *search, int side, const Candidate *tried, size_t best) {
    for (size_t i = 0; i <= best; i++) {
        uint16_t *history = &search->history[tried[i].origin][side][tried[i].destination];
        *history = (uint16_t)(i == best ? *history + ((HISTORY_TOP - *history) >> 5) : *history - (*history >> 5));
    }
}

NOINLINE int negamax(Search *search, int ply, int depth, int alpha, int beta);

INLINE bool is_late(size_t rank, int depth, bool is_principal) { return depth >= 3 && rank >= (is_principal ? 3u : 2u); }

/* Tries the last `count` candidates, and takes them off. */
INLINE int search_moves(Search *search, int ply, int depth, int alpha, int beta, size_t count, int best,
                        uint16_t *best_move) {
    size_t first = search->candidates.size - count, best_rank = count;
    bool is_principal = beta - alpha > 1;
    for (size_t rank = 0; rank < count; rank++) {
        Candidate *candidate = (Candidate *)search->candidates.items + first + rank;
        if (count - rank > 1) bring_forward(candidate, count - rank);
        uint32_t index = candidate->index;
        bool is_capture = candidate->captured != 0;
        make_child(search, &search->path[ply], candidate, &search->path[ply + 1]);
        int next = depth - 1, score = alpha + 1;
        if (rank && depth > 0) {
            if (!is_capture && is_late(rank, depth, is_principal))
                score = -negamax(search, ply + 1, next - 1, -alpha - 1, -alpha);
            if (score > alpha && is_principal) score = -negamax(search, ply + 1, next, -alpha - 1, -alpha);
        }
        if (score > alpha) score = -negamax(search, ply + 1, next, -beta, -alpha);
        if (search->has_stopped) return 0;
        if (score > best) best = score;
        if (score <= alpha) continue;
        alpha = score;
        best_rank = rank;
        *best_move = (uint16_t)index;
        if (is_principal) extend_line(&search->lines[ply], index, &search->lines[ply + 1]);
        if (alpha >= beta) break;
    }
    if (best_rank < count && count > 1 && depth > 0)
        reward(search, search->path[ply].state.side, (Candidate *)search->candidates.items + first, best_rank);
    search->candidates.size = first;
    return best;
}

NOINLINE int quiesce(Search *search, int ply, int alpha, int beta) {
    Node *node = &search->path[ply];
    bool may_decline = !search->rules->movement.forced_capture;
    int best = may_decline ? static_score(search, node) : -UNBOUNDED;
    if (best >= beta) return best;
    uint16_t best_move;
    size_t count = add_candidates(search, &node->state, may_decline);
    if (!count) return after_huge_capture(search, node);
    return search_moves(search, ply, 0, best > alpha ? best : alpha, beta, count, best, &best_move);
}

NOINLINE int search_deeply(Search *search, int ply, int depth, int alpha, int beta, Survey survey) {
    Node *node = &search->path[ply];
    bool is_principal = beta - alpha > 1;
    if (!is_principal && survey == STEPS_ONLY) static_score(search, node); /* while the entry is being fetched */
    Entry *entry = &search->table[node->key & (search->table_size - 1)];
    uint16_t best_move = NO_MOVE;
    if (entry->key == node->key) {
        int score = moved_by(entry->score, -ply);
        bool is_proof = abs(score) > DECIDED;
        bool fails_high = entry->bounds & LOWER_BOUND && score >= beta;
        bool fails_low = entry->bounds & UPPER_BOUND && score <= alpha;
        bool is_deep_enough = entry->depth >= depth || (is_proof && (score > 0 ? fails_high : fails_low));
        if (!is_principal && is_deep_enough && (fails_high || fails_low) &&
            (!is_proof || no_draw_can_come_first(search, node, entry->score)))
            return score;
        best_move = entry->move;
    }

    if (!is_principal && abs(beta) < KNOWN && node->pieces >= FEWEST_PIECES_TO_PRUNE) {
        if (depth <= FUTILITY_DEPTH && survey == STEPS_ONLY) {
            int score = static_score(search, node) - FUTILITY_MARGIN * depth;
            if (score >= beta) return score;
        } else if (depth >= PROBCUT_DEPTH && (survey == CAN_CAPTURE || static_score(search, node) >= beta)) {
            int margin = PROBCUT_MARGIN * depth;
            int score = negamax(search, ply, depth * 2 / 5, beta + margin - 1, beta + margin);
            if (search->has_stopped) return 0;
            if (score >= beta + margin) return score > KNOWN ? score : score - margin;
        }
    }

    size_t count = add_candidates(search, &node->state, false);
    if (!count) return after_huge_capture(search, node);
    if (best_move < count) ((Candidate *)search->candidates.items)[search->candidates.size - count + best_move].priority = UINT64_MAX;
    int score = search_moves(search, ply, depth + (count == 1), alpha, beta, count, -UNBOUNDED, &best_move);
    if (search->has_stopped) return 0;
    uint8_t bounds = search->age | (score > alpha ? LOWER_BOUND : 0) | (score < beta ? UPPER_BOUND : 0);
    bool is_stale = entry->key != node->key && (entry->bounds ^ search->age) >= ONE_AGE;
    bool is_free = is_stale || (entry->key ^ node->key) & (search->table_size - 1);
    if (is_free || depth + 2 >= entry->depth || (entry->key == node->key && abs(score) > DECIDED))
        *entry = (Entry){node->key, moved_by(score, ply), best_move, (uint8_t)depth, bounds};
    return score;
}

NOINLINE bool must_stop(Search *search) {
    const Host *host = &search->request->host;
    if (search->has_stopped)
        search->nodes--; /* this one is never visited */
    else if (search->nodes > search->max_nodes)
        stop(search, STATUS_OK);
    else if (search->nodes >= search->next_poll) {
        Status status = host->poll(host->context, search->next_poll);
        search->next_poll += POLL_EVERY;
        if (status != STATUS_OK) stop(search, status == INTERRUPTED ? STATUS_OK : status);
    }
    search->next_check = search->next_poll < search->max_nodes ? search->next_poll : search->max_nodes;
    return search->has_stopped;
}

NOINLINE int negamax(Search *search, int ply, int depth, int alpha, int beta) {
    const SearchRequest *request = search->request;
    if ((++search->nodes >= search->next_check || search->has_stopped) && must_stop(search)) return 0;
    Node *node = &search->path[ply];
    search->lines[ply].length = 0;
    Survey survey = request->generator->survey(&search->rules->movement, &node->state);
    int score;
    if (is_settled(search, ply, survey, &score)) return score;
    if (ply == MAX_SEARCH_PLY || !request->max_depth) return static_score(search, node);
    if (depth > 0) return search_deeply(search, ply, depth, alpha, beta, survey);
    return survey == CAN_CAPTURE ? quiesce(search, ply, alpha, beta) : static_score(search, node);
}

static bool grow_table(Search *search) {
    size_t size = search->table_size;
    while (size < MAX_TABLE_SIZE && size < search->nodes / 2) size *= 2;
    size_t count = size < MAX_GUESSES ? size : MAX_GUESSES;
    if (count > search->guess_mask + 1) {
        Guess *guesses = calloc(count, sizeof(Guess));
        if (!guesses) return false;
        free(search->guesses);
        search->guesses = guesses;
        search->guess_mask = count - 1;
    }
    if (size == search->table_size) return true;
    Entry *table = realloc(search->table, size * sizeof(Entry));
    if (!table) return false;
    for (search->table = table; search->table_size < size; search->table_size *= 2)
        memcpy(table + search->table_size, table, search->table_size * sizeof(Entry));
    return true;
}

/* Of the entries that share a place in the smaller table, the deepest stays. */
static Memory keep_table(Search *search) {
    size_t size = search->table_size < MAX_KEPT_SIZE ? search->table_size : MAX_KEPT_SIZE;
    Entry *table = search->table;
    for (size_t i = size; i < search->table_size; i++)
        if (table[i].depth > table[i % MAX_KEPT_SIZE].depth) table[i % MAX_KEPT_SIZE] = table[i];
    Entry *smaller = realloc(table, size * sizeof(Entry));
    return (Memory){smaller ? smaller : table, size, (uint8_t)(search->age + ONE_AGE)};
}

INLINE int with_bonus(int score, int bonus) { return abs(score) > KNOWN ? score : score + bonus; }

/* Returns a root move's exact score, unless that is at most `bound`. */
static int score_root_move(Search *search, const RootMove *root, int depth, int bound) {
    if (bound > -UNBOUNDED) {
        int score = -negamax(search, 1, depth - 1, -bound - 1, -bound);
        return score > bound ? -negamax(search, 1, depth - 1, -UNBOUNDED, -bound) : score;
    }
    if (depth >= ASPIRATION_DEPTH && abs(root->score) < KNOWN) {
        int low = root->score - ASPIRATION_MARGIN, high = root->score + ASPIRATION_MARGIN;
        int score = -negamax(search, 1, depth - 1, -high, -low);
        if (low < score && score < high) return score;
    }
    return -negamax(search, 1, depth - 1, -UNBOUNDED, UNBOUNDED);
}

static void move_to_front(RootMove *roots, size_t at) {
    RootMove best = roots[at];
    memmove(roots + 1, roots, at * sizeof *roots);
    roots[0] = best;
}

/* Keeps the line that has just been found for a root move. */
static void keep_line(Search *search, RootMove *root) {
    const Line *line = &search->lines[1];
    List *lines = &search->trial_lines;
    if (!reserve(lines, MAX_SEARCH_PLY, sizeof *line->moves)) {
        stop(search, OUT_OF_MEMORY);
        return;
    }
    root->line_start = (uint32_t)lines->size;
    root->line_length = (uint32_t)line->length;
    memcpy((uint16_t *)lines->items + lines->size, line->moves, root->line_length * sizeof *line->moves);
    lines->size += root->line_length;
}

/* Searches each root move to a depth, puts the best first, and returns whether there is one. */
static bool deepen(Search *search, RootMove *roots, size_t count, int depth) {
    const SearchRequest *request = search->request;
    int alpha = -UNBOUNDED, last_best = roots[0].score;
    size_t best = count, i;
    search->trial_lines.size = 0;
    for (i = 0; i < count; i++) {
        RootMove *root = &roots[i];
        make_child(search, search->path, (Candidate *)search->candidates.items + root->move, search->path + 1);
        int bonus = (int)(mix(request->seed + root->move) % ((uint64_t)request->noise + 1));
        int bound = root->is_exact ? -UNBOUNDED : with_bonus(alpha, -bonus);
        int score = score_root_move(search, root, depth, bound);
        if (search->has_stopped) break;
        if (score <= bound) continue;
        root->score = score;
        keep_line(search, root);
        if (with_bonus(score, bonus) > alpha) {
            alpha = with_bonus(score, bonus);
            best = i;
        }
    }
    if (best == count) return false;
    if (i < count && alpha < -DECIDED) { /* all that were tried lose, so the next may not */
        if (last_best < -DECIDED) return false;
        best = i;
        roots[i].score = last_best;
        roots[i].line_length = roots[i].line_start = 0;
    }
    if (best) move_to_front(roots, best);
    return true;
}

static void iterate(Search *search, RootMove *roots, RootMove *trial, size_t count, SearchSummary *summary) {
    const SearchRequest *request = search->request;
    bool has_exact = false;
    for (size_t i = 0; i < count; i++) has_exact |= roots[i].is_exact;
    for (int depth = 1; !search->has_stopped && (depth <= request->max_depth || depth == 1); depth++) {
        search->max_nodes = request->max_nodes;
        if (depth == 1 && search->max_nodes < NODES_FOR_FIRST_DEPTH) search->max_nodes = NODES_FOR_FIRST_DEPTH;
        search->next_check = 0;
        if (!grow_table(search)) stop(search, OUT_OF_MEMORY);
        memcpy(trial, roots, count * sizeof *roots);
        if (!deepen(search, trial, count, depth) || (search->has_stopped && has_exact && depth > 1)) return;
        memcpy(roots, trial, count * sizeof *roots);
        List spare = summary->lines;
        summary->lines = search->trial_lines;
        search->trial_lines = spare;
        summary->depth = depth;
        bool is_solved = true;
        for (size_t i = 0; i < count; i++)
            if (!i || roots[i].is_exact) is_solved &= abs(roots[i].score) >= WIN - depth;
        if (is_solved) return;
    }
}

static int compare_roots(const void *first, const void *second) {
    const RootMove *one = first, *other = second;
    return one->score != other->score ? other->score - one->score : (one->move > other->move) - (one->move < other->move);
}

/* Lists the legal moves as the first candidates, and orders the root moves by a guess at each. */
static void prepare_roots(Search *search, RootMove *roots, size_t count) {
    search->movement = search->rules->movement;
    size_t legal_count = add_candidates(search, &search->path->state, false);
    search->movement.max_jumps = MOST_JUMPS;
    search->nodes = 0;
    free_list(&search->routes); /* which may be huge */
    search->routes = (List){0};
    int guess = static_score(search, search->path);
    for (RootMove *root = roots; root < roots + count && !search->has_stopped; root++) {
        if (root->move >= legal_count)
            stop(search, ILLEGAL);
        else
            root->score = guess + search->victim_worth * popcount(((Candidate *)search->candidates.items)[root->move].captured);
    }
    qsort(roots, count, sizeof *roots, compare_roots);
}

Status run_search(const SearchRequest *request, RootMove *roots, size_t root_count, SearchSummary *summary) {
    *summary = (SearchSummary){.depth = 1};
    Search *search = malloc(sizeof(Search));
    if (!search) return OUT_OF_MEMORY;
    memset(search, 0, offsetof(Search, path));
    search->request = request;
    search->rules = request->rules;
    search->evaluation = request->evaluation;
    search->victim_worth = request->rules->giveaway ? -MAN : MAN;
    search->next_poll = POLL_EVERY;
    Memory *memory = request->memory ? request->memory : &(Memory){0};
    search->table_size = memory->entries ? memory->size : FIRST_TABLE_SIZE;
    search->table = memory->entries ? memory->entries : calloc(FIRST_TABLE_SIZE, sizeof(Entry));
    search->age = memory->age;
    search->guesses = calloc(FIRST_TABLE_SIZE, sizeof(Guess));
    search->guess_mask = FIRST_TABLE_SIZE - 1;
    search->prover = (Prover){.rules = request->rules, .generator = request->generator, .indexer = request->indexer,
                              .host = request->host, .max_entries = PROOF_ENTRIES};
    search->prover.host.poll = NULL;
    const Numbering *numbering = request->evaluation->numbering;
    memset(search->history, 0x40, (numbering->index_of[numbering->count] + 1u) * sizeof *search->history);
    search->has_counts = request->rules->endgame_count || request->rules->movement.longest_king_run;
    for (int square = 1; square <= numbering->count; square++) {
        int index = numbering->index_of[square];
        search->squares[index].bit = square_bit(index);
        for (int piece = 0; piece < PIECES; piece++) search->squares[index].keys[piece] = piece_key(piece, index);
    }

    Node *root = search->path;
    root->state = request->state;
    root->guess = UNBOUNDED;
    root->counters = request->counters;
    root->reversible_plies = request->reversible_plies;
    root->pieces_key = pieces_key_of(&root->state);
    root->key = full_key(root->pieces_key, &root->state);
    root->pieces = popcount(root->state.own | root->state.enemy);
    clear_sums(request->evaluation, &search->sums);

    RootMove *trial = malloc(root_count * sizeof *roots);
    search->drawing_keys = malloc((request->drawing_count + 1) * sizeof(uint64_t));
    if (!search->drawing_keys || !search->table || !search->guesses || !trial)
        stop(search, OUT_OF_MEMORY);
    else
        prepare_roots(search, roots, root_count);
    for (size_t i = 0; !search->has_stopped && i < request->drawing_count; i++)
        search->drawing_keys[i] = full_key(pieces_key_of(&request->drawing[i]), &request->drawing[i]);
    iterate(search, roots, trial, root_count, summary);

    Status status = search->status;
    summary->nodes = search->nodes;
    free(trial);
    free(search->drawing_keys);
    if (request->memory && search->table)
        *memory = keep_table(search);
    else
        free(search->table);
    free(search->guesses);
    free_prover(&search->prover);
    free_list(&search->routes);
    free_list(&search->candidates);
    free_list(&search->trial_lines);
    free(search);
    return status;
}
