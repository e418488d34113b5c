"""Options that several commands share."""

import argparse
from datetime import date

LOWEST_RATE, HIGHEST_RATE = 0.001, 0.1


def rate(text: str) -> float:
    value = float(text)
    if not LOWEST_RATE <= value <= HIGHEST_RATE:
        raise argparse.ArgumentTypeError(f"must be from {LOWEST_RATE} to {HIGHEST_RATE}, such as 0.005 for 0.5%")
    return value


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def day(text: str) -> date:
    try:
        return date.fromisoformat(text + "-01" * (2 - text.count("-")))
    except ValueError:
        raise argparse.ArgumentTypeError("must be a year, month or day, such as 2024, 2024-06 or 2024-06-30") from None
