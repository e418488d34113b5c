"""Text in, number out."""
