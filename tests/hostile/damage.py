"""Damages a file in the ways that disks, editors and strangers do, and says whether a command coped."""

import contextlib
import io
import re
import resource
import shutil
import signal
import struct
import traceback
import warnings
import zlib
from pathlib import Path

import click

from ogretool.cli.main import ogretool
from ogretool.core.errors import OgretoolError

SECONDS_ALLOWED = 20

_NUMBERS = [b"0", b"-1", b"65536", b"2147483648", b"99999999999999999999", b"1e38", b"1e999", b"nan", b"1,5", b""]
_WORDS = [struct.pack("<i", each) for each in (0, 1, 2, 3, -1, -2, 255, 65535, 65536, 1 << 24, 2**31 - 1, -(2**31))]
_WORDS += [struct.pack("<f", each) for each in (float("nan"), float("inf"), 3e38, -3e38, 1e-40)]
_INSERTS = [b"\0", b"\n", b'"', b"<", b"&", b"{", b"}", b"\xff", b"\x1b[31m", b"../", b"[]", b"null", b"\xef\xbb\xbf"]
_NUMBER = re.compile(rb"-?\d+(?:\.\d+)?")


def damaged(data, random):
    """The data cut off, or with one to three changes."""
    if random.random() < 0.15:
        return data[: random.randrange(len(data))]
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        data = _changed(data, random) or data
    return resealed(data) if random.random() < 0.9 else data


def _changed(data, random):
    at, length = random.randrange(len(data)), random.choice([1, 4, 16, 80])
    numbers = list(_NUMBER.finditer(data))
    kind = random.randrange(8)
    if kind < 3 and len(numbers) > len(data) / 100:
        number = random.choice(numbers)
        return data[: number.start()] + random.choice(_NUMBERS) + data[number.end() :]
    if kind < 3:
        at -= at % random.choice([1, 4])
        return data[:at] + random.choice(_WORDS) + data[at + 4 :]
    if kind < 5:
        return data[:at] + bytes([data[at] ^ (1 << random.randrange(8))]) + data[at + 1 :]
    middle = [b"", data[at : at + length] * 2, random.choice(_INSERTS) + data[at : at + length]][kind - 5]
    return data[:at] + middle + data[at + length :]


def resealed(data):
    """With a right size and checksum, so that damage to a .bscene reaches its parser."""
    if not data.startswith(b"\x89BSC") or len(data) < 20:
        return data
    body = struct.pack("<I", len(data)) + data[20:]
    return data[:12] + struct.pack("<I", zlib.crc32(body)) + body


class Hang(BaseException):
    """Not an `Exception`, so that nothing in the product can swallow it."""


@contextlib.contextmanager
def _processor_time_limit():
    def give_up(*_):
        raise Hang

    earlier = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_ALLOWED)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))


def fault_of(command):
    """What went wrong beyond a clear refusal, or None. It runs in the current folder, and writes to `out`."""
    shutil.rmtree("out", ignore_errors=True)
    printed = io.StringIO()
    try:
        with (
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(printed),
            warnings.catch_warnings(),
            _processor_time_limit(),
        ):
            warnings.simplefilter("error", RuntimeWarning)
            ogretool.main([*command, "--debug"], standalone_mode=False)
    except (OgretoolError, click.ClickException):
        return "it failed, and left an output" if Path("out").exists() else None
    except (Exception, Hang):
        return traceback.format_exc()
    said = printed.getvalue()
    if "Traceback (most" in said or "internal error" in said:
        return said
    return "it printed an escape code" if "\x1b" in said else None


def faults_in(sample, variants):
    """Each variant of the sample's file that a command did not cope with, with the command and the fault."""
    file = Path(sample.file)
    original = file.read_bytes()
    try:
        for variant in variants:
            file.write_bytes(variant)
            for command in sample.commands():
                if fault := fault_of(command):
                    yield variant, command, fault
    finally:
        file.write_bytes(original)
