"""Observations about the speaker, drawn from a message by its grammar.

It prefers to miss one: the message stays searchable, while a bad fact would be repeated as true.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from wellkept.language.chunks import sentences
from wellkept.language.english import FUNCTION_WORDS, PAST_VERB, WEEKDAYS, words
from wellkept.language.timeframes import timeframes


class Observation(NamedTuple):
    text: str  # Stands alone, with its relative times resolved.
    quote: str  # Exactly as the message has it.


_LONGEST_MESSAGE = 6000  # Beyond this it is a pasted document, whose "I" is someone else.
_QUOTED = re.compile(
    r'```.*?(?:```|$)|(?m:^>[^\n]*)|["“](?:[^"”]{40,2000}|[^"”]{0,40}\bI\b[^"”]{0,40})["”]|\[[^\]]{0,500}\]',
    re.S,
)
_NOT_THEIR_VOICE = re.compile(
    r"(?i)\b(?:pretend|imagine|suppose|role-?play|act as|hypothetical\w*|let's say|in character"
    r"|(?:translate|rewrite|proofread|rephrase|summari[sz]e|correct) (?:this|the following)"
    r"|(?:fix|check) (?:the|my) (?:grammar|spelling)|(?:just|only) (?:kidding|joking)"
    r"|(?:e-?mail|message|letter|text|note|review|wrote|writes|says|said)\b[\w ]{0,30}(?=:\s):\s+\w+"
    r"|write (?:me )?(?:a|an|the) (?:\w+ ){0,2}(?:story|poem|song|essay|letter|email|post|script))\b"
)
_CLAUSE_BREAK = re.compile(
    r"(?i);\s|\s[-–—]+\s|[–—]|,\s(?=(?:it(?:'s| was)|I'm|we'll)\b)"
    r"|,\s(?:and|but|so|though|although|because)\s(?=(?:I|we|my|it|that|they|now|these|this)\b)"
    r"|,\s(?:(?:and|but|so)\s)?(?=(?:can|could|would|do|does|what|how|is there|any|please)\b)"
    r"|\s(?:and|but|so)\s(?=(?:I|I'm|I've|I'd|it|it's|need|want)\b)"
)
_LEAD_IN = re.compile(
    r"(?i)(?:(?:oh|well|yeah|yes|yep|yup|no|nope|ok|okay|so|and|but|also|anyways?|actually|honestly|plus|btw"
    r"|fyi|by the way|wow|haha|lol|sure|besides|unfortunately|luckily|guess what|as you know|for context"
    r"|(?:please )?(?:remember|note|keep in mind)(?: that)?|just so you know"
    r"|(?:hi|hey|hello|thanks)(?:,? (?-i:(?!I\b)[A-Z]\w+))?|(?:speaking of|since we) [\w ]{1,30}(?=,))\b"
    r"[,:!]?\s+)*"
)
_SUBJECT = re.compile(
    r"(?i)(?:(?:(?:last|this|next|on|in|back in|every|a few|a couple of|two|three) [\w ]{1,22}?"
    r"|yesterday|today|recently|lately|now|these days),? )?(?:I|we|my|our|[\w-]+ and I)\b"
)
# Thoughts, wishes, plans, requests and moods: true for a moment, or about the chat itself.
_PASSING = re.compile(
    r"(?i)\b(?:I|we)'(?:ll|d)\b|\b(?:I|we)(?:'m|'re|'ve| am| are| was| were| have| wasn't)? "
    r"(?:(?:\w+ly|just|also|still|so|always|even|very|super|been|pretty|most|a bit|quite|kind of|100%) )*"
    r"(?:(?:do|did)(?:n't| not)? |not |never )?"
    r"(?:think|thought|thinking|guess|hope|hoping|wish|wonder\w*|mean\w*|see|agree|know|knew|bet|believe"
    r"|suppose|feel|felt|feeling|appreciate|understand|reali[sz]\w+|need|needed|want|wanted|wanna|planning"
    r"|plan|look(?:ing)? (?:for|forward|to|into|at)|try|trying|consider\w*|research\w*|discussing|curious"
    r"|(?:un)?sure|talking"
    r"|glad|happy|sorry|excited|stoked|thrilled|hyped|hooked|swamped|pumped|grateful|thankful|lucky|proud"
    r"|blessed|amazed"
    r"|overwhelmed|intrigued|surprised|inspired|motivated|determined|confident|positive|here|back|good|fine|okay|tired|hungry"
    r"|bored|busy|ready|confused|worried|concerned|interested|open|leaning|drawn|keen|eager|in the mood|able"
    r"|going to|gonna|gotta|got to|have to|can't (?:wait|believe|imagine)|can|could|should|will|won't|heard"
    r"|noticed|forgot|remember|said|asked|mentioned|told|chatted|talked|having (?:trouble|some|a)|keep"
    r"|staying"
    r"|(?:love|like) (?:how|that|the (?:idea|way|sound))|(?:have|had) (?:a question|no idea|fun|a blast))\b"
)
# What did not happen, what is only so for now, and trouble with the job in hand.
_SLIGHT = re.compile(
    r"(?i)\b(?:did ?n[o']t|(?:do|have) ?n[o']t (?:have|had) (?:an?|the)|a chance|for now|help me|yet$|eyeing"
    r"|(?:have|got|had|earned|get) (?:a lot of|lots of|some|a few)|(?:some|any|a few) (?:at|in|from|on)"
    r"|I have .* at \d[\d:]* ?[ap]m$|(?:an?|this) (?:bug|error|problem|issue)|(?:am|'m|is|are) (?:stuck|lost"
    r"|broken|failing|done|slow|wrong)|(?:great|good|nice|amazing) (?:time|conversation|chat)"
    r"|favou?rite was)\b"
)
_NO_OBJECT = re.compile(
    r"(?i)\b(?:been practi[sc]ing (?:for|every)|(?:have|got) (?:something|a (?:\w+ )?story))\b"
)
_NO_SUBJECT = re.compile(rf"(?i)(?:just|recently|finally) {PAST_VERB}\b")
_STANDING = re.compile(r"(?i)\b(?:always|never) (?:want|need)\b|\bcan(?:'t|not) (?!wait|believe|imagine)\w")
_UNREAL = re.compile(
    r"(?i)\b(?:if|would|might|maybe|perhaps|someday|one day|hopefully|probably|kidding|joking)\b"
)
_ABOUT_THE_CHAT = re.compile(
    r"(?i)\b(?:you|your|yours|y'all|ya|thanks|let's|tips|since we|similar|my (?:question|point|bad"
    r"|pleasure))\b"
)
_OFTEN = r"(?:\w+ly |also |now |just |still |never |always |do |don't |do not |no longer |can't )*"
# A state, a taste or a turn in life is worth keeping even in few words.
_STATE = re.compile(
    r"(?i)(?:I'm|I am) (?:now |not |also |\w+ly )?(?:an? |from |into |\d|(?![a-z]+ed$)[\w-]+$|(?:married"
    r"|engaged|divorced|retired|unemployed)\b|[\w-]+(?:ic|ant|ied"
    r"|aid) (?:to|of) |\w+ intolerant)|I(?:'ve been| was| have been) (?:\w+ly )?diagnosed "
    r"|(?:my|our) (?:\w+ ){1,3}(?:(?:is|are) (?!so |like |all )|lives? |works? |has an? )"
    rf"|(?:I|we)(?:'ve| have)? {_OFTEN}(?:(?:have|got) (?:an?|two|three|four|\d+) |(?:live|work|own|use"
    rf"|sold|moved"
    r"|adopted|bought|joined|switched|married)\b)"
    rf"|I(?:'ve| have)? {_OFTEN}(?:have(?! been| had)|love|like|hate|prefer|enjoy|play|speak|take|eat|drink"
    rf"|drive"
    r"|teach|study|smoke|run|stand|quit|stopped|started|took up|signed up|graduated|injured|broke|won"
    r"|lost my)\b"
)
_HABIT = re.compile(
    r"(?i)\b(?:every \w+|usually|regularly|daily|weekly|on (?:weekends|\w+days)"
    r"|I(?:'ve been|'m| am| have been) (?:\w+ly )?(?:learning|studying|taking|playing|training"
    r"|practi[sc]ing)(?! (?:for|since|ever)))\b"
)
_THIS_TIME = re.compile(
    r"(?i)\bthis (?:past |coming )?(?:morning|evening|week(?:end)?|month|year|summer|winter|\w+day)\b"
)
_POINTERS = words("it its they them their he him his she her this these those that there one ones here such")
_VAGUE = words(
    """really just also actually always still even much many lot lots thing things stuff something anything
    everything great good nice cool awesome amazing fun time times way ways life day days lately recently now
    got get getting going doing done make made making take took taking love loved like liked bit some few more
    most well all new other own been together up out so too ever last next week month year ago yesterday today
    don didn doesn haven isn wasn hard tough best better big little kind kinds sort around through over again
    special different similar started starting experience experiences moment moments journey people folks
    news progress difference world fan plans ideas feeling meaningful unreal exciting interesting wonderful
    happened issue setback chat huge coming win hooked bond decided"""
)


_EMPTY = FUNCTION_WORDS | _VAGUE | _POINTERS | {*WEEKDAYS}


def observations(message: str, said_on: date) -> list[Observation]:
    if len(message) > _LONGEST_MESSAGE or _NOT_THEIR_VOICE.search(message):
        return []
    return [
        Observation(stand_alone(_with_subject(clause), said_on), clause)
        for sentence in sentences(_QUOTED.sub("\n", message))
        for clause in _statements(sentence)
        if _is_about_the_speaker(_with_subject(clause).replace("’", "'"))
    ]


def _with_subject(clause: str) -> str:
    return f"I {clause[0].lower()}{clause[1:]}" if _NO_SUBJECT.match(clause) else clause


def _statements(sentence: str) -> Iterator[str]:
    if re.match(r"(?i)(?:what )?if\b", sentence):
        return
    clauses = _CLAUSE_BREAK.split(sentence)
    clauses = clauses[:1] if re.match(r"(?i)(?:when|back when|as a)\b", sentence) else clauses
    for clause in clauses[:-1] if sentence.endswith("?") else clauses:
        clause = clause.strip()
        lead_in = _LEAD_IN.match(clause)
        yield re.sub(
            r"(?i)(?:,? by the way|, though)?[ .!,]{0,9}$", "", clause[lead_in.end() if lead_in else 0 :]
        )


def _is_about_the_speaker(clause: str) -> bool:
    if not 8 <= len(clause) <= 300 or not _SUBJECT.match(clause) or "?" in clause:
        return False
    if any(sign.search(clause) for sign in (_UNREAL, _SLIGHT, _NO_OBJECT, _ABOUT_THE_CHAT)):
        return False
    return (not _PASSING.search(clause) or bool(_STANDING.search(clause))) and _stands_alone(clause)


def _stands_alone(clause: str) -> bool:
    spoken = re.findall(r"[^\W_]+", _THIS_TIME.sub("", clause).lower())
    concrete = [place for place, word in enumerate(spoken) if word not in _EMPTY]
    for at, word in enumerate(spoken):
        # A pronoun needs something earlier in the clause to stand for, and the verb does not count.
        if word in _POINTERS and sum(place < at - 1 for place in concrete) < 3 + 2 * (word in ("it", "them")):
            return False
    if spoken[-1] in _VAGUE and re.search(r"\b(?:is|are|was|were)(?: \w+){1,2}$", clause):  # Mere praise.
        return False
    if _STATE.match(clause):
        return len(concrete) >= 1 + ("the" in spoken or "too" in spoken or spoken[0] in ("my", "our"))
    named = bool(re.search(r"(?<=\w )(?!I\b|\w+day\b)[A-Z]|\d", clause))
    if "we" in spoken[:4] and not named:  # Who, and what?
        return False
    dated = bool(re.search(r"(?i)\b(?:last \w+|(?!today)\w+day|ago)\b", clause))
    return len(concrete) >= 2 and (named or bool(_HABIT.search(clause)) or (dated and len(concrete) >= 3))


def stand_alone(clause: str, said_on: date) -> str:
    for frame in reversed(timeframes(clause, said_on)):
        if frame.relative:
            clause = f"{clause[: frame.span[1]]} ({frame.label}){clause[frame.span[1] :]}"
    return f"{clause[0].upper()}{clause[1:]}."
