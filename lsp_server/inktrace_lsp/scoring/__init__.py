"""The worker's side: buffers in, marks out. The only part of the server that imports the engine."""
