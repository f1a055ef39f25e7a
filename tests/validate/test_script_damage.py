"""Damaged scripts of every kind: none breaks the reader, and a quick share of `sweeps/scripts.py`."""

import random
import re

from sweeps.scripts import compare, wheel_media
from tests.validate.assets import write
from tests.validate.script_cases import FILES, SCRIPT_CASES, SOUND
from tests.validate.test_script_reading import read
from tests.validate.test_unread_scripts import RICH


def test_words_in_any_order_give_findings_and_nothing_worse():
    texts = [RICH, *(text for _, files, _, _ in SCRIPT_CASES for text in files.values() if isinstance(text, str))]
    words, chance, rules = sorted({*re.findall(r"\S+", " ".join(texts)), '""', "$x", "\n", ""}), random.Random(1), set()
    for _ in range(500):
        parts = re.split(r"([ \n])", chance.choice(texts))
        for _ in range(3):
            parts[chance.randrange(0, len(parts), 2)] = chance.choice(words)
        rules.update(each.rule for each in read("".join(parts))[1])
    assert len(rules) > 10


def test_damaged_scripts_are_judged_as_ogre_judges_them(engines, here):
    folders = [write(here / "sound" / str(number), FILES | files) for number, files in enumerate(SOUND.values())]
    outcomes = compare([*folders, wheel_media()], 80, 1, here)
    assert len(outcomes["error", True]) > 30 and len(outcomes["silent", False]) > 10
    assert len(outcomes["error", False]) <= 1 and len(outcomes["silent", True]) <= 1
