"""Where jobs go, and which workers exist."""
