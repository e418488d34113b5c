"""`inktrace evaluate`: the figures in the model cards."""
