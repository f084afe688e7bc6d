"""A go-ahead that points back at a statement: "we are gathering in the lounge, so go on ahead"."""

from vln_ros.language.parsing.speech.parts import Part
from vln_ros.language.parsing.wording.patterns import search
from vln_ros.language.parsing.wording.phrases import BE, END, EVENT, THING
from vln_ros.language.parsing.wording.text import Word

_CLOSE = f"[without (me | us) | first | then] {END}"
_COMING = (
    f"^ [you [can | should]] (come [on] [over | along | in | down | up | round | through] [here | to (me | us)]"
    f" | (go | head | get) [on] (over | along | round) | (join | meet | find) (me | us) [t?here]) {_CLOSE}"
)
_SETTING_OFF = f"^ [you [can | should]] ((go | head | run | drive) [on] [ahead | off] | continue) {_CLOSE}"
_NOT_NOW = (
    r"not | never | no | nobody | was | were | had | done | finished | later | tomorrow | tonight | (on | next) \w+day"
)
_PEOPLE = "(i | we | they | everyone | everybody)"
_VENUE = f"[over | down | up | out | here] (in | at | by | near) <{THING} [(in | by | near | next to) the {THING}]>"
_GATHERING = (
    r"(gather\w* | meet\w* | assembl\w+ | conven\w+ | regroup\w* | starting | setting up | held | happening"
    f" | (having | serving | holding) ...2 {EVENT} | served | waiting) [up]"
)


def place_invited_to(statement: Part, go_ahead: Part) -> list[Word]:
    """Empty unless it is surely where to go. "We are in the lounge, go ahead" may only say where the robot is."""
    is_coming = search(_COMING, go_ahead.words)
    if not (is_coming or search(_SETTING_OFF, go_ahead.words)):
        return []
    if search(_NOT_NOW, statement.words):
        return []
    venues = [f"({BE} | am | will | {_PEOPLE}) [all | going to] {_GATHERING} {_VENUE}", f"{_PEOPLE} will be {_VENUE}"]
    if is_coming or search("so | on ahead", [*go_ahead.lead, *go_ahead.words]):
        venues.append(rf"({_PEOPLE} | {EVENT}) ({BE} | am) [all] [\w+ing] {_VENUE}")
    found = search(venues, statement.words)
    return found[1] if found else []
