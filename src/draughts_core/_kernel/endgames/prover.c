#include "prover.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 250
#define DRAW_SHARE 3
#define SHORT_MOVE_LIMIT 60
#define LINKS_FOR_EACH_ENTRY 8
#define POLL_EVERY 64
#define ROOT_FLAG ((uint64_t)1 << 63)
#define NONE UINT32_MAX

typedef struct {
    uint32_t quiet_plies;
    uint8_t clocks[MAX_ENDGAMES];
} Counts;

typedef struct {
    State state;
    uint64_t key;
    Counts counts;
    uint16_t classical, lower, upper, floor;
    bool attacker_moves, follows_history, is_won;
    uint32_t support, order;
} Node;

/* The table is probed linearly, so the entries of one position lie together. No key is 0. */
typedef struct ProofEntry {
    uint64_t key;
    Counts counts;
    uint16_t lower, upper;
    uint32_t assumption;
} Entry;

typedef struct {
    Node node;
    uint32_t first_dependent;
    bool is_refuted, is_queued;
} Assumption;

typedef struct {
    uint32_t assumption, next;
} Link;

/* The watched positions of the line that is being searched. */
typedef struct Visit {
    uint64_t key;
    const struct Visit *before;
} Visit;

typedef struct {
    int plies;
    bool depends_on_path;
} Result;

#define ITEM(type, list, at) (&((type *)(list).items)[at])
#define MIN(one, other) ((one) < (other) ? (one) : (other))
#define MAX(one, other) ((one) > (other) ? (one) : (other))

static bool stop(Prover *prover, Status status) {
    if (!prover->has_stopped) prover->status = status;
    prover->has_stopped = true;
    return false;
}

static bool make_room(Prover *prover, List *list, size_t extra, size_t item_size) {
    return reserve(list, extra, item_size) || stop(prover, OUT_OF_MEMORY);
}

/* Returns a position's value in the tables unless `wants_value` is false, and sets its key. */
INLINE int look_up(Prover *prover, const State *state, uint64_t *key, bool wants_value) {
    int counts[GROUPS];
    uint64_t index;
    if (!find_index(prover->indexer, state, counts, &index)) return stop(prover, ILLEGAL);
    *key = index * 2 + (uint64_t)state->side;
    for (int group = 0; group < GROUPS; group++) *key = *key * (MAX_GROUP + 1) + (uint64_t)counts[group];
    int value = wants_value ? prover->host.table_value(prover->host.context, counts, index) : 0;
    return value < 0 ? stop(prover, ILLEGAL) : value;
}

/* A key ends in the size of each group. */
INLINE int group_size(uint64_t key, int group) { return key >> 3 * (GROUPS - 1 - group) & MAX_GROUP; }

typedef struct Occurrence {
    uint64_t key;
    int times;
} Occurrence;

INLINE size_t hash_of(uint64_t key) { return (size_t)(key * 0x9e3779b97f4a7c15u >> 32); }

static Occurrence *occurrence_of(const Prover *prover, uint64_t key) {
    size_t at = hash_of(key) & (prover->history_size - 1);
    while (prover->history[at].key && prover->history[at].key != key) at = (at + 1) & (prover->history_size - 1);
    return &prover->history[at];
}

static int times_in_history(const Prover *prover, uint64_t key) {
    return prover->history ? occurrence_of(prover, key)->times : 0;
}

Status set_history(Prover *prover, const State *states, size_t count) {
    int limit = prover->rules->repetition_limit;
    prover->history_floor = NEVER;
    if (!limit) return STATUS_OK;
    for (prover->history_size = 2; prover->history_size < 2 * count;) prover->history_size *= 2;
    if (!(prover->history = calloc(prover->history_size, sizeof(Occurrence)))) return OUT_OF_MEMORY;
    for (size_t i = 0; i < count && !prover->has_stopped; i++) {
        uint64_t key = 0;
        look_up(prover, &states[i], &key, false);
        Occurrence *occurrence = occurrence_of(prover, key);
        occurrence->key = key;
        int value = ++occurrence->times + 1 == limit ? look_up(prover, &states[i], &key, true) : 0;
        if (value) prover->history_floor = MIN(prover->history_floor, value - 1);
    }
    return prover->status;
}

