"""A 64-bit hash that is the same in every process and every release."""

from collections.abc import Iterable

_64_BITS = 2**64 - 1


def hash_words(key: int, words: Iterable[int]) -> int:
    """Take each 64-bit word into a key, with one step of SplitMix64."""
    for word in words:
        key = (key ^ word) + 0x9E3779B97F4A7C15 & _64_BITS
        key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 & _64_BITS
        key = (key ^ key >> 27) * 0x94D049BB133111EB & _64_BITS
        key ^= key >> 31
    return key
