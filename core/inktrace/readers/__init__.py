"""A format in, units out, each with its exact place in the source."""
