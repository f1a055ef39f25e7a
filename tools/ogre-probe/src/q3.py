"""Runs a map in the real ioquake3 engine with OpenArena's game code. See ../README.md."""

import argparse
import json
import math
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections import Counter
from pathlib import Path

EYE_HEIGHT = 26
FINISHED = "ogre-probe-finished"
PLAYING = "ogre-probe-playing"
ERROR = re.compile(r"^(ERROR: |Can't find map|-+ Server Shutdown \((Server crashed|Server fatal|Signal|Received))")
WARNING = re.compile(r"warning|couldn't find image|spawn function|startsolid|no spawn", re.I)
VIEWPOS = re.compile(r"\((-?\d+) (-?\d+) (-?\d+)\) : (-?\d+)")
NOISE = re.compile(r"\bcvar\b|\.aas\b|not present, using|reused image| (sound|music)/", re.I)


def triple(text):
    x, y, z = map(float, text.split(","))
    return x, y, z


def size(text):
    width, height = map(int, text.split("x"))
    return width, height


def parse_arguments():
    # argparse would take the value in "--eye -1,2,3" for an option.
    words = []
    for word in sys.argv[1:]:
        if words and words[-1] in ("--eye", "--look"):
            words[-1] += "=" + word
        else:
            words.append(word)
    parser = argparse.ArgumentParser(prog="ogre-probe", usage="see ogre-probe --help")
    parser.add_argument("command")
    parser.add_argument("file", type=Path)
    parser.add_argument("map", nargs="?")
    parser.add_argument("-r", type=Path, action="append", default=[])
    parser.add_argument("-o", type=Path)
    parser.add_argument("-v", action="store_true")
    parser.add_argument("--eye", type=triple)
    parser.add_argument("--look", type=triple)
    parser.add_argument("--spawn", type=int)
    parser.add_argument("--fov", type=float, default=90)
    parser.add_argument("--size", type=size, default=(800, 600))
    parser.add_argument("--timeout", type=int, default=300)
    parser.add_argument("--do", action="append", default=[])
    parser.add_argument("--hunk", type=int, default=512)
    parser.add_argument("--renderer", choices=("opengl1", "opengl2"), default="opengl1")
    parser.add_argument("--strict", action="store_true")
    args = parser.parse_intermixed_args(words)
    for path in [args.file, *args.r]:
        if not path.exists():
            parser.error(f"not found: {path}")
    if args.command == "q3-shot" and not args.o:
        parser.error("q3-shot needs -o FILE.png")
    if (args.eye is None) != (args.look is None):
        parser.error("--eye and --look go together")
    return args


def read_map(args):
    """The map's name and bytes. Taking them from the file keeps a stock map from standing in."""
    if args.file.suffix.lower() not in (".pk3", ".zip"):
        return args.file.stem, args.file.read_bytes()
    with zipfile.ZipFile(args.file) as pak:
        maps = {m[1]: m[0] for name in pak.namelist() if (m := re.fullmatch(r"maps/(.+)\.bsp", name, re.I))}
        name = args.map or (next(iter(maps)) if len(maps) == 1 else None)
        if name not in maps:
            raise ValueError(f"name one of the archive's maps/*.bsp: {sorted(maps)}")
        return name, pak.read(maps[name])


def entity_text(bsp):
    offset, length = struct.unpack_from("<ii", bsp, 8)
    return bsp[offset : offset + length].split(b"\0")[0].decode("latin-1")


def map_warnings(lines, bsp):
    """The warnings that concern this map rather than the game's own data."""
    offset, length = struct.unpack_from("<ii", bsp.ljust(24, b"\0"), 16)
    table = bsp[offset : offset + length]
    shaders = {table[at : at + 64].split(b"\0")[0].decode("latin-1").lower() for at in range(0, len(table), 72)}
    begun = next((n for n, line in enumerate(lines) if "Server Initialization" in line), len(lines))
    for line in lines[begun:]:
        if not WARNING.search(line) or NOISE.search(line):
            continue
        if "shader" not in line.lower() or shaders.intersection(re.split(r"[\s'\"]+", line.lower())):
            yield line


