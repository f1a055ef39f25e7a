"""Damages real scripts in seeded ways, and compares what `validate` reports with what OGRE 14.6 logs.

python -m sweeps.scripts [--cases N] [--seed N] [FOLDER...]

Name the `Samples/Media` of an OGRE checkout as a folder. The corpus and the media of OGRE's wheel are always taken.
"""

import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ogretool.checks.runner import validate
from ogretool.core.errors import OgretoolError
from ogretool.core.options import Options
from ogretool.formats.common.text import decode_text
from ogretool.formats.material_script.syntax import token_spans
from ogretool.jobs.bundling import gather_files
from ogretool.resources.bundle import entry_source
from ogretool.resources.dependencies import DependencyWalk
from ogretool.resources.library import Resources
from ogretool.resources.places import Archive, Folder
from ogretool.resources.references import references_of
from tests.outside import CORPUS, run_ogre_live
from tests.validate.assets import image, write

LEAST_REPORTED, MOST_FALSE_ALARMS = 0.98, 0.01
IMAGE_KINDS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".tga": "TGA", ".bmp": "BMP", ".gif": "GIF"}
NAMING_LINE = re.compile(
    r"\s*(\w*material|\w*texture|\w+_ref|source|delegate|image|font_name|input|target|import|param_named\w*)\s"
)


class Case(NamedTuple):
    script: str
    files: dict
    damage: str = ""
    line: str = ""


def wheel_media():
    code = "import json, pathlib, sys; print(json.dumps(str(next(pathlib.Path(sys.prefix).glob('share/OGRE-*')))))"
    return Path(run_ogre_live("python", "-c", code)) / "Media" / "packs"


def originals(folder):
    """Each script with all that it needs. Images are small stand-ins, which load quickly."""
    resources = Resources([Folder(folder, deep=True), *map(Archive, sorted(folder.rglob("*.zip")))])
    for entry in resources.scripts.all_scripts():
        try:
            bundle, name = entry_source(entry, resources).load(), Path(entry.name).name
            files = gather_files(bundle, Options()) | {name: entry.read()}
        except OgretoolError:
            continue
        for each in [*files, *(each.reference.name for each in DependencyWalk(bundle).follow(references_of(bundle)))]:
            if (kind := IMAGE_KINDS.get(Path(each).suffix.lower())) and Path(each).name == each:
                files[each] = image(kind=kind)
        yield Case(name, files)


def misspelt(word, chance):
    at = chance.choice([number for number, letter in enumerate(word) if letter.isalpha()])
    return word[:at] + chance.choice(["", word[at] * 2, "q" if word[at] != "q" else "z"]) + word[at + 1 :]


def damaged_line(damage, line, chance):
    """None if this line cannot take such damage."""
    spans = list(token_spans(line))
    if damage == "brace":
        return chance.choice(["", line + "\n" + line]) if line.strip() in ("{", "}") else None
    if line.strip()[0] in "{}":
        return None
    if damage == "value added":
        return line[: spans[-1][1]] + " " + chance.choice(["1", "0.5", "on", "extra"]) + line[spans[-1][1] :]
    if damage == "reference":
        spans = spans[1:2] if NAMING_LINE.match(line) else spans[-1:] if ":" in line else []
    spans = spans[1:] if damage == "value dropped" else [(a, b) for a, b in spans if re.search("[a-zA-Z]", line[a:b])]
    if not spans:
        return None
    start, end = chance.choice(spans)
    return line[:start] + ("" if damage == "value dropped" else misspelt(line[start:end], chance)) + line[end:]


def reordered(lines, at, chance):
    """The outermost block around a line goes to the end, or the line itself goes a few lines down."""
    if chance.random() < 0.5:
        moved = lines[at + 1 : at + chance.randint(2, 4)]
        return [*lines[:at], *moved, lines[at], *lines[at + 1 + len(moved) :]]
    depth, starts = 0, [0]
    for number, line in enumerate(lines):
        depth += line.count("{") - line.count("}")
        starts += [number + 1] if depth == 0 and "}" in line else []
    start, end = max(each for each in starts if each <= at), min((each for each in starts if each > at), default=at)
    return [*lines[:start], *lines[end:], *lines[start:end]]


