"""What the code in a function does: its calls, writes, locals and expressions."""
