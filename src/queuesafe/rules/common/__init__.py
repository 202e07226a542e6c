"""What the rules share, and the loop that runs them."""
