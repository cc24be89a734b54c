"""Telling a country or a state from a town."""

import functools
from importlib import resources

_OTHERS = """uk, us, usa, america, england, scotland, wales, europe, asia, africa,
united states, united kingdom,
alabama, alaska, arizona, arkansas, california, colorado, connecticut, delaware, florida, hawaii, idaho,
illinois, indiana, iowa, kansas, kentucky, louisiana, maine, maryland, massachusetts, michigan, minnesota,
mississippi, missouri, montana, nebraska, nevada, new hampshire, new jersey, new mexico, north carolina,
north dakota, ohio, oklahoma, oregon, pennsylvania, rhode island, south carolina, south dakota, tennessee,
texas, utah, vermont, virginia, west virginia, wisconsin, wyoming"""


def is_region(name: set[str]) -> bool:
    """`name` is the place's words in lower case."""
    return frozenset(name) in _regions()


@functools.cache
def _regions() -> set[frozenset[str]]:
    table = resources.files("tzdata.zoneinfo").joinpath("iso3166.tab").read_text("utf-8")
    countries = [line.split("\t")[1] for line in table.splitlines() if not line.startswith("#")]
    return {frozenset(name.lower().partition("(")[0].split()) for name in countries + _OTHERS.split(",")}