def damaged(original, chance):
    text = re.sub(r"(?s)(?<!\S)(//[^\n]*|/\*.*?\*/)", "", decode_text(original.files[original.script]))
    lines = [line for line in text.split("\n") if line.strip()]
    damage = chance.choice(["word misspelt", "value dropped", "value added", "brace", "reference", "order"])
    for at in chance.sample(range(len(lines)), len(lines)):
        new = lines[at] if damage == "order" else damaged_line(damage, lines[at], chance)
        changed = reordered(lines, at, chance) if damage == "order" else [*lines[:at], new, *lines[at + 1 :]]
        if new is not None and changed != lines:
            files = original.files | {original.script: "\n".join(changed) + "\n"}
            return Case(original.script, files, damage, f"{lines[at].strip()} > {new.strip()}")
    return None


def engine_logs(folders):
    return run_ogre_live("scripts", *folders)


def verdicts(cases, folder):
    """For each case, the engine's errors, warnings and losses and our own findings, counted without their lines."""
    folders = [write(folder / str(number), case.files) for number, case in enumerate(cases)]
    for place, log in zip(folders, engine_logs(folders), strict=True):
        errors, warnings, undefined = (Counter(re.sub(r"\(\d+\)|0x\w+", "", each) for each in log[key]) for key in log)
        result = validate(place, jobs=1)
        assert not result.failures, result.tracebacks
        yield errors, warnings, undefined, Counter(each.rule for each in result.findings if each.severity != "note")


def compare(media, count, seed, folder):
    """The damaged cases by what OGRE did and by whether we reported them.

    It logs an `error` or a `warning`, or is `silent`, or `loses` a material or program without a word.
    """
    found = [case for each in media for case in originals(each)]
    # An error in an original would hide those that damage adds.
    judged = zip(found, verdicts(found, folder / "originals"), strict=True)
    sound = [(case, verdict) for case, verdict in judged if not verdict[0]]
    print(f"{len(sound)} of {len(found)} scripts load without an error")
    chance, cases = random.Random(seed), []
    while len(cases) < count:
        original, before = chance.choice(sound)
        if case := damaged(original, chance):
            cases.append((case, before))
    outcomes = {(engine, ours): [] for engine in ("error", "warning", "loses", "silent") for ours in (True, False)}
    for (case, before), after in zip(cases, verdicts([case for case, _ in cases], folder / "damaged"), strict=True):
        errors, _, undefined, ours = (new - old for new, old in zip(after, before, strict=True))
        engine = "error" if errors else "warning" if after[1].total() > before[1].total() else "silent"
        if engine == "silent" and after[2].total() > before[2].total():
            engine = "loses"
        outcomes[engine, bool(ours)].append((case, next(iter(errors or ours or undefined), "")))
    return outcomes


def shares(outcomes):
    """Of the engine's errors, the share that we report; and of its silences, the share that we warn of."""
    return [
        len(outcomes[engine, True]) / (len(outcomes[engine, True]) + len(outcomes[engine, False]))
        for engine in ("error", "silent")
    ]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        outcomes = compare([*arguments.folders, CORPUS, wheel_media()], arguments.cases, arguments.seed, Path(folder))
    for (engine, ours), cases in outcomes.items():
        print(f"OGRE: {engine}, and we {'report it' if ours else 'do not'}: {len(cases)}")
        if (engine, ours) in (("error", False), ("silent", True)):
            for case, said in sorted(cases, key=lambda each: each[0].damage):
                print(f"    {case.damage}: {case.script}: {case.line}: {said[:150]!r}")
    reported, false_alarms = shares(outcomes)
    print(f"reported: {reported:.1%}; false alarms: {false_alarms:.1%}")
    return reported < LEAST_REPORTED or false_alarms > MOST_FALSE_ALARMS


if __name__ == "__main__":
    sys.exit(main())
