"""What a rule set is made of, and the catalogue of them."""
