"""The kinds of network that can score a mark."""

from enum import StrEnum


class Engine(StrEnum):
    WRBF = "wrbf"
    GRBF = "grbf"