/* The least plies before a side has a king, with `victims` pieces that it might jump on the way. */
static int plies_to_crown(const Prover *prover, const State *state, bool is_mover, int victims) {
    const Movement *movement = &prover->rules->movement;
    const Numbering *numbering = prover->indexer->numbering;
    Bitboard pieces = is_mover ? state->own : state->enemy;
    if (pieces & state->kings) return 0;
    int side = is_mover ? state->side : !state->side, nearest = numbering->count;
    for (; pieces; pieces &= pieces - 1) {
        int square = numbering->square_of[lsb_index(pieces)];
        nearest = MIN(nearest, side ? square - 1 : numbering->count - square);
    }
    int rows = nearest / (numbering->count - prover->indexer->squares_of_men);
    int rows_in_a_jump = movement->man_captures >> (AXES - 1) & 1 ? 4 : 2;
    return 2 * MAX(rows - rows_in_a_jump * victims, 1) - is_mover;
}

INLINE bool can_become(const Force *force, int pieces) { return pieces >= MAX(force->pieces.min, force->kings.min); }

static int safe_plies(const Prover *prover, const Node *node, int own, int enemy) {
    const Rules *rules = prover->rules;
    int safe = rules->move_limit ? 2 * rules->move_limit - (int)node->counts.quiet_plies : NEVER;
    if (!rules->endgame_count) return safe;
    int ours = plies_to_crown(prover, &node->state, true, enemy - 1);
    int theirs = plies_to_crown(prover, &node->state, false, own - 1);
    for (int i = 0; i < rules->endgame_count; i++) {
        const Endgame *endgame = &rules->endgames[i];
        bool can_arise = (can_become(&endgame->one, own) && can_become(&endgame->other, enemy)) ||
                         (can_become(&endgame->one, enemy) && can_become(&endgame->other, own));
        int plies = MAX(ours, theirs) + 2 * endgame->moves - node->counts.clocks[i];
        if (!endgame->moves) plies = prover->host.has_instant_draws ? NEVER : 1;
        if (can_arise && own + enemy >= endgame->pieces.min) safe = MIN(safe, plies);
    }
    return safe;
}

INLINE bool men_can_stall(const Rules *rules) {
    bool men_step_sideways = rules->movement.man_steps & 1;
    return men_step_sideways && rules->man_moves_are_progress;
}

INLINE bool can_restart(const Endgame *endgame) {
    const Force *one = &endgame->one, *other = &endgame->other;
    return one->on_long_diagonal || one->off_long_diagonal || other->on_long_diagonal || other->off_long_diagonal;
}

static bool is_watched(const Rules *rules, const Node *node) {
    bool may_fall = node->counts.quiet_plies && men_can_stall(rules);
    for (int i = 0; i < rules->endgame_count; i++) may_fall |= node->counts.clocks[i] && can_restart(&rules->endgames[i]);
    return may_fall && rules->repetition_limit;
}

/* The most plies that kings alone have left. */
static int plies_to_capture_in(const Rules *rules, const Counts *counts) {
    int quiet_left = rules->move_limit ? 2 * rules->move_limit - (int)counts->quiet_plies : NEVER;
    int clock_left = NEVER, extra = 0;
    for (int i = 0; i < rules->endgame_count; i++) {
        const Endgame *endgame = &rules->endgames[i];
        if (endgame->replaces_move_limit) extra += 2 * endgame->moves;
        if (counts->clocks[i] && (!can_restart(endgame) || !quiet_left))
            clock_left = MIN(clock_left, 2 * endgame->moves - counts->clocks[i]);
    }
    return MIN(quiet_left + extra, clock_left);
}

