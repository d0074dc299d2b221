"""The choice of back end, and the public functions that stand on it."""
