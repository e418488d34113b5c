"""Options that several commands share."""

import argparse

LOWEST_RATE, HIGHEST_RATE = 0.001, 0.1


def rate(text: str) -> float:
    value = float(text)
    if not LOWEST_RATE <= value <= HIGHEST_RATE:
        raise argparse.ArgumentTypeError(f"must be from {LOWEST_RATE} to {HIGHEST_RATE}, such as 0.005 for 0.5%")
    return value


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)
