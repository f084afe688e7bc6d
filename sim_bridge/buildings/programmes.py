"""What each kind of building is made of: its rooms, and what stands in them. Things are keys of the catalogue."""

from dataclasses import dataclass
from typing import Literal

CORRIDOR = "corridor"


@dataclass(frozen=True)
class Rows:
    """Things that stand free in the middle of a room, in runs of up to `run`, with aisles between and round."""

    things: tuple[str, ...]
    aisle_m: float = 1.2
    run: int = 1
    back_to_back: bool = False
    border_m: float = 1.2


@dataclass(frozen=True)
class Use:
    """A kind of room.

    Attributes:
        names: What it is called. The first is on its door. A name that two uses share means either.
        width_m: The least that it takes of a corridor's length.
        needs: What always stands along its walls. "a + b" stand side by side.
        may: What else might.
    """

    names: tuple[str, ...]
    width_m: float
    needs: tuple[str, ...]
    may: tuple[str, ...]
    rows: Rows | None = None
    flooring: Literal["carpet", "tiles", "boards", "vinyl", "concrete", "as the building"] = "as the building"
    ceiling_m: float = 2.7


@dataclass(frozen=True)
class Programme:
    """A kind of building. Its rooms are keys of `USES`.

    Attributes:
        rooms: Those off the corridors, in their proportions. The first five are dealt first.
        open_plans: Those that take a whole block, or the end of a wing.
        halls: Those that take one whole side of the building.
        door_m: The width of a single door.
    """

    rooms: tuple[str, ...]
    open_plans: tuple[str, ...]
    corridor: Use
    corridor_m: float
    halls: tuple[str, ...] = ()
    has_signs: bool = True
    room_depth_m: tuple[float, float] = (4.6, 5.4)
    door_m: float = 0.9


def _each(words: str) -> tuple[str, ...]:
    return tuple(words.split(", ")) if words else ()


def _corridor(may: str, flooring: Literal["carpet", "boards", "vinyl", "concrete"]) -> Use:
    return Use(("corridor", "hall", "hallway"), 0, (), _each(may), flooring=flooring)


_SAFETY = "fire extinguisher, first aid kit, noticeboard, wet floor sign, clock, radiator"
_GROCERIES = _each("cereal shelf, shelf of tins, shelf of bottles")

