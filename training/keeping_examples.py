"""Messages in parts, each part labelled: N does not last, U lasts for the user, P for the project.

A statement's later sentences are labelled u and p, since they would not stand without the first.
"""

import re
from pathlib import Path
from random import Random

from training import sources
from training.base import text_ids
from wellkept.inference.passage import passage
from wellkept.language.chunks import sentences

CLASSES = "NUPup"
_UNLABELLED = "?"
_MARKED = re.compile(r"\{([UP]) (.*?)\}")
_FIRST_PERSON = re.compile(r"\b(I|[Mm]y|me)\b")
_TASTE = re.compile(r"\b(like|dislike|love|enjoy|prefer|fan|favorite|drawn|interest|appreciat|into\b|avoid)")

Parts = list[tuple[str, str]]


def written(held_out: bool) -> list[Parts]:
    whole = [[(label, text)] for label, text in sources.written_rows("statements.tsv", held_out)]
    return whole + [_parts(text) for (text,) in sources.written_rows("messages.tsv", held_out)]


def held_out_writer() -> list[Parts]:
    """Many of these state a fact only in passing."""
    return [_parts(text) for (text,) in sources.all_rows("held_out_messages.tsv")]


def epoch(outside: Path, random: Random) -> list[Parts]:
    """The written messages, alone and set among others, and a fresh draw of real ones."""
    messages = written(held_out=False)
    plain = [parts[0] for parts in messages if len(parts) == 1 and "\n" not in parts[0][1]]
    lasting = [part for part in plain if part[0] != "N"]
    passing = [
        part for part in plain if part[0] == "N" and len(part[1]) < 80 and not re.search('[:"]', part[1])
    ]
    requests = [part for part in passing if re.match(r"(?i)(can|what|how|why|which|where|is|does) ", part[1])]
    # People write their statements more carefully than their requests here, which must not be the clue.
    drawn = [[(label, _restyled(text, random))] for label, text in plain]
    drawn += [parts for parts in messages if len(parts) > 1 or "\n" in parts[0][1]] * 2
    for _ in range(280):
        parts = [
            *random.sample(lasting, random.choice([1, 1, 2])),
            *random.sample(requests, random.choice([1, 1, 2])),
        ]
        random.shuffle(parts)
        separator = random.choice([" ", " ", " ", "\n", "\n\n"])
        drawn.append([(label, _as_sentence(text) + separator) for label, text in parts])
    orders = [
        part for part in passing if re.match(r"(?i)(fix|make|write|add|give|show|explain|use) ", part[1])
    ]
    for label, text in random.sample([part for part in lasting if len(part[1]) < 70], 70):
        drawn.append([(label, text.rstrip(".") + ", "), random.choice(orders + requests[:40])])
    for kind, frame in sources.all_rows("settings.tsv"):
        drawn += [_in_setting(kind, frame, lasting, random) for _ in range(3)]
    return drawn + _outside(outside, lasting, random)


def labelled(parts: Parts) -> tuple[list[int], list[tuple[slice, list[float]]]]:
    """The message's tokens, and a target for each clause. One that holds a statement counts as one."""
    labels = "".join(_character_labels(label, text) for label, text in parts)
    read = passage("".join(text for _, text in parts), text_ids)
    targets = []
    for clause in read.clauses:
        label = min(labels[clause.start : clause.end - 1] or "N", key="UPup?N".index)
        if label != _UNLABELLED:
            targets.append((clause.tokens, [float(label == one) for one in CLASSES]))
    return read.ids, targets


def _character_labels(label: str, text: str) -> str:
    if label not in "UP":
        return label * len(text)
    first = sentences(text)[0]
    return (label * (text.index(first) + len(first))).ljust(len(text), label.lower())


def _parts(marked: str) -> Parts:
    pieces = ["N", *_MARKED.split(marked)]
    parts = [(pieces[0], pieces[1])]
    for number in range(2, len(pieces), 3):
        parts += [(pieces[number], pieces[number + 1]), ("N", pieces[number + 2])]
    return [(label, text) for label, text in parts if text]


def _in_setting(kind: str, frame: str, lasting: list[tuple[str, str]], random: Random) -> Parts:
    """A statement among words that leave it standing, or that make it someone else's or untrue."""
    if kind == "voids":
        personal = [text for label, text in lasting if label == "U" or random.random() < 0.2]
        return [
            (
                "N",
                frame.replace(
                    "{}", " ".join(map(_as_sentence, random.sample(personal, random.choice([1, 2]))))
                ),
            )
        ]
    label, text = random.choice(lasting)
    before, after = frame.split("{}")
    return [("N", before), (label, text.rstrip(".")), ("N", after)]


def _as_sentence(text: str) -> str:
    text = re.sub(r"\bi\b", "I", text[0].upper() + text[1:])
    asks = re.match(r"(Can|What|How|Why|Which|Where|Is|Does|Did|Should)\b", text)
    return text if text[-1] in '.?!"' else text + ("?" if asks else ".")


def _restyled(text: str, random: Random) -> str:
    return random.choice([text, _as_sentence(text), _as_sentence(text), text.lower().rstrip(".?")])


def _outside(outside: Path, lasting: list[tuple[str, str]], random: Random) -> list[Parts]:
    chat = sources.memora(outside, held_out=False)
    prompts = [row["text"] for row in sources.prompts(outside, held_out=False) if not row["keep"]]
    # What an assistant wrote stands for the reviews, plans and logs that developers paste.
    pasted = [text[:400] for text in sources.turns(outside, "assistant", held_out=False) if len(text) > 120]
    # The turns that have no label are long ones, and what the client sent in the user's name.
    labelled_prompts = {row["text"].strip() for row in sources.prompts(outside, held_out=False)}
    long = [
        text[:600] for text in sources.turns(outside, "user", held_out=False) if text not in labelled_prompts
    ]
    passing = prompts + random.sample(pasted, 40) + random.sample(long, 25)
    passing += random.sample([row["text"] for row in chat if not row["keep"]], 350)
    drawn = [[("N", text)] for text in passing]
    # Without these, the style of a real prompt would be enough to turn a statement down.
    for text in random.sample([text for text in prompts if len(text) < 120 and ":" not in text], 60):
        label, statement = random.choice(lasting)
        drawn.append([("N", text + random.choice([". ", "\n\n"])), (label, statement)])
    return drawn + [_shared_taste(row["text"]) for row in chat if row["keep"]]


def _shared_taste(text: str) -> Parts:
    """Memora labels whole turns. This guesses which words earned the label, and leaves the rest open."""
    parts = []
    for sentence in sentences(text):
        if not (speaker := _FIRST_PERSON.search(sentence)) or sentence.endswith("?"):
            parts.append((_UNLABELLED if _TASTE.search(sentence) else "N", sentence + " "))
        else:
            lead_in = sentence.rfind(", ", 0, speaker.start()) + 1
            label = (
                "U" if _TASTE.search(sentence) and not sentence.startswith(("It", "They")) else _UNLABELLED
            )
            label = _UNLABELLED if any(earlier == "U" for earlier, _ in parts) else label
            parts += [("N", sentence[:lead_in]), (label, sentence[lead_in:] + " ")]
    return parts
