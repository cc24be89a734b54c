"""The plainest pairs: a bare new value, a passing event, a partly outdated note and a brief answer.

A row of frames opens with its values. Each later field is a mark and then frames, with | between them:
= states the value, ? asks for it, + outdates it, ~ perhaps does, and - leaves it true.
In a frame {v} is the value, {w} is another, and {x} and {y} are two names.
"""

import string
from collections.abc import Callable
from functools import cache
from random import Random

from training import change_examples, sources
from training.change_examples import TARGETS, Pair

Frames = dict[str, list[str]]
Slots = dict[str, str]

_FIRST_PERSON = {"I": "I", "me": "me", "my": "my", "s": "", "am": "am", "do": "do"}
_TASTES = ["figs", "jazz", "running", "cheese", "winter", "poetry", "curry", "skiing", "cats", "football"]
_THINGS = ["Box", "Bin", "Pallet", "Node", "Parcel", "Rack", "The job", "Tenant", "Device", "Item", "Batch"]
_LABELLED = [
    "{t} {s} is in aisle {v}.",
    "{t} {s} is on shelf {v}.",
    "{t} {s} is at dock {v}.",
    "{t} {s} now weighs {v} kg.",
    "The {s} worker now listens on port {v}.",
    "The {s} service now uses port {v}.",
    "The {s} queue holds {v} items.",
]
_MEASURED = ["The {s} limit is {v}.", "The {s} fee is {v}.", "{s} delay: {v} minutes", "The {s} code is {v}."]


def epoch(random: Random) -> list[Pair]:
    """A fresh draw of each kind."""
    draws: list[tuple[Callable[[Random], Pair], int]] = [
        (_attribute, 1100),
        (_event, 700),
        (_compound, 200),
        (_answer, 300),
        (_lookalike, 280),
        (_namesake, 100),
    ]
    return [change_examples.restyled(draw(random), random) for draw, count in draws for _ in range(count)]


def _namesake(random: Random) -> Pair:
    """Two people whose names differ by a letter or so."""
    values, frames = random.choice(_rows("attributes.tsv")[:8])
    names = random.sample(_pick("namesake", random).split("/"), 2)
    slots, state, same = _values(values, random), random.choice(frames["="]), random.random() < 0.3
    older = _filled(state, slots | _third_person(names[0]))
    newer = _filled(state.replace("{v}", "{w}"), slots | _third_person(names[0 if same else 1]))
    return Pair(older, newer, float(same))


def _attribute(random: Random) -> Pair:
    """Something of which a person has one at a time."""
    rows = _rows("attributes.tsv")
    values, frames = random.choice(rows + rows[:5])  # Homes and jobs come first, and matter most.
    slots = _values(values, random) | {"x": random.choice(_TASTES)}
    before, after = _person(random)
    state = random.choice(frames["="])
    older = _filled(state, slots | before)
    if random.random() < 0.12 and "/" not in values:
        older = f"{_filled(random.choice(frames['?']), slots | before)} {slots['v']}"
    state = random.choice([state, *frames["="]])
    swap = state.replace("{v}", "{w}")
    if random.random() < 0.2:
        swap = swap.removesuffix(".") + " now."
    other_values, other = random.choice([row for row in rows if row[0] != values])
    kind = random.choices(["swap", "+", "-", "repeat", "person", "attribute"], [34, 11, 27, 7, 15, 6])[0]
    if kind == "person":
        someone = random.choice([_pick("name", random), f"my {_pick('relative', random)}'s friend"])
        if before is _FIRST_PERSON or random.random() < 0.4:
            someone = random.choice([someone, f"my {_pick('relative', random)}"])
        frame = random.choice([swap, swap, *frames["+"][:1]])
        same = f" {someone} " in f" {before['I']} "
        return Pair(older, _filled(frame, slots | _third_person(someone)), float(same))
    if kind == "attribute" and not {"@job", "@firm"} & {values, other_values}:
        slots |= _values(other_values, random)
        return Pair(older, _filled(random.choice(other["="]), slots | after), 0.0)
    frame = random.choice(frames[kind]) if kind in TARGETS else swap if kind == "swap" else state
    return Pair(older, _filled(frame, slots | after), float(kind in ("swap", "+")))


def _compound(random: Random) -> Pair:
    """Two facts in one note. A change to one of them leaves the other true."""
    rows = _rows("attributes.tsv")
    values, frames = random.choice(rows + 2 * rows[:4])
    slots = _values(values, random) | {"x": random.choice(_TASTES)}
    slots |= random.choice([_FIRST_PERSON, _FIRST_PERSON, _third_person("User")])
    extra = random.choice(
        [
            "own{s} three hens",
            "speak{s} Polish",
            "play{s} the cello",
            "keep{s} a tortoise",
            "{am} allergic to wasps",
            "collect{s} stamps",
            "{have} a daughter",
            "{have} two dogs",
            "{have} a boat",
            "coach{es} hockey",
        ]
    )
    slots |= {"have": "has", "es": "es"} if slots["s"] else {"have": "have", "es": ""}
    state = random.choice(frames["="])
    parts = random.sample([state.removesuffix("."), "{I} " + extra], 2)
    if all(part.startswith("{I} ") for part in parts) and random.random() < 0.8:
        parts[1] = parts[1].removeprefix("{I} ")
    newer, target = random.choices(
        [
            (state.replace("{v}", "{w}"), 0.45),
            (random.choice(frames["+"]), 0.45),
            (random.choice([state, *frames["-"]]), 0.0),
        ],
        weights=[3, 5, 2],
    )[0]
    return Pair(_filled(" and ".join(parts) + ".", slots), _filled(newer, slots), target)


