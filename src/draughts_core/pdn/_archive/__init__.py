"""Working with games: walking, editing and searching them."""
