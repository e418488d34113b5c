"""Corpora, fitting and evaluation. Only `inktrace train` and `inktrace evaluate` import this package."""
