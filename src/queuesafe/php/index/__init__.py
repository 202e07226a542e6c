"""Chooses which files to parse. It is the only place that searches PHP as text, and it decides no verdict."""
