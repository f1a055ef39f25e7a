"""Shows OpenArena's maps in the viewer from their first player starts, and compares each picture with ioquake3's.

python -m sweeps.viewer FOLDER [MAP...]
"""

import sys
from pathlib import Path

from sweeps.level_pictures import judge_pictures, original_picture
from tests.outside import compare_pictures, maps_in_effect
from tests.viewer.browser import chromium, new_page, open_page, picture_file, serving


def check_map(page, name, archive, folder):
    original, picture = original_picture(name, archive, folder), folder / f"{name}.png"
    with serving(archive, name) as server:
        open_page(page, server.address, bare=True)
        picture.write_bytes(picture_file(page))
        fogs = page.evaluate("viewer.shown.world.asset.level.fogs.length")
    result = compare_pictures(original, picture)
    print(f"{name:18} gap {result['gap']:5.2f}  edges {result['edges']:.3f}  fog volumes {fogs}", flush=True)
    return result


def main(folder, *names):
    maps = maps_in_effect()
    with chromium() as browser:
        page = new_page(browser, 800, 600)
        page.route("**/findings", lambda _: None)  # checking a map takes longer than drawing it
        results = [check_map(page, name, maps[name], Path(folder)) for name in names or list(maps)[::3][:20]]
    return judge_pictures(results, (3, 0.7), (8, 0.6))


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
