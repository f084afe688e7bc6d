"""The other explanations of what is seen, in any kind of building. The lists are model-written.

They are not what can be asked for, which is anything. A phrase fits only if it holds its own against them.
"""

from importlib.resources import files


def _names(kind: str) -> tuple[str, ...]:
    return tuple(files(__name__).joinpath(f"{kind}.txt").read_text(encoding="utf-8").splitlines())


def _groups(kind: str) -> dict[str, frozenset[str]]:
    return {head: frozenset(members.split(", ")) for head, members in (each.split(": ") for each in _names(kind))}


SURFACES, THINGS, ROOMS, COLOURS = map(_names, ("surfaces", "things", "rooms", "colours"))
SORTS = _groups("sorts")
"""The entries that a more general name covers, where their spelling does not show it: a desk is a table."""

SYNONYMS = _groups("synonyms")
"""What else people call an entry. To the image model a dolly is a doll, and would lose to the entry for hand truck."""

PROMPT = "a photo of a {}."
TEXTS = tuple(map(PROMPT.format, (*SURFACES, *THINGS, *ROOMS, *(f"{colour} object" for colour in COLOURS))))
