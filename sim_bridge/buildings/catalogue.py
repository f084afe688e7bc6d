"""Every kind of thing that a building may hold: its model, what people call it, and what else it would do for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from numpy.random import Generator

from sim_bridge.buildings.equipment import common, office, shop, store, ward
from sim_bridge.house.furniture import KINDS as HOUSEHOLD
from sim_bridge.house.furniture.living import seating
from sim_bridge.house.materials import Material
from sim_bridge.house.model import Model

Build = Callable[[Model, Generator, Material], None]

PAINTS = {
    "red": Material((0.8, 0.13, 0.12)),
    "blue": Material((0.14, 0.33, 0.78)),
    "green": Material((0.16, 0.56, 0.22)),
    "yellow": Material((0.96, 0.8, 0.12)),
}


@dataclass(frozen=True)
class Kind:
    """One entry of the catalogue.

    Attributes:
        synonyms: What it is called, besides its key.
        serves_as: The kinds that it is too, has as a part, or could fairly be called. It is a goal for those.
        painted: The kinds, its own among them or not, that take their colour from its paint.
    """

    build: Build
    synonyms: tuple[str, ...]
    serves_as: tuple[str, ...]
    painted: tuple[str, ...]


CATALOGUE: dict[str, Kind] = {}


def _add(names: str, build: Build | None = None, serves_as: str = "", painted: bool | str = False) -> None:
    """Lists are split at commas. With no `build` it is a house's, and `painted=True` is for all that it serves as."""
    key, *synonyms = _split(names)
    coloured = _split(painted) if isinstance(painted, str) else (key, *_split(serves_as)) if painted else ()
    CATALOGUE[key] = Kind(build or partial(_household, key), tuple(synonyms), _split(serves_as), coloured)


def _split(words: str) -> tuple[str, ...]:
    return tuple(words.split(", ")) if words else ()


def _household(key: str, model: Model, rng: Generator, paint: Material) -> None:
    HOUSEHOLD[key](model, rng)


def _upholstered(seats: int, model: Model, rng: Generator, paint: Material) -> None:
    seating(model, rng, Material(paint.colour, "fabric", 0.6), seats)


_add("armchair, easy chair", partial(_upholstered, 1), "chair", painted=True)
_add("bathroom sink, washbasin, hand basin", serves_as="sink")
_add("bathtub, bath, tub")
_add("bed, double bed")
_add("bicycle, bike")
_add("bookshelf, bookcase")
_add("chest of drawers, dresser")
_add("coffee table")
_add("dining table, dinner table", serves_as="chair")
_add("fireplace, hearth")
_add("floor lamp, standing lamp")
_add("fridge, refrigerator")
_add("grandfather clock", serves_as="clock")
_add("microwave, microwave oven")
_add("nightstand, bedside table")
_add("piano, upright piano")
_add("potted plant, plant, pot plant")
_add("sink", partial(_household, "kitchen sink"))
_add("sofa, couch, settee", partial(_upholstered, 3), painted=True)
_add("stove, cooker, oven")
_add("television, TV, telly")
_add("toilet, loo")
_add("trash can, bin, rubbish bin, garbage can")
_add("wardrobe")
_add("washing machine, washer")

_add("backpack, rucksack", common.backpack, painted=True)
_add("bench", common.bench)
_add("cardboard box", common.cardboard_box)
_add("chair", common.chair, painted=True)
_add("clock, wall clock", common.wall_clock)
_add("coat stand, coat rack, hat stand", common.coat_stand)
_add("coffee machine, coffee maker, espresso machine", common.coffee_machine)
_add("defibrillator, AED", common.defibrillator)
_add("fan, pedestal fan", common.fan)
_add("fire exit, emergency exit", common.fire_exit)
_add("fire extinguisher, extinguisher", common.fire_extinguisher)
_add("first aid kit, first aid box", common.first_aid_kit)
_add("locker", common.lockers, painted=True)
_add("mop bucket, mop", common.mop_bucket)
_add("noticeboard, bulletin board, pinboard", common.noticeboard)
_add("radiator, heater", common.radiator)
_add("stepladder, ladder", common.stepladder)
_add("stool, bar stool", common.stool, painted=True)
_add("suitcase", common.suitcase, painted=True)
_add("vending machine, snack machine", common.vending_machine, painted=True)
_add("water cooler, water dispenser", common.water_cooler)
_add("wet floor sign, caution sign", common.wet_floor_sign)
_add("wheelie bin, recycling bin", common.wheelie_bin, "trash can", painted=True)