def _event(random: Random) -> Pair:
    rows = _rows("events.tsv")
    values, frames = random.choice(rows + rows[-2:])  # The last are tools that are rivals, and that are not.
    slots = _values(values, random, either_way=(values, frames) in rows[-2:]) | _names(random)
    marks = [mark for mark in "++~~~-----" if mark in frames]
    mark = random.choice(marks)
    older, newer = random.choice(frames["="]), random.choice(frames[mark])
    return Pair(_filled(older, slots), _filled(newer, slots), TARGETS[mark])


def _answer(random: Random) -> Pair:
    """Here a + frame states a value, so it outdates an answer that gave another."""
    values, frames = random.choice(_rows("answers.tsv"))
    slots = _values(values, random) | _names(random)
    older = f"{random.choice(frames['?']).format(**slots)} {slots['v']}"
    state = random.choice(frames["+"])
    newer, target = random.choices(
        [(state.replace("{v}", "{w}"), 1.0), (state, 0.0), (random.choice(frames["-"]), 0.0)], [5, 2, 3]
    )[0]
    return Pair(older, newer.format(**slots), target)


def _lookalike(random: Random) -> Pair:
    """Subjects that differ by a letter, by the order of their letters, or as opposites."""
    if random.random() < 0.25:
        frame, subjects = random.choice(_MEASURED), _pick("lookalike", random).split("/")
        random.shuffle(subjects)
    else:
        letters = random.sample(string.ascii_lowercase, random.randint(3, 5))
        moved, place = letters.copy(), random.randrange(len(letters) - 1)
        moved[place : place + 2] = letters[place + 1], letters[place]
        other = random.choice([moved, moved, letters[1:] + letters[:1], [*letters[:-1], letters[0]]])
        frame, subjects = random.choice(_LABELLED), ["".join(letters), "".join(other)]
    same, thing, slots = random.random() < 0.3, random.choice(_THINGS), _values("2..99", random)
    older = frame.format(t=thing, s=subjects[0], v=slots["v"])
    return Pair(older, frame.format(t=thing, s=subjects[0 if same else 1], v=slots["w"]), float(same))


def _person(random: Random) -> tuple[Slots, Slots]:
    """One person, as the older note and the newer one name them."""
    name, relative = _pick("name", random), f"my {_pick('relative', random)}"
    if random.random() < 0.45:
        return _FIRST_PERSON, _FIRST_PERSON
    alike = [(one, one) for one in ("User", "User", "the user", name, relative)]
    before, after = random.choice([*alike, (f"{relative} {name}", name), (f"{relative} {name}", name)])
    return _third_person(before), _third_person(after)


def _third_person(name: str) -> Slots:
    return {"I": name, "me": name, "my": f"{name}'s", "s": "s", "am": "is", "do": "does"}


def _values(values: str, random: Random, either_way: bool = True) -> Slots:
    """Two values, from @a list of fillers, one of some a/b pairs, or whatever `two` takes."""
    if "/" in values and all(one.count("/") == 1 for one in values.split("|")):
        both = random.choice(values.split("|")).split("/")
        return dict(zip("vw", random.sample(both, 2) if either_way else both, strict=True))
    if not values.startswith("@"):
        return dict(zip("vw", change_examples.two(values, random), strict=True))
    first = second = _pick(values[1:], random)
    while second == first:
        second = _pick(values[1:], random)
    return {"v": first, "w": second}


def _names(random: Random) -> Slots:
    return {"x": _made_up(random), "y": _made_up(random)}


def _pick(kind: str, random: Random) -> str:
    filler = random.choice(_fillers()[kind])
    return _made_up(random) if filler == "*" else filler


def _made_up(random: Random) -> str:
    syllables = [random.choice("bdfghklmnprstvz") + random.choice("aeiou") for _ in range(2)]
    return ("".join(syllables) + random.choice(["", "n", "rk", "by", "ton", "ld", "x"])).capitalize()


def _filled(frame: str, slots: Slots) -> str:
    text = frame.format(**slots).format(**slots)  # A value may be a verb, with a slot of its own.
    return text[0].upper() + text[1:]


@cache
def _fillers() -> Frames:
    return {kind: fillers.split("|") for kind, fillers in sources.all_rows("fillers.tsv")}


@cache
def _rows(name: str) -> list[tuple[str, Frames]]:
    return [
        (values, {field[0]: field[1:].split("|") for field in fields})
        for values, *fields in sources.all_rows(name)
    ]
