"""Pairs whose words leave it open whether anything changed, and notes of several sentences."""

from random import Random

from training import change_examples, sources
from training.change_examples import Pair, two

_USES = ["We use {}.", "We use {}.", "I use {}.", "Use {}.", "The project uses {}.", "This repo uses {}."]
_USES += ["We're on {}.", "Always use {}.", "The team prefers {}.", "User uses {}."]
_USES_FOR = ["We use {} for {job}.", "Use {} for {job}.", "For {job} the project uses {}."]
_ONE_OF_MANY = ["My friend", "A friend", "A friend of mine", "My colleague", "My coworker", "My cousin"]
_ONE_OF_MANY += ["A client", "My classmate", "One of my students", "The user's friend", "My teammate"]
_ONLY_ONE = ["My mother", "My dad", "My wife", "My husband", "My sister", "My friend Noor", "My cousin Abe"]
_PLACES = "Lima|Perth|Bern|Accra|Hanoi|Quito|Cork|Split|Kyoto|Austin|Malmo|Leeds|Pune|Munich|Seville|Denver"
_ATTRIBUTES = [
    ("{} lives in {}.", _PLACES),
    ("{} lives in {}.", _PLACES),
    ("{} is based in {}.", _PLACES),
    ("{} works at {}.", "Siemens|Ikea|the council|Nokia|a bakery|Airbus|Shopify"),
    ("{} works as a {}.", "nurse|pilot|teacher|plumber|chemist|lawyer"),
    ("{} drives a {}.", "Volvo|Fiat|Tesla|Honda|Skoda"),
    ("{} is {}.", "24..70"),
]
_TIMES = ["in 2009", "in 2014", "in 2018", "in 2021", "in May", "in October", "last spring", "last month"]
_MOVES = ["I moved to {} {}.", "We moved to {} {}.", "User moved to {} {}.", "I relocated to {} {}."]
_TRIPS = ["I went to {} {}.", "I flew to {} {}.", "I visited {} {}.", "My aunt moved to {} {}."]


def epoch(random: Random) -> list[Pair]:
    draws = [(_rivals, 600), (_someone, 220), (_moves, 140), (_among_other_sentences, 450)]
    pairs = [draw(random) for draw, count in draws for _ in range(count)]
    for name, repeats in (("steps.tsv", 3), ("agent_notes.tsv", 2)):
        cases = change_examples.marked_cases(name, held_out=False)
        pairs += repeats * [pair for case in cases for pair in case.pairs()]
    return [change_examples.restyled(pair, random) for pair in pairs]


def _rivals(random: Random) -> Pair:
    """Two tools for one job are seldom used side by side. Tools for two jobs are."""
    (job, tools), (other_job, others) = random.sample(sources.written_rows("rivals.tsv", held_out=False), 2)
    (tool, rival), other = two(tools, random), random.choice(others.split("|"))
    names_the_job = random.random() < 0.15
    frame = random.choice(_USES_FOR if names_the_job else _USES)
    older = frame.format(tool, job=job)
    if random.random() < 0.5:
        return Pair(older, frame.format(rival, job=job), 1.0 if names_the_job else 0.5)
    return Pair(older, frame.format(other, job=other_job), 0.0)


def _someone(random: Random) -> Pair:
    """A friend who has no name may be another friend."""
    frame, values = random.choice(_ATTRIBUTES)
    people, target = (_ONE_OF_MANY, 0.4) if random.random() < 0.6 else (_ONLY_ONE, 1.0)
    who = random.choice(people)
    older, newer = (frame.format(who, value) for value in two(values, random))
    return Pair(older, newer, target)


def _moves(random: Random) -> Pair:
    """A move says where someone lives, until the next one."""
    (first, second), (earlier, later) = two(_PLACES, random), sorted(random.sample(range(len(_TIMES)), 2))
    move, moves_again = random.choice(_MOVES), random.random() < 0.6
    newer = (move if moves_again else random.choice(_TRIPS)).format(second, _TIMES[later])
    return Pair(move.format(first, _TIMES[earlier]), newer, float(moves_again))


def _among_other_sentences(random: Random) -> Pair:
    """A change is still one when both notes say other things too. Part of the older then holds."""
    while True:
        case = random.choice(change_examples.writers_cases(held_out=False))
        changes = [text for text, target in case.later if target == 1]
        others = [text for text, target in case.later if target == 0]
        if changes and len(others) >= 2:
            break
    beside_older, beside_newer = random.sample(others, 2)
    changed = random.random() < 0.5
    older = [case.note, beside_older] if random.random() < 0.6 else [case.note]
    newer = [random.choice(changes), beside_newer] if changed else [beside_newer]
    if not changed and len(older) == 1:
        newer.append(beside_older)
    random.shuffle(newer)
    return Pair(" ".join(older), " ".join(newer), (0.6 if len(older) > 1 else 1.0) if changed else 0.0)
