"""Runs one program over many settings."""

from .rows import Row, Rows
from .running import sweep

__all__ = ["Row", "Rows", "sweep"]
