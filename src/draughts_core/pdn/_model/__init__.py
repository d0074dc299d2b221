"""What a recorded game is made of."""
