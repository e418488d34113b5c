"""Where inktrace keeps things outside a project."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("INKTRACE_CACHE_DIR") or platformdirs.user_cache_dir("inktrace", appauthor=False))


def config_folder() -> Path:
    return Path(os.environ.get("INKTRACE_CONFIG_DIR") or platformdirs.user_config_dir("inktrace", appauthor=False))