def spawn_view(bsp, number):
    """Eye position, pitch and yaw at a player start."""
    entities = [dict(re.findall(r'"([^"]*)"\s*"([^"]*)"', e)) for e in re.findall(r"\{[^{}]*\}", entity_text(bsp))]
    starts = [e for e in entities if e.get("classname") in ("info_player_deathmatch", "info_player_start")]
    if not 0 <= number < len(starts):
        raise ValueError(f"no such player start: the map has {len(starts)}")
    x, y, z = map(float, starts[number].get("origin", "0 0 0").split())
    return (x, y, z + EYE_HEIGHT), 0, float(starts[number].get("angle", 0))


def wanted_view(args, bsp):
    """Eye position, pitch and yaw, or None if the game is to choose."""
    if args.eye:
        x, y, z = (b - a for a, b in zip(args.eye, args.look, strict=True))
        return args.eye, -math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x))
    return None if args.spawn is None else spawn_view(bsp, args.spawn)


def with_spectator_at(bsp, eye, pitch, yaw):
    """A copy of the map whose only intermission point, where spectators appear, is the given view."""
    text = entity_text(bsp).replace('"info_player_intermission"', '"info_notnull"')
    text += '\n{\n"classname" "info_player_intermission"\n'
    text += f'"origin" "{eye[0]} {eye[1]} {eye[2] - EYE_HEIGHT}"\n"angles" "{pitch} {yaw} 0"\n}}\n\0'
    lump = text.encode("latin-1")
    return bsp[:8] + struct.pack("<ii", len(bsp), len(lump)) + bsp[16:] + lump


def tga_to_png(tga):
    """Converts the engine's screenshot: 24-bit BGR, bottom row first, uncompressed."""
    width, height = struct.unpack_from("<HH", tga, 12)
    rgb = bytearray(tga[18 : 18 + width * height * 3])
    rgb[0::3], rgb[2::3] = rgb[2::3], rgb[0::3]
    rows = b"".join(b"\0" + rgb[y * width * 3 : (y + 1) * width * 3] for y in reversed(range(height)))
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND"]
    png = b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + png, [round(sum(rgb[c::3]) / (width * height), 2) for c in range(3)]


def install(game, args, name, bsp):
    """Fills the temporary game directory; archives that sort later take precedence."""
    sources = [*reversed(args.r)] + ([args.file] if args.file.suffix.lower() in (".pk3", ".zip") else [])
    for number, source in enumerate(sources):
        target = game / f"a{number:03}.pk3"
        if source.is_dir():
            target.with_suffix(".pk3dir").symlink_to(source.resolve())
        else:
            shutil.copyfile(source, target)
    with zipfile.ZipFile(game / "z.pk3", "w") as pak:
        pak.writestr(f"maps/{name}.bsp", bsp)


def console_lines(command, home, echo):
    """Runs the engine until it quits or logs an error."""
    lines = []
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "HOME": str(home)},
        cwd=home,
        encoding="latin-1",
    ) as engine:
        for line in engine.stdout:
            lines.append(re.sub(r"\^\d", "", line).strip())
            if echo:
                print(lines[-1], file=sys.stderr)
            if ERROR.match(lines[-1]):
                engine.terminate()  # the client would otherwise sit in its menu
                break
    return lines


def played(lines):
    """The eye's position at each `viewpos` of `--do`, and all else that the console said meanwhile."""
    said = lines[lines.index(PLAYING) + 1 :]
    track = [[int(v) for v in m.groups()[:3]] for line in said if (m := VIEWPOS.fullmatch(line))]
    return {"track": track[:-1], "console": [line for line in said if not VIEWPOS.fullmatch(line)]}


