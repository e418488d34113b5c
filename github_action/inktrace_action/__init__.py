"""The GitHub Action: fetch with a token, scan without one, publish with it."""
