/* Perft's hash table. An entry holds the whole position, so a hit is never wrong, and threads
 * take a lock to touch a bucket, so an entry is never half written. */
#ifndef TABLE_H
#define TABLE_H

#include "../engine/kernel.h"

#if defined(__GNUC__)
#define TRY_LOCK(lock) (!__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
#define UNLOCK(lock) __atomic_store_n(lock, 0, __ATOMIC_RELEASE)
#define PREFETCH(address) __builtin_prefetch(address, 1)
#else
#include <intrin.h>
#define TRY_LOCK(lock) (!_InterlockedExchange(lock, 1))
#define UNLOCK(lock) _InterlockedExchange(lock, 0)
#define PREFETCH(address) (void)(address)
#endif

#define LOCK_COUNT 1024

typedef struct {
    Position key; /* with the depth above `own`, and the side above `enemy` */
    uint64_t leaves;
} Entry;

/* One cache line: the deepest subtree seen, and the latest. */
typedef struct {
    Entry deepest, latest;
} Bucket;

typedef struct {
    Bucket *buckets;
    uint64_t size; /* at most 2^32 */
    long locks[LOCK_COUNT];
} Table;

INLINE Position key_of(Position p, int side, int depth) {
    return (Position){p.own | (uint64_t)depth << BOARD_BITS, p.enemy | (uint64_t)side << BOARD_BITS,
                      p.kings};
}

INLINE uint64_t slot_of(const Table *table, Position key) {
    uint64_t hash = key.own * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 29 ^ key.enemy) * 0xbf58476d1ce4e5b9u;
    hash = (hash ^ hash >> 29 ^ key.kings) * 0x94d049bb133111ebu;
    return (hash >> 32) * table->size >> 32;
}

INLINE bool holds(const Entry *entry, Position key) {
    return entry->key.own == key.own && entry->key.enemy == key.enemy &&
           entry->key.kings == key.kings;
}

/* Neither function waits for a busy lock: a miss only costs time. */
INLINE bool look_up(Table *table, Position key, uint64_t *leaves) {
    uint64_t slot = slot_of(table, key);
    if (!TRY_LOCK(&table->locks[slot % LOCK_COUNT])) return false;
    const Bucket *bucket = &table->buckets[slot];
    const Entry *entry = holds(&bucket->deepest, key) ? &bucket->deepest : &bucket->latest;
    bool found = holds(entry, key);
    *leaves = entry->leaves;
    UNLOCK(&table->locks[slot % LOCK_COUNT]);
    return found;
}

INLINE void remember(Table *table, Position key, uint64_t leaves) {
    uint64_t slot = slot_of(table, key);
    if (!TRY_LOCK(&table->locks[slot % LOCK_COUNT])) return;
    Bucket *bucket = &table->buckets[slot];
    if (key.own >> BOARD_BITS >= bucket->deepest.key.own >> BOARD_BITS) {
        bucket->latest = bucket->deepest;
        bucket->deepest = (Entry){key, leaves};
    } else {
        bucket->latest = (Entry){key, leaves};
    }
    UNLOCK(&table->locks[slot % LOCK_COUNT]);
}

#endif
