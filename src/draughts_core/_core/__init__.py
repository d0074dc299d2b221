"""The rules in plain Python: the whole game, with no help from the C kernel."""
