"""Inventory helpers. Model-written example for inktrace."""

import json
import logging
from pathlib import Path

logger = logging.getLogger(__name__)


def load_inventory(path: Path) -> dict[str, int]:
    """Load the inventory from a JSON file.

    Args:
        path: Path to the inventory file.

    Returns:
        A dictionary mapping item names to quantities, or an empty dict if the file is missing.

    Raises:
        ValueError: If the file does not contain valid JSON.
    """
    # Handle missing files gracefully (e.g., on first run)
    if not path.exists():
        logger.warning(f"Inventory file not found: {path}")
        return {}

    try:
        data = json.loads(path.read_text(encoding="utf-8"))
    except json.JSONDecodeError as e:
        raise ValueError(f"Failed to parse inventory file: {e}") from e

    # Filter out invalid entries (non-integer quantities)
    return {name: quantity for name, quantity in data.items() if isinstance(quantity, int)}


def reserve_items(inventory: dict[str, int], order: dict[str, int]) -> dict[str, int]:
    """Reserve the items of an order without mutating the original inventory.

    This ensures that a partially fulfilled order never leaves the inventory in an
    inconsistent state — either every item is reserved, or none is.

    Args:
        inventory: Current stock levels, keyed by item name.
        order: Requested quantities, keyed by item name.

    Returns:
        A new dictionary with the updated stock levels.
    """
    # Validate the entire order first so we fail fast (before any changes are made)
    missing = [name for name, quantity in order.items() if inventory.get(name, 0) < quantity]
    if missing:
        raise ValueError(f"Insufficient stock for: {', '.join(sorted(missing))}")

    # Create a copy to avoid mutating the caller's data
    updated = dict(inventory)
    for name, quantity in order.items():
        updated[name] -= quantity
    return updated


def test_reserve_items_preserves_original_inventory() -> None:
    """Test that reserving items does not modify the original inventory (regression test)."""
    # Create an inventory with multiple items
    inventory = {"bolt": 10, "nut": 4}

    # Reserve a subset of the available stock
    result = reserve_items(inventory, {"bolt": 3})

    # Verify the result reflects the reservation
    assert result == {"bolt": 7, "nut": 4}, "Reserved items should be deducted"

    # Verify the original is unchanged (no side effects)
    assert inventory["bolt"] == 10, "Original inventory should remain unchanged"