USES = {
    "office": Use(
        _each("office"),
        3.6,
        _each("desk"),
        _each("filing cabinet, bookshelf, potted plant, chair, coat stand, backpack, fan, safe, trash can, whiteboard"),
    ),
    "open-plan office": Use(
        _each("open-plan office, office, open office"),
        8,
        _each("photocopier, filing cabinet + filing cabinet"),
        _each("potted plant, whiteboard, water cooler, sofa, locker, office chair, wheelie bin, backpack, shredder"),
        Rows(_each("desk"), 1.1, 4, back_to_back=True, border_m=1.5),
    ),
    "meeting room": Use(
        _each("meeting room, conference room"),
        5.2,
        _each("whiteboard"),
        _each("television, flip chart, clock, potted plant, chair"),
        Rows(_each("meeting table")),
    ),
    "break room": Use(
        _each("break room, kitchen, kitchenette, staff kitchen"),
        4.2,
        _each("sink + microwave, fridge"),
        _each("coffee machine, vending machine, stool + stool, trash can, wheelie bin, water cooler, armchair"),
        flooring="tiles",
    ),
    "print room": Use(
        _each("print room, copy room"),
        3.2,
        _each("photocopier"),
        _each("shredder, wheelie bin, cardboard box, shelving unit, filing cabinet"),
    ),
    "server room": Use(
        _each("server room, IT room"),
        3.4,
        _each("server rack + server rack + server rack"),
        _each("fan, fire extinguisher, stepladder, office chair, cardboard box"),
        flooring="vinyl",
    ),
    "reception": Use(
        _each("reception, reception area"),
        5,
        _each("reception desk"),
        _each("sofa, armchair, potted plant, coat stand, suitcase, water cooler, clock"),
    ),
    "restroom": Use(
        _each("restroom, washroom, bathroom"),
        3,
        _each("toilet, bathroom sink"),
        _each("trash can, mop bucket, wet floor sign, radiator"),
        flooring="tiles",
    ),
    "storeroom": Use(
        _each("storeroom, storage room, supply room"),
        3.2,
        _each("shelving unit + shelving unit"),
        _each("cardboard box, stepladder, mop bucket, hand truck, suitcase, chair, traffic cone"),
        flooring="concrete",
    ),
    "locker room": Use(
        _each("locker room, changing room"),
        3.6,
        _each("locker + locker"),
        _each("bench, backpack, coat stand, bicycle, bathroom sink"),
        flooring="tiles",
    ),
    "patient room": Use(
        _each("patient room, side room"),
        4,
        _each("hospital bed"),
        _each("drip stand, patient monitor, armchair, walking frame, oxygen cylinder, wheelchair, suitcase, chair"),
    ),
    "ward bay": Use(
        _each("ward bay, open ward, patient room"),
        8,
        _each("drip stand + hospital bed, hospital bed + patient monitor, hospital bed + chair, hospital bed"),
        _each("hospital bed, privacy screen, medicine trolley, wheelchair, bathroom sink, walking frame, armchair"),
    ),
    "treatment room": Use(
        _each("treatment room, exam room"),
        4.2,
        _each("stretcher, medicine trolley"),
        _each("weighing scale, privacy screen, stool, oxygen cylinder, bathroom sink, patient monitor"),
    ),
    "nurses' station": Use(
        _each("nurses' station, nurses' office"),
        4.2,
        _each("desk, medicine trolley"),
        _each("filing cabinet, whiteboard, photocopier, office chair, clock"),
    ),
    "waiting room": Use(
        _each("waiting room, waiting area"),
        5.2,
        _each("row of seats, row of seats"),
        _each("television, vending machine, water cooler, potted plant, wheelchair, noticeboard, reception desk"),
    ),
    "grocery section": Use(
        _each("grocery section, food hall, food section"),
        14,
        _each("checkout, drinks fridge + drinks fridge"),
        _each("fruit stand, chest freezer, shopping trolley, shopping basket, cash machine, wet floor sign, checkout"),
        Rows(_GROCERIES, 1.7, 4, back_to_back=True, border_m=2.0),
        "tiles",
        3.4,
    ),
    "clothing section": Use(
        _each("clothing section, clothes department"),
        14,
        _each("checkout, shoe rack + shoe rack"),
        _each("mannequin, shoe rack, suitcase, backpack, bench, shopping basket, potted plant, armchair"),
        Rows(_each("clothes rail, clothes rail, clothes rail, mannequin"), 1.7, border_m=2.0),
        "boards",
        3.4,
    ),
    "stockroom": Use(
        _each("stockroom, storeroom, storage room"),
        5,
        _each("loaded pallet"),
        _each("pallet jack, hand truck, cardboard box, stepladder, wheelie bin, stack of pallets, shopping trolley"),
        Rows(_each("shelving unit"), 1.4, 3, back_to_back=True, border_m=1.8),
        "concrete",
    ),
    "storage hall": Use(
        _each("storage hall, racking area"),
        14,
        _each("roller door"),
        _each("forklift, pallet jack, stack of pallets, drum, stepladder, traffic cone, fire extinguisher, hand truck"),
        Rows(_each("pallet rack"), 2.2, 4, back_to_back=True, border_m=2.2),
        ceiling_m=4.8,
    ),
    "loading bay": Use(
        _each("loading bay, loading dock, goods-in area"),
        14,
        _each("roller door, roller door"),
        _each("forklift, pallet jack, traffic cone, wheelie bin, stack of tyres, drum + drum, hand truck, workbench"),
        Rows(_each("loaded pallet, loaded pallet, wooden crate, stack of pallets"), 2.4, 2, border_m=2.6),
        ceiling_m=4.8,
    ),
    "workshop": Use(
        _each("workshop, repair shop"),
        4.6,
        _each("workbench"),
        _each("tool chest, stack of tyres, drum, stool, stepladder, wooden crate, fan, bicycle"),
    ),
    "living room": Use(
        _each("living room, lounge, sitting room"),
        5,
        _each("sofa, television"),
        _each("armchair, fireplace, piano, floor lamp, potted plant, bookshelf, sofa, fan"),
        Rows(_each("coffee table"), 6),
    ),
    "kitchen": Use(
        _each("kitchen"),
        4.4,
        _each("stove + sink + microwave, fridge"),
        _each("trash can, coffee machine, stool + stool, clock, chair"),
        flooring="tiles",
    ),
    "dining room": Use(
        _each("dining room"),
        4.6,
        (),
        _each("grandfather clock, potted plant, chest of drawers, floor lamp, chair"),
        Rows(_each("dining table"), 6),
    ),
    "bedroom": Use(
        _each("bedroom"),
        4.2,
        _each("nightstand + bed + nightstand, wardrobe"),
        _each("chest of drawers, armchair, suitcase, backpack, radiator, fan"),
        flooring="carpet",
    ),
    "bathroom": Use(
        _each("bathroom"),
        3,
        _each("bathtub, toilet, bathroom sink"),
        _each("radiator, trash can, stool"),
        flooring="tiles",
    ),
    "study": Use(
        _each("study, home office"),
        3.4,
        _each("desk, bookshelf"),
        _each("armchair, filing cabinet, floor lamp, potted plant, safe"),
    ),
    "laundry room": Use(
        _each("laundry room, utility room"),
        3,
        _each("washing machine"),
        _each("bicycle, mop bucket, stepladder, cardboard box, wheelie bin"),
        flooring="tiles",
    ),
}

