"""What Laravel queues, what it stores, and how it restores it."""
