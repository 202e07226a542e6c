"""The GitHub Action: event, comment, status."""
