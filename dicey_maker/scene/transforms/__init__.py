"""Where objects are, how far they reach, and moving them."""