PROGRAMMES = {
    "home": Programme(
        _each("kitchen, bedroom, bathroom, study, dining room, bedroom, laundry room, living room, bedroom"),
        _each("living room"),
        _corridor("potted plant, coat stand, radiator, bench, grandfather clock, suitcase, backpack, chair", "boards"),
        1.9,
        has_signs=False,
        room_depth_m=(4.0, 4.6),
        door_m=0.8,
    ),
    "office": Programme(
        _each(
            "meeting room, break room, office, restroom, reception, print room, office, server room, office, "
            "storeroom, meeting room, office"
        ),
        _each("open-plan office"),
        _corridor(f"{_SAFETY}, water cooler, potted plant, wheelie bin, bench, defibrillator, locker", "carpet"),
        2.1,
    ),
    "ward": Programme(
        _each(
            "patient room, nurses' station, treatment room, restroom, waiting room, patient room, storeroom, "
            "patient room, break room, office, patient room, locker room"
        ),
        _each("ward bay"),
        _corridor(
            f"{_SAFETY}, hand sanitiser, wheelchair, stretcher, row of seats, defibrillator, oxygen cylinder, "
            "medicine trolley, vending machine",
            "vinyl",
        ),
        2.6,
        door_m=1.1,
    ),
    "shop": Programme(
        _each("office, break room, restroom, stockroom, locker room, storeroom, meeting room"),
        _each("stockroom"),
        _corridor(f"{_SAFETY}, cardboard box, hand truck, mop bucket, wheelie bin, water cooler", "vinyl"),
        2.1,
        _each("grocery section, clothing section"),
    ),
    "store": Programme(
        _each("workshop, office, restroom, break room, locker room, storeroom, print room"),
        _each("stockroom"),
        _corridor(f"{_SAFETY}, traffic cone, drum, hand truck, vending machine, defibrillator", "concrete"),
        2.4,
        _each("storage hall, loading bay"),
    ),
}
