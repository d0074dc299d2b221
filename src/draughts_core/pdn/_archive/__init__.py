"""What stands on the format: searching games, summing them up, and publishing them."""
