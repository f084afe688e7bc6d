"""Plans in words, and tables of texts with the plans that they should give."""

import re

from vln_ros.core.plans.description import describe
from vln_ros.language.parsing.rules import read_plan


def in_full(text, places=()):
    return "; ".join(line.lstrip("0123456789. ") for line in describe(read_plan(text, places)))


def said(text):
    """The plan less the room that has been left, which every later step repeats."""
    return re.sub(r" outside the \w+( room)?", "", in_full(text))


def cases(table):
    """Each row is `text => plan`. It may go on in further lines, which are indented more."""
    rows = re.sub(r"\n {8}", " ", table).strip().splitlines()
    return [tuple(part.strip() for part in row.split("=>")) for row in rows]
