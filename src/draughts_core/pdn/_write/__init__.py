"""From a game to PDN 3.0."""
