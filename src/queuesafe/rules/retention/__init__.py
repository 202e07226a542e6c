"""Keeps the findings that a waiting payload can meet, and adds those that only an older one can."""