/* Sets the counts, and the bounds that need no search. */
static void set_counts(const Prover *prover, Node *node, const DrawCounters *counters) {
    const Rules *rules = prover->rules;
    node->counts.quiet_plies = (uint32_t)MIN(counters->quiet_plies, 2 * (uint64_t)rules->move_limit);
    for (int i = 0; i < rules->endgame_count; i++) node->counts.clocks[i] = (uint8_t)counters->clocks[i];
    int floor = MIN(node->floor, node->follows_history ? prover->history_floor : NEVER);
    int own = group_size(node->key, MOVER_MEN) + group_size(node->key, MOVER_KINGS);
    int enemy = group_size(node->key, OPPONENT_MEN) + group_size(node->key, OPPONENT_KINGS);
    bool has_only_kings = node->state.kings == (node->state.own | node->state.enemy);
    int longest = prover->host.longest_after_capture[own + enemy];
    if (has_only_kings && longest < UINT8_MAX && node->classical > plies_to_capture_in(rules, &node->counts) + longest)
        node->lower = NEVER;
    else if (node->classical <= floor && node->classical <= safe_plies(prover, node, own, enemy))
        node->upper = node->classical;
}

INLINE bool at_most(const Counts *one, const Counts *other) {
    bool holds = one->quiet_plies <= other->quiet_plies;
    for (int i = 0; i < MAX_ENDGAMES; i++) holds &= one->clocks[i] <= other->clocks[i];
    return holds;
}

INLINE Entry *first_slot(const Prover *prover, uint64_t key) {
    return &prover->table[hash_of(key) & (prover->table_size - 1)];
}

INLINE Entry *next_slot(const Prover *prover, Entry *slot) {
    return slot + 1 == prover->table + prover->table_size ? prover->table : slot + 1;
}

static void recall(const Prover *prover, Node *node) {
    if (!prover->table) return;
    for (Entry *entry = first_slot(prover, node->key); entry->key; entry = next_slot(prover, entry)) {
        if (entry->key != node->key) continue;
        bool is_assumed = entry->assumption != NONE;
        bool is_refuted = is_assumed && ITEM(Assumption, prover->assumptions, entry->assumption)->is_refuted;
        if (at_most(&entry->counts, &node->counts)) {
            node->lower = MAX(node->lower, entry->lower);
            if (is_assumed && !is_refuted) node->support = MIN(node->support, entry->assumption);
        }
        if (at_most(&node->counts, &entry->counts)) {
            if (entry->upper <= node->floor) node->upper = MIN(node->upper, entry->upper);
            node->is_won |= is_refuted;
        }
    }
}

static bool grow_table(Prover *prover) {
    Entry *old = prover->table;
    size_t old_size = prover->table_size, size = old ? 4 * old_size : 256;
    Entry *table = calloc(size, sizeof(Entry));
    if (!table) return stop(prover, OUT_OF_MEMORY);
    prover->table = table;
    prover->table_size = size;
    for (size_t i = 0; i < old_size; i++) {
        if (!old[i].key) continue;
        Entry *slot = first_slot(prover, old[i].key);
        while (slot->key) slot = next_slot(prover, slot);
        *slot = old[i];
    }
    free(old);
    return true;
}

/* Finds or adds the entry with just a node's counts. It is NULL if the search has to stop. */
static Entry *entry_for(Prover *prover, const Node *node) {
    if (prover->has_stopped || (2 * prover->entries >= prover->table_size && !grow_table(prover))) return NULL;
    Entry *entry = first_slot(prover, node->key);
    for (; entry->key; entry = next_slot(prover, entry))
        if (entry->key == node->key && !memcmp(&entry->counts, &node->counts, sizeof(Counts))) return entry;
    if (prover->entries >= prover->max_entries) {
        stop(prover, STATUS_OK);
        return NULL;
    }
    prover->entries++;
    *entry = (Entry){node->key, node->counts, 0, NEVER, NONE};
    return entry;
}

