"""Real stored payloads: read from an export, reduced to their structure, and judged by the rules."""
