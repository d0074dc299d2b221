/* Perft's hash table. An entry holds the whole position, so a hit is never wrong, and threads
 * take a lock to touch a bucket, so an entry is never half written. */
#pragma once

#include "../engine/bitboard.h"

#include <string.h>

#if HAS_GNU_EXTENSIONS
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
/* A key is some words, of which the first has the depth in its top byte. */
#define DEPTH_SHIFT 56

/* An entry is a key and its leaves. A bucket is two: the deepest subtree seen, and the latest. */
typedef struct {
    uint64_t *words;
    uint64_t buckets; /* at most 2^32 */
    long locks[LOCK_COUNT];
} Table;

INLINE size_t bucket_words(int key_words) { return 2 * ((size_t)key_words + 1); }

INLINE uint64_t slot_of(const Table *table, const uint64_t *key, int key_words) {
    uint64_t hash = 0;
    UNROLLED for (int i = 0; i < key_words; i++)
        hash = (hash ^ hash >> 29 ^ key[i]) * 0xbf58476d1ce4e5b9u;
    return (hash >> 32) * table->buckets >> 32;
}

INLINE uint64_t *bucket_at(const Table *table, uint64_t slot, int key_words) {
    return table->words + slot * bucket_words(key_words);
}

INLINE bool key_matches(const uint64_t *entry, const uint64_t *key, int key_words) {
    uint64_t differences = 0;
    UNROLLED for (int i = 0; i < key_words; i++) differences |= entry[i] ^ key[i];
    return !differences;
}

/* Neither function waits for a busy lock: a miss only costs time. */
INLINE bool probe(Table *table, const uint64_t *key, int key_words, uint64_t *leaves) {
    uint64_t slot = slot_of(table, key, key_words);
    if (!TRY_LOCK(&table->locks[slot % LOCK_COUNT])) return false;
    const uint64_t *entry = bucket_at(table, slot, key_words);
    if (!key_matches(entry, key, key_words)) entry += key_words + 1;
    bool found = key_matches(entry, key, key_words);
    *leaves = entry[key_words];
    UNLOCK(&table->locks[slot % LOCK_COUNT]);
    return found;
}

INLINE void store(Table *table, const uint64_t *key, int key_words, uint64_t leaves) {
    uint64_t slot = slot_of(table, key, key_words);
    if (!TRY_LOCK(&table->locks[slot % LOCK_COUNT])) return;
    uint64_t *deepest = bucket_at(table, slot, key_words), *entry = deepest + key_words + 1;
    if (key[0] >> DEPTH_SHIFT >= deepest[0] >> DEPTH_SHIFT) {
        memcpy(entry, deepest, ((size_t)key_words + 1) * sizeof(uint64_t));
        entry = deepest;
    }
    memcpy(entry, key, (size_t)key_words * sizeof(uint64_t));
    entry[key_words] = leaves;
    UNLOCK(&table->locks[slot % LOCK_COUNT]);
}
