"""Find credentials by the label in front of them, in code, configuration, commands and prose."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits

from wellkept.language.credentials.labels import OTHER_LANGUAGES, STEMS, Label, holds_secret, label_of
from wellkept.language.credentials.patterns import JUDGED_LENGTH, MASK_START, Finding, compiled, positions
from wellkept.language.credentials.values import Setting, has_digit, looks_random, stands_for_something

_NAME_CHARACTERS = ascii_letters + digits + "_-"

_QUOTE = r"""\\{0,3} ["'`]"""
_BREAK = r"(?: \s | \\n ){0,40}+"
# As in "Password for 'ann' (optional) [none]", up to the sign that asks for the value.
_REST_OF_A_PROMPT = r"""
    (?: [ ] (?: for | of | to | on ) (?: [ ] (?: '[^'\s]{1,80}+' | [\w.@/-]{1,40}+ ) ){1,6}? )? (?: [ ]is )?
    (?: [ ] [(\[] [^\n()\[\]]{0,40}+ [)\]] ){0,2}
"""
# Up to a word that is alone on a later line, which may be indented, quoted or fenced.
_LINES_DOWN = r"""
    \*{0,2} (?: [ \r]{0,9}+ \n ){1,3}+ (?: [ ]{0,9}+ (?: ``` | ~~~ ) \w{0,12}+ \r?\n )? [ \t>]{0,40}+
    (?= `? [^\s"'`]{6,4000}+ (?<![:,;]) `? [ \r]{0,9}+ (?: \n | $ ) )
"""
# What stands between a name and its value, after any quotes and brackets that close the name.
_LINK = rf"""
    (?P<closing> [\]"'`*}}\\]{{0,5}}+ )
    (?: (?P<below> {_REST_OF_A_PROMPT} [:?] {_LINES_DOWN} )
      | (?P<headed> {_LINES_DOWN} )
      | (?P<paired>                                             # name="password" value="…"
            ,? {_BREAK} ["'\\]{{0,2}} (?: [Vv]alue | default ) ["'\\]{{0,2}} [ ]? [:=] [ ]?
          | </key> {_BREAK} <string> | [ ] (?: --body | --value | -Value | -b ) [ =] )
      | (?P<compared> \)? [ ]? (?: [=!]==? | \|\| | \?\? | \?: | (?<=[ ]) or ) [ ]? (?={_QUOTE}) )
      | (?P<typed>                                              # apiKey: string = …
            (?: \?? : [ ]? [\w&'.|?<>\[\] ]{{1,40}}? | [ ] (?: As[ ] )? [Ss]tring | \[\d* \] ) [ ]= [ ] )
      | (?P<assigned> [ \t]{{0,40}}+ (?: => | := | :- | <- | (?: \|\| | \?\?? )? =(?!=) | :(?!:) | ： )
            (?: \*\* (?=[ ]) )? [ \t]{{0,40}}+ (?: [|>]-? \n [ ]{{1,40}} | \(? \n {_BREAK} (?=["']) )? )
      | (?P<element> > (?: <!\[CDATA\[ )? )                     # <password>…
      | (?P<argument> (?: (?<=["']) , | \( ) [ ]? (?={_QUOTE}) )  # setenv("TOKEN", "…"), setToken("…")
      | (?P<told>                                               # the password for staging is …
            (?: [ ] (?: for | of | to | on | in | at | from | I | we ) (?: [ ] [\w.@'/-]{{1,40}}+ ){{1,6}}? )?
            (?: [ ] (?: (?: was[ ] | has[ ]been[ ] )? \w+[ ]to | is | was | to | should[ ]be | will[ ]be
                      | ist | lautet | es | est )
                (?: [ ] (?: now | still | just | set[ ]to ) )? :? [ ]
              | (?: [ ] \( [^()\n]{{1,40}}+ \) )? : [ ] | [ ]=[ ] | [是为は] [:： ]? ) )
      | (?P<prompted> {_REST_OF_A_PROMPT} (?: [:?] | [ ] (?: [›»…→] | -> ) ) [ ]{{1,9}}+ )
      | (?P<spaced> [ \t]{{1,40}}+ (?: [|–—-] [ ]{{1,40}}+ )? )  # --token …, or a row of a table
    )
"""
# What turns a literal into a string, as opposed to a call that looks a secret up by its name.
_CONVERSION = r"""
    (?: (?: new[ ] )? (?: Secret\w{0,9} | (?:\w{1,9}\.)? [Ss]tring | str | \[\]byte | Some | Field | Buffer )
        (?: ::from | ::new | \.from )? \( (?: default= )? ){0,2}
"""
_QUOTED = rf"""{_CONVERSION} [bfruNL@]?
    (?: "(?:"")? (?P<double> (?: [^"\\\n] | \\. )*+ ) " | '(?:'')? (?P<single> (?: [^'\\\n] | \\. )*+ ) '
      | \\+ ["'] (?P<escaped> [^"'\\\n]*+ ) \\ | [`“‘] (?P<other> [^`“”‘’\n]*+ ) [`”’] )
"""
# A value without quotes ends at white space, at a closing tag or where the next setting begins.
_NEXT_SETTING = r"[A-Za-z_][\w.-]{0,30} (?: [ ]\w{1,9} )? [=:]"
_BARE_CHARACTER = rf"""(?: [^\s"'`\\<;,&，。] | <(?!/) | [;,&] (?! {_NEXT_SETTING} | \s | $ ) )"""
# But a password may hold any of those signs, so they do not end one that is the only setting in its word.
_WHOLE_WORD = r"""(?: [^\s"'`\\<;,&，。] | < (?! /\w+> ) | ["'`] (?=\w) | \\ (?! [nrt"'\\\s] | $ )
    | [;,&] (?! %s [A-Za-z_.]{2,30} \d? (?: [ ]\w{1,9} )? = | \s | $ ) )++"""
# One word that ends the sentence, and does not have the form of "expired" or "missing".
_TELLS_A_PASSWORD = r"""(?ix) \b (?: (?: my | our ) (?: [ ][\w-]+ )? | wi-?fi | admin | root | sudo | db )
    [ ]password[ ]is[ ] [a-z]{6,}+ (?<!ed) (?<!ing) (?<!able) (?: [.!] (?: \s .? )? | \n .{0,2} )? \Z"""


def find_by_label(text: str, lowered: str) -> Iterator[Finding]:
    stems = sorted((start, stem) for stem in STEMS if stem in lowered for start in positions(lowered, stem))
    done = 0
    for position, stem in stems:
        if position < done:
            continue
        start, done = _name_around(text, position, stem)
        name, before = text[start:done], text[max(0, start - 40) : start]
        if (label := _label_in_context(name, before)) and (
            span := _secret_after(text, done, name, label, before)
        ):
            done = span[1]
            yield *span, "secret"


def _name_around(text: str, position: int, stem: str) -> tuple[int, int]:
    if stem in OTHER_LANGUAGES:
        return position, position + len(stem)
    left, right = text[max(0, position - 60) : position], text[position : position + 60]
    start = position - len(left) + len(left.rstrip(_NAME_CHARACTERS))
    if text[start - 1 : start + 1] in ("\\n", "\\t"):
        start += 1
    return start, position + len(right) - len(right.lstrip(_NAME_CHARACTERS))


def _label_in_context(name: str, before: str) -> Label | None:
    if MASK_START in before and "]" not in before.rpartition(MASK_START)[2]:
        return None
    if name.lower() == "sig":
        return Label.MAYBE_TOKEN if before.endswith(("?", "&")) else None
    if name.lower() in ("key", "--key"):
        # Alone, the word is far too common: it needs a URL, a flag or the word before it.
        if name in ("--key", "KEY") or before.endswith(("?", "&")):
            return Label.MAYBE_TOKEN
        previous = compiled(r"[A-Za-z]+ [ .:] $").search(before[-20:])
        return label_of(previous[0] + name) if previous else None
    if name == "PASS" and not before.endswith(("export ", "$")):
        return None  # A test runner's verdict.
    if name in ("secret", "passwd") and compiled(r"(?: \d: | etc/ ) $").search(before):
        return None  # Part of an Amazon resource name, or of a path.
    return label_of(name)


def _secret_after(text: str, position: int, name: str, label: Label, before: str) -> tuple[int, int] | None:
    link = compiled(_LINK).match(text, position)
    if not link:
        return None
    in_prose = link.lastgroup in ("spaced", "told", "headed", "prompted")
    if name.lower() in ("pass", "passwd") and in_prose and link[0] != " is ":
        return None  # The verb, or the command.
    if link.lastgroup == "element" and link["closing"] and "name=" not in before[-35:]:
        return None  # The caption of a field in a form.
    start = link.end()
    if name.lower().endswith("cookie") and compiled(r"""["']? [\w.-]{1,99}+ = [^=\s"']""").match(text, start):
        return None  # A list of cookies is a place of its own.
    if link.lastgroup == "headed" and not looks_random(text[start : start + JUDGED_LENGTH].split()[0]):
        return None  # Any line may end in such a word.
    if label in (Label.PASSWORD, Label.SECRET) and (end := _end_of_a_whole_word(link, name, before)):
        return start, end
    if compiled(r"""[^\s"'`“‘]{0,40} ["'`“‘]""").match(text, start) and (
        quoted := compiled(_QUOTED).match(text, start)
    ):
        span = quoted.span(quoted.lastgroup or 0)
        value = text[span[0] : span[1]][:JUDGED_LENGTH]
        # In "password=" + typed + "&", the first quote ends a string.
        if compiled(r"[ ,;)\]}] .* [ (,=:\[] | [+.] .* [+.] $ | [ ]").match(value):
            return None
        return span if holds_secret(name, label, value, _quoted_setting(link, name)) else None
    bare = compiled(f"{_BARE_CHARACTER}{{4,{JUDGED_LENGTH}}}+").match(text, start)
    if not bare:
        return None
    value = _without_punctuation(bare[0])
    after = text[start + len(value) : start + len(value) + 3]
    if not holds_secret(name, label, value, _bare_setting(link, name, before, value, after)):
        return None
    if len(bare[0]) == JUDGED_LENGTH and (whole := compiled(f"{_BARE_CHARACTER}++").match(text, start)):
        value = _without_punctuation(whole[0])
    return start, start + len(value)


def _end_of_a_whole_word(link: re.Match[str], name: str, before: str) -> int | None:
    """Of a value such as `ab;c=de12`, which would otherwise be cut short at one of its signs."""
    opening = compiled(r"""(?: (?P<line> (?: ^ | \n ) [ -]* ) | [\s"'`] ) [\w.]* \Z""").search(before)
    if not opening or not (link[0] in ("=", ": ", " = ", " is ") or name.startswith("--")):
        return None
    is_variable = link[0] == "=" and name.isupper()
    by_itself = is_variable or name.startswith("--") or opening["line"] is not None
    text, start = link.string, link.end()
    # A connection string goes on with a capital, as in `Password=…;Server=…`.
    whole = compiled(_WHOLE_WORD % ("[A-Z]" if by_itself else "[A-Za-z]")).match(text, start)
    if not whole or not (head := compiled(f"{_BARE_CHARACTER}++").match(text, start)):
        return None
    value = _without_punctuation(whole[0])
    if len(value) <= len(head[0]) or stands_for_something(head[0][:JUDGED_LENGTH], Setting.LITERAL):
        return None
    is_code = not is_variable and compiled(r"[(\[{}\])] | ^ [a-z_]+ \.").search(value)
    return start + len(value) if not is_code and (is_variable or has_digit(value)) else None


def _without_punctuation(value: str) -> str:
    """Drop what closes the sentence, the statement or a bracket opened before the value."""
    value = value.removesuffix("]]>").rstrip(".,;:")
    for opening, closing in ("()", "{}", "[]", "()"):
        if opening not in value:
            value = value.rstrip(closing + ".,;")
    return value


def _quoted_setting(link: re.Match[str], name: str) -> Setting:
    if link.lastgroup in ("assigned", "typed", "paired"):
        return Setting.LITERAL
    # A flag, or the PASSWORD of SQL.
    if link.lastgroup == "spaced" and not link["closing"] and (name.startswith("-") or name.isupper()):
        return Setting.LITERAL
    if link.lastgroup == "told" and link[0] == " is " and link.string[link.end()] != "`":
        return Setting.LITERAL
    return Setting.LOOSE


def _bare_setting(link: re.Match[str], name: str, before: str, value: str, after: str) -> Setting:
    if link.lastgroup == "element":
        return Setting.LITERAL if before.endswith("<") and after.startswith("</") else Setting.LOOSE
    if link.lastgroup == "spaced":
        in_netrc = name == "password" and compiled(r"\b login [ ] \S+ \s+ $").search(before)
        return Setting.LITERAL if in_netrc and "machine " in before else Setting.LOOSE
    if link[0] == " is " and compiled(_TELLS_A_PASSWORD).search(f"{before}{name} is {value}{after}"):
        return Setting.LITERAL
    if link.lastgroup not in ("assigned", "paired", "typed"):
        return Setting.LOOSE
    if not compiled(r"[\w!@#$%^&*+/=~-]+ $").match(value) or after.startswith((",", ")")):
        return Setting.CODE
    if link[0] == "=":
        in_connection_string = bool(compiled(r"= [^\s=]* ; $ | [?&] $").search(before))
        if in_connection_string or name.isupper() or name.startswith("-"):
            return Setting.LITERAL
    # A line of YAML or of a properties file. Types begin with a capital, and variables hold underscores.
    ends_line = after[:1] in ("", "\n", "\r") or after.startswith("\\n")
    is_word = value.replace("-", "").isalpha() and value.islower()
    line_start = {": ": r"(?: ^ | \n ) [ -]* $", "=": r"(?: ^ | \n ) [\w.]* $"}.get(link[0])
    if ends_line and is_word and line_start and compiled(line_start).search(before):
        return Setting.LITERAL
    return Setting.CODE