static void raise_counts(const Rules *rules, Counts *counts, int plies) {
    counts->quiet_plies = (uint32_t)MAX((int)counts->quiet_plies, 2 * rules->move_limit - plies);
    for (int i = 0; i < rules->endgame_count; i++)
        counts->clocks[i] = (uint8_t)MAX(counts->clocks[i], 2 * rules->endgames[i].moves - plies);
}

static void make_child(Prover *prover, const Node *node, const Move *move, int floor, int budget, Node *child) {
    const Rules *rules = prover->rules;
    bool reversible = is_reversible(&node->state, move);
    child->key = 0;
    child->counts = (Counts){0};
    child->classical = child->lower = child->upper = NEVER;
    child->floor = (uint16_t)(reversible ? floor : NEVER);
    child->attacker_moves = !node->attacker_moves;
    child->follows_history = reversible && node->follows_history;
    child->is_won = false;
    child->support = NONE;
    play(&rules->movement, &node->state, move, &child->state);
    bool has_table = child->state.own && !(rules->movement.ends_with_a_king && child->state.kings);
    int value = has_table ? look_up(prover, &child->state, &child->key, true) : 1;
    if (!value || mover_wins(rules, value) != child->attacker_moves) return;
    child->lower = child->classical = (uint16_t)(value - 1);
    if (!child->classical) child->upper = 0;
    if (!child->classical || child->classical > budget) return;

    DrawCounters counters = {.quiet_plies = node->counts.quiet_plies};
    for (int i = 0; i < rules->endgame_count; i++) counters.clocks[i] = node->counts.clocks[i];
    update_counters(rules, &counters, &node->state, move, &child->state);
    int times = child->follows_history ? times_in_history(prover, child->key) : 0;
    if (find_draw(rules, &child->state, &counters, (size_t)times + 1) != ONGOING)
        child->lower = NEVER;
    else
        set_counts(prover, child, &counters);
#if HAS_GNU_EXTENSIONS
    if (prover->table && child->lower < child->upper) __builtin_prefetch(first_slot(prover, child->key));
#endif
}

/* Appends a node's children, and returns how many they are. */
static size_t expand(Prover *prover, const Node *node, int floor, int budget) {
    if (prover->host.poll && ++prover->expansions % POLL_EVERY == 0) {
        Status status = prover->host.poll(prover->host.context, prover->expansions);
        prover->is_late = status == INTERRUPTED;
        if (status != STATUS_OK) stop(prover, status == INTERRUPTED ? STATUS_OK : status);
    }
    if (prover->work >= prover->max_work) stop(prover, STATUS_OK);
    prover->routes.size = 0;
    prover->generator->generate(&prover->rules->movement, &node->state, &prover->routes);
    if (prover->routes.status != STATUS_OK) stop(prover, prover->routes.status);
    size_t count = prover->routes.size;
    if (prover->has_stopped || !make_room(prover, &prover->children, count, sizeof(Node))) return 0;
    prover->work += count;
    Node *children = ITEM(Node, prover->children, prover->children.size);
    for (size_t i = 0; i < count; i++) {
        make_child(prover, node, &ITEM(Route, prover->routes, i)->move, floor, budget, &children[i]);
        if (prover->has_stopped) return 0;
        if (!node->attacker_moves && children[i].lower == NEVER) count = i + 1; /* it needs no other move */
    }
    prover->children.size += count;
    return count;
}

/* The lowest is searched first. */
INLINE uint32_t order_of(const Node *child, int budget) {
    if (child->attacker_moves) return NEVER - child->lower;
    return child->upper <= budget ? 0 : child->lower + 1u;
}

static Result search(Prover *prover, Node node, int budget, const Visit *path);

