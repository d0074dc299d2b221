"""The C twin of the hot paths. It adds speed, and no rule."""
