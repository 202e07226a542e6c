"""`queuesafe list`: what one revision stores."""
