"""Findings in, text for people or programs out."""