_add("desk, workstation", office.workstation, "office chair, chair", painted="office chair, chair")
_add("filing cabinet, file cabinet", office.filing_cabinet, painted=True)
_add("flip chart, easel", office.flip_chart, "whiteboard")
_add("meeting table, conference table", office.meeting_table, "chair", painted="chair")
_add("office chair, swivel chair, desk chair", office.office_chair, "chair", painted=True)
_add("photocopier, copier, printer, copy machine", office.photocopier)
_add("reception desk, front desk", office.reception_desk, "desk")
_add("safe", office.safe)
_add("server rack, server cabinet", office.server_rack)
_add("shredder, paper shredder", office.shredder)
_add("whiteboard, dry-erase board", office.whiteboard)

_add("drip stand, IV pole, IV stand", ward.drip_stand)
_add("hand sanitiser, sanitizer dispenser, hand gel", ward.hand_sanitiser)
_add("hospital bed, patient bed", ward.hospital_bed, "bed")
_add("medicine trolley, medication cart, drugs trolley", ward.medicine_trolley, painted=True)
_add("oxygen cylinder, oxygen tank", ward.oxygen_cylinder)
_add("patient monitor, heart monitor, vital signs monitor", ward.patient_monitor)
_add("privacy screen, folding screen", ward.privacy_screen)
_add("row of seats", ward.waiting_seats, "chair, bench", painted=True)
_add("stretcher, gurney", ward.stretcher)
_add("walking frame, walker, zimmer frame", ward.walking_frame)
_add("weighing scale, scale", ward.scales)
_add("wheelchair", ward.wheelchair)

_add("cash machine, ATM, cashpoint", shop.cash_machine)
_add("cereal shelf, shelf of cereal boxes", partial(shop.shelves, goods="packets"), "shelving unit")
_add("checkout, till, cash register", shop.checkout)
_add("chest freezer, ice cream freezer", shop.chest_freezer)
_add("clothes rail, clothing rack", shop.clothes_rail, "coat stand")
_add("drinks fridge, drinks cooler", shop.drinks_fridge, "fridge, shelf of bottles")
_add("fruit stand, fruit display, produce stand", shop.fruit_stand)
_add("mannequin, shop dummy", shop.mannequin, painted=True)
_add("shelf of bottles, drinks shelf", partial(shop.shelves, goods="bottles"), "shelving unit")
_add("shelf of tins, canned food shelf", partial(shop.shelves, goods="tins"), "shelving unit")
_add("shoe rack, shoe display", shop.shoe_rack)
_add("shopping basket, basket", shop.baskets, painted=True)
_add("shopping trolley, shopping cart", shop.shopping_trolley)

_add("drum, barrel, oil drum", store.drum, painted=True)
_add("forklift, forklift truck", store.forklift)
_add("hand truck, sack truck, dolly", store.hand_truck, painted=True)
_add("loaded pallet, pallet of boxes", store.loaded_pallet, "cardboard box")
_add("pallet jack, pallet truck", store.pallet_jack)
_add("pallet rack, racking", store.pallet_rack, "cardboard box, loaded pallet, shelving unit")
_add("roller door, roller shutter, loading door", store.roller_door)
_add("shelving unit, storage shelf", store.metal_shelving, "cardboard box")
_add("stack of pallets, pile of empty pallets", store.empty_pallets)
_add("stack of tyres, pile of tires", store.tyres)
_add("tool chest, tool cabinet", store.tool_chest, painted=True)
_add("traffic cone, cone, safety cone", store.traffic_cone)
_add("wooden crate, crate", store.wooden_crate)
_add("workbench", store.workbench, "bench")