static Result search_moves(Prover *prover, const Node *node, int budget, const Visit *path) {
    bool watched = is_watched(prover->rules, node);
    Visit visit = {node->key, path};
    size_t first = prover->children.size;
    size_t count = expand(prover, node, watched ? MIN(node->floor, node->classical) : node->floor, budget);
    for (size_t i = 0; i < count; i++) {
        Node *child = ITEM(Node, prover->children, first + i);
        if (child->lower <= budget && child->upper > budget) recall(prover, child);
        child->order = order_of(child, budget);
        if (!node->attacker_moves && child->lower == NEVER) count = i + 1;
    }
    Result best = {node->attacker_moves ? NEVER : 0, false};
    for (size_t tried = 0; tried < count && !prover->has_stopped; tried++) {
        Node *children = ITEM(Node, prover->children, first), *next = children;
        for (size_t i = 1; i < count; i++) next = children[i].order < next->order ? &children[i] : next;
        next->order = NONE;
        Result result = search(prover, *next, budget, watched ? &visit : path);
        if ((result.plies <= budget) == node->attacker_moves) {
            best = result;
            break;
        }
        best.plies = node->attacker_moves ? MIN(best.plies, result.plies) : MAX(best.plies, result.plies);
        best.depends_on_path |= result.depends_on_path;
    }
    prover->children.size = first;
    return (Result){MIN(best.plies + 1, NEVER), best.depends_on_path};
}

static Result search(Prover *prover, Node node, int budget, const Visit *path) {
    if (node.lower <= budget && node.upper > budget) recall(prover, &node);
    if (node.lower > budget) return (Result){node.lower, false};
    Result result = {node.upper, false};
    if (node.upper > budget) {
        result = search_moves(prover, &node, budget - 1, path);
        if (result.plies <= budget) raise_counts(prover->rules, &node.counts, result.plies);
        Entry *entry = entry_for(prover, &node);
        if (!entry) return result;
        if (result.plies <= budget)
            entry->upper = (uint16_t)MIN(entry->upper, result.plies);
        else if (!result.depends_on_path)
            entry->lower = (uint16_t)MAX(entry->lower, result.plies);
    }
    int times = 0;
    for (; path && result.plies <= budget; path = path->before) times += path->key == node.key;
    if (times && node.follows_history) times += times_in_history(prover, node.key);
    return times && times + 1 >= prover->rules->repetition_limit ? (Result){NEVER, true} : result;
}

static void enqueue(Prover *prover, uint32_t at) {
    Assumption *assumption = ITEM(Assumption, prover->assumptions, at);
    if (assumption->is_queued || assumption->is_refuted || !make_room(prover, &prover->recheck, 1, sizeof at)) return;
    *ITEM(uint32_t, prover->recheck, prover->recheck.size++) = at;
    assumption->is_queued = true;
}

static uint32_t assume_drawn(Prover *prover, const Node *node) {
    Entry *entry = entry_for(prover, node);
    if (entry && entry->assumption == NONE && make_room(prover, &prover->assumptions, 1, sizeof(Assumption))) {
        entry->assumption = (uint32_t)prover->assumptions.size++;
        *ITEM(Assumption, prover->assumptions, entry->assumption) = (Assumption){*node, NONE, false, false};
    }
    return entry ? entry->assumption : NONE;
}

static void depend_on(Prover *prover, const Node *child, uint32_t parent) {
    if (child->lower == NEVER) return;
    uint32_t at = child->support == NONE ? assume_drawn(prover, child) : child->support;
    if (prover->links.size >= LINKS_FOR_EACH_ENTRY * prover->max_entries) stop(prover, STATUS_OK);
    if (prover->has_stopped || !make_room(prover, &prover->links, 1, sizeof(Link))) return;
    Assumption *support = ITEM(Assumption, prover->assumptions, at);
    *ITEM(Link, prover->links, prover->links.size) = (Link){parent, support->first_dependent};
    support->first_dependent = (uint32_t)prover->links.size++;
}

INLINE uint32_t safety_of(const Node *child) {
    return child->lower == NEVER ? NONE : child->lower + (child->support == NONE ? 0u : NEVER);
}

