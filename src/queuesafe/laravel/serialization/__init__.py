"""Which keys and values are stored, and how they come back."""