def run(args, home):
    client = args.command == "q3-shot"
    name, bsp = read_map(args)
    if not re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
        name = "unnamed"  # the console would split anything else into several words
    view = wanted_view(args, bsp) if client else None
    game = home / "baseoa"
    game.mkdir()
    install(game, args, name, with_spectator_at(bsp, *view) if view else bsp)

    early = {
        "com_basegame": "baseoa",
        "fs_homepath": home,
        "net_enabled": 0,
        "net_ip": "127.0.0.1",
        "ttycon": 0,
        "sv_pure": 0,
        "com_hunkMegs": args.hunk,
        "bot_enable": int(any("addbot" in step for step in args.do)),
    }
    settings = {f"sv_master{n}": "" for n in range(1, 6)}
    if client:
        program = "/usr/lib/ioquake3/ioquake3"
        early.update(
            fs_basepath="/usr/lib/openarena",
            cl_renderer=args.renderer,
            s_initsound=0,
            r_fullscreen=0,
            r_mode=-1,
            r_customwidth=args.size[0],
            r_customheight=args.size[1],
            r_picmip=0,
            r_ignorehwgamma=1,
        )
        # "developer" makes the renderer name the textures it cannot find.
        settings.update(
            developer=1,
            cl_motd=0,
            cg_draw2D=0,
            cg_drawGun=0,
            con_notifytime=-1,
            cg_fov=args.fov,
            com_maxfps=60,
            activeAction="exec shot.cfg",
        )
        steps = ["team spectator"] if view else []
        steps += ["fixedtime 100", "wait 60", f"echo {PLAYING}", *args.do, "viewpos"]
        steps += ["screenshot shot", "wait 6", f"echo {FINISHED}", "quit"]
        (game / "shot.cfg").write_text("\n".join(steps) + "\n")
        steps = [f"devmap {name}"]
    else:
        program = "/usr/lib/ioquake3/ioq3ded"
        early.update(fs_basepath="/usr/lib/openarena-server", dedicated=1)
        steps = [f"map {name}", "wait 10", "entitylist", f"echo {FINISHED}", "quit"]
    (game / "probe.cfg").write_text("\n".join([f'set {k} "{v}"' for k, v in settings.items()] + steps) + "\n")
    command = ["timeout", "-s", "KILL", str(args.timeout), program]
    command += [str(word) for key, value in early.items() for word in ("+set", key, value)] + ["+exec", "probe.cfg"]

    started = time.monotonic()
    lines = console_lines(command, home, echo=args.v)
    errors = Counter(line for line in lines if ERROR.match(line))
    warnings = Counter(map_warnings(lines, bsp))
    loaded = FINISHED in lines and any("Game Initialization" in line for line in lines) and not errors
    version = next((line for line in lines if line.startswith("ioq3 ")), None)
    report = {"engine": version, "map": name, "loaded": loaded, "seconds": round(time.monotonic() - started, 2)}
    if not client:
        report["entities"] = Counter(
            m[1] for line in lines if (m := re.fullmatch(r"\d+:\s*(?:ET_\w+|\d+)\s+(\S+)", line))
        )
    elif loaded:
        png, mean = tga_to_png((game / "screenshots" / "shot.tga").read_bytes())
        args.o.write_bytes(png)
        report["picture"] = {"file": str(args.o), "mean_rgb": mean}
        for line in lines:
            if m := VIEWPOS.fullmatch(line):
                report["picture"].update(eye=[int(v) for v in m.groups()[:3]], yaw_degrees=int(m[4]))
        if args.do:
            report.update(played(lines))
    if not loaded:
        report.update(timed_out=report["seconds"] >= args.timeout, log_tail=lines[-8:])
    for key, counted in (("errors", errors), ("warnings", warnings)):
        report[key] = [{"message": line, "count": count} for line, count in counted.items()]
    report["ok"] = loaded and not (args.strict and warnings)
    return report


def main():
    args = parse_arguments()
    try:
        with tempfile.TemporaryDirectory() as home:
            report = run(args, Path(home))
    except (OSError, ValueError, struct.error, zipfile.BadZipFile) as problem:
        print(f"ogre-probe: {problem}", file=sys.stderr)
        return 2
    print(json.dumps(report, indent=1))
    return 0 if report["ok"] else 1


if __name__ == "__main__":
    sys.exit(main())
