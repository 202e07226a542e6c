"""The findings about queues and workers. Loaded only for an edit that concerns them."""
