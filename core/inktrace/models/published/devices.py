"""Chooses where a network runs, and in what precision."""

import os

import psutil
import torch

from inktrace.errors import InktraceError

_HEADROOM = 1.15
"""For activations, on top of the weights."""


def devices() -> list[str]:
    """Those that may be used, best first."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [device for device, is_there in present.items() if is_there]
    wanted = os.environ.get("INKTRACE_DEVICE")
    if wanted and wanted not in usable:
        raise InktraceError(f"INKTRACE_DEVICE is {wanted!r}, but this machine has: {', '.join(usable)}")
    return [wanted] if wanted else usable


def precision(device: str, stored: torch.dtype | None) -> torch.dtype:
    """Half precision is safe for weights that were published in it. Others may overflow, and a CPU gains nothing."""
    if device == "cpu" or stored not in (torch.float16, torch.bfloat16):
        return torch.float32
    if stored == torch.bfloat16 and not has_bfloat16(device):
        return torch.float32
    return stored


def has_bfloat16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "mps" and torch.backends.mps.is_macos_or_newer(14, 0)


def free_bytes(device: str) -> int:
    return int(torch.cuda.mem_get_info()[0] if device == "cuda" else psutil.virtual_memory().available)


def place(name: str, parameters: int, stored: torch.dtype | None) -> tuple[str, torch.dtype]:
    """The best device with room. Checked beforehand, since a system that runs out of memory kills without a word."""
    for device in devices():
        dtype = precision(device, stored)
        needed, free = parameters * dtype.itemsize * _HEADROOM, free_bytes(device)
        if needed <= free:
            return device, dtype
    raise InktraceError(f"too little memory for {name}: it needs {needed / 1e9:.1f} GB and {free / 1e9:.1f} GB is free")