static void check_assumption(Prover *prover, uint32_t at) {
    Assumption *assumption = ITEM(Assumption, prover->assumptions, at);
    bool attacker_moves = assumption->node.attacker_moves, has_won_child = false;
    size_t count = expand(prover, &assumption->node, NEVER, NEVER);
    Node *children = prover->children.items, *safest = NULL;
    prover->children.size = 0;
    for (Node *child = children; child < children + count; child++) {
        if (child->lower < NEVER && child->upper == NEVER) recall(prover, child);
        if (child->upper < NEVER || child->is_won)
            has_won_child = true;
        else if (!safest || safety_of(child) > safety_of(safest))
            safest = child;
    }
    if (prover->has_stopped) return;
    if (attacker_moves ? has_won_child : !safest) {
        assumption->is_refuted = true;
        for (uint32_t link = assumption->first_dependent; link != NONE; link = ITEM(Link, prover->links, link)->next)
            enqueue(prover, ITEM(Link, prover->links, link)->assumption);
    } else if (attacker_moves) {
        for (size_t i = 0; i < count; i++) depend_on(prover, &children[i], at);
    } else {
        depend_on(prover, safest, at);
    }
}

static bool has_refuge(Prover *prover, const Node *node, uint64_t until) {
    uint32_t root = assume_drawn(prover, node);
    while (!prover->has_stopped && !ITEM(Assumption, prover->assumptions, root)->is_refuted) {
        if (!prover->recheck.size && prover->checked == prover->assumptions.size) return true;
        if (prover->work >= until) break;
        List *recheck = &prover->recheck;
        uint32_t at = recheck->size ? *ITEM(uint32_t, *recheck, --recheck->size) : prover->checked++;
        ITEM(Assumption, prover->assumptions, at)->is_queued = false;
        check_assumption(prover, at);
        if (prover->has_stopped) enqueue(prover, at); /* for a later call */
    }
    return false;
}

static bool is_drawn(Prover *prover, const Node *root, uint64_t until) {
    const Rules *rules = prover->rules;
    if (!rules->move_limit || rules->move_limit > SHORT_MOVE_LIMIT || men_can_stall(rules))
        return has_refuge(prover, root, until);
    uint64_t max_work = prover->max_work;
    prover->max_work = MIN(until, max_work);
    bool is_never_won = search(prover, *root, MAX_DEPTH, NULL).plies == NEVER && !prover->has_stopped;
    prover->max_work = max_work;
    prover->has_stopped = prover->status != STATUS_OK || prover->is_late;
    return is_never_won;
}

int prove(Prover *prover, const State *state, const DrawCounters *counters, Origin origin, int value, int within) {
    const Rules *rules = prover->rules;
    uint16_t classical = (uint16_t)(value - 1);
    Node root = {.state = *state, .classical = classical, .lower = classical, .upper = NEVER,
                 .floor = NEVER, .attacker_moves = mover_wins(rules, value), .follows_history = origin != NO_HISTORY};
    prover->has_stopped = prover->status != STATUS_OK;
    look_up(prover, state, &root.key, false);
    if (origin == LAST_OF_HISTORY) root.key |= ROOT_FLAG;
    set_counts(prover, &root, counters);
    if (root.upper < NEVER) return root.upper;
    int budget = root.lower;
    while (budget <= MIN(within, MAX_DEPTH)) {
        uint64_t start = prover->work;
        int plies = search(prover, root, budget, NULL).plies;
        if (prover->has_stopped) return UNDECIDED;
        if (plies <= budget || plies == NEVER) return plies;
        budget = plies;
        uint64_t until = prover->work + DRAW_SHARE * (prover->work - start);
        if (within == NEVER && is_drawn(prover, &root, until)) return NEVER;
    }
    if (budget > within || budget == NEVER) return budget;
    return has_refuge(prover, &root, UINT64_MAX) ? NEVER : UNDECIDED;
}

void free_prover(Prover *prover) {
    List *lists[] = {&prover->routes, &prover->children, &prover->assumptions, &prover->links, &prover->recheck};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) free_list(lists[i]);
    free(prover->history);
    free(prover->table);
}
