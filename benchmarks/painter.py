"""What a dab costs in Chromium, from the press until the frame that shows it has been drawn without a GPU."""

import statistics

from benchmarks.measure import Row
from tests.viewer.browser import FINISH_DRAWING, chromium, new_page, serving
from tests.viewer.studio import Hand, model, plain, square

DAB = f"""async ([x, y]) => {{
    const start = performance.now();
    painter.pointerTool.press([0, 0], {{clientX: x, clientY: y}});
    await painter.pointerTool.release(false);
    viewer.draw();
    {FINISH_DRAWING};
    return (performance.now() - start) / 1000;
}}"""
PLACES = [(140 + 24 * (number % 10), 120 + 40 * (number // 10)) for number in range(50)]


def run(folder):
    seconds = {}
    with chromium() as browser:
        for side in (512, 4096):
            with serving(model(folder / str(side), [square()], plain(side)), paint=True) as server:
                hand = Hand(new_page(browser, 820, 400), server.address)
                hand.look((0, 0, 250))
                seconds[side] = statistics.median(hand.page.evaluate(DAB, place) for place in PLACES)
                steps, history = hand.page.evaluate("[painter.sheet.version, painter.sheet.historyBytes]")
                hand.page.close()
    yield Row.timed("A dab of 24 pixels, on a texture of 4096²", seconds[4096], seconds[512], 2, "x one of 512²")
    yield Row(f"{steps} undo steps of such dabs", history / 1e6, 100, "MB")
