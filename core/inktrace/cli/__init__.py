"""The `inktrace` command."""
