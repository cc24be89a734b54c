"""Both errors of credential masking, measured on the text files in the folders given.

uv run python benchmarks/masking.py [--show] FOLDER...

Published code holds next to no live secrets, so every changed line counts against the masker, although some
hold a test's password. Made-up secrets are planted where the files assign a credential or show a
placeholder for one, and at the `@@` of the model-written forms in data/masking-forms.txt.
"""

import argparse
import gzip
import random
import re
import string
import time
from pathlib import Path

from wellkept.language.credentials import Masker

FORMS = Path(__file__).parent / "data" / "masking-forms.txt"
LETTERS_AND_DIGITS = string.ascii_letters + string.digits
ALPHABETS = [LETTERS_AND_DIGITS, LETTERS_AND_DIGITS + "-_", "0123456789abcdef"]
WORDS = ["summer", "dragon", "falcon", "orange", "marble", "winter", "tiger", "copper"]
# Where the authors of a file put a secret. These know nothing of the masker's rules.
ASSIGNED = re.compile(
    r"""(?ix) (?: password | passwd | passphrase | secret | (?:api|secret|access)_?key
                | (?:access|auth|refresh|api)_?token )
    (?: ["']? \]? [ ]? (?: = | : | => | := ) [ ]? b? (["']) | :[ ] (?= \S+ $ ) )
    (?P<value> [\w!@#+/=.-]{3,} ) (?(1) \1 | $ )"""
)
PLACEHOLDER = re.compile(
    r"""(?ix) (?<![\w$<{/.-]) (?P<value>
        <? your [_-]? (?: [a-z]+[_-] ){0,2} (?: password | secret | token | api[_-]?key ) (?: [_-]here )? >?
      | < (?: password | api[_-]?key | access[_-]token ) >
      | my_?password | s3cr3t | hunter2 | p[a@]ssw0rd | password123 | tiger(?=@) ) (?= $ | [\s"'`@;&] )"""
)


def mask(text):
    return Masker(True).text(text)


def made_up_token(chance):
    return "".join(chance.choices(chance.choice(ALPHABETS), k=chance.choice([20, 32, 40, 64]))).strip("-")


def made_up_password(chance):
    word, number = chance.choice(WORDS), chance.randrange(10, 2030)
    generated = "".join(chance.choices(LETTERS_AND_DIGITS + "!#$%&()*+,-.:;<=>?@[]^_{}~", k=14))
    return chance.choice(
        [f"{word}{number}", f"{word.title()}{number}!", f"K{generated}7", made_up_token(chance)]
    )


def texts_in(folder):
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        try:
            text = (
                gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            ).decode()
        except (OSError, UnicodeDecodeError):
            continue
        if "\0" not in text:
            yield text


def forms_in(lines, pattern):
    found = filter(None, (pattern.search(line) for line in lines if len(line) < 200))
    return sorted(
        {f"{at.string[: at.start('value')]}@@{at.string[at.end('value') :]}".strip() for at in found}
    )


def share_missed(forms, show):
    chance = random.Random(0)
    missed = 0
    for form in forms * 5:
        secret = (made_up_password if re.search(r"(?i)pass|pwd|:@@@", form) else made_up_token)(chance)
        masked = mask(form.replace("@@", secret, 1))
        pieces = [secret[start : start + 6] for start in range(len(secret) - 5)]
        if any(piece in masked and piece not in form for piece in pieces):
            missed += 1
            if show:
                print("  missed:", repr(masked[:160]))
    return f"{missed:,} of {len(forms) * 5:,}"


def measure(folder, show):
    lines, changed, characters, seconds = set(), set(), 0, 0.0
    for text in texts_in(folder):
        started = time.process_time()
        masked = mask(text)
        seconds += time.process_time() - started
        characters += len(text)
        original = set(map(str.strip, text.split("\n")))
        lines |= original
        if masked != text:
            changed |= original - set(map(str.strip, masked.split("\n")))
    for line in sorted(changed) if show else ():
        start = max(0, mask(line).find("[masked ") - 60)
        print("  changed:", repr(line[start : start + 130]))
    missed = [share_missed(forms_in(lines, pattern), show) for pattern in (ASSIGNED, PLACEHOLDER)]
    speed = f"{characters / seconds / 1e6:.1f}"
    print("", folder, f"{len(changed):,} of {len(lines):,}", *missed, speed, "", sep=" | ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="print each changed line and each miss")
    arguments = parser.parse_args()
    print(" | Folder | Distinct lines changed | Missed, assigned | Missed, at placeholders | MB a second |")
    for folder in arguments.folders:
        measure(folder, arguments.show)
    for section in FORMS.read_text("utf-8").strip().split("\n\n"):
        title, *forms = section.split("\n")
        print(title, "missed", share_missed([form.replace("⏎", "\n") for form in forms], arguments.show))


if __name__ == "__main__":
    main()
