"""The fixed words that describe a fact. Commands declare them, so this module must load quickly."""

from typing import Literal, get_args

Priority = Literal["P0", "P1", "P2"]
Category = Literal["profile", "preference", "entity", "pattern", "case", "event"]
Sharing = Literal["private", "shared", "everywhere"]
Tier = Literal["peripheral", "working", "core"]
Action = Literal["insert", "replace", "coexist", "renew", "skip_duplicate", "filtered"]

PRIORITIES: tuple[Priority, ...] = get_args(Priority)
SHARINGS: tuple[Sharing, ...] = get_args(Sharing)
CATEGORIES: tuple[Category, ...] = get_args(Category)
# What happened stays true when something else happens, so these pile up and never replace each other.
CUMULATIVE: tuple[Category, ...] = ("case", "event")
