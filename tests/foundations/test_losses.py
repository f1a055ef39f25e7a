"""The one collector of what a conversion leaves out."""

import pytest

from ogretool.core.losses import Losses


def test_losses_of_a_kind_make_one_sentence():
    losses = Losses()
    for name in "aabcd":
        losses.add("no place for {}", "mesh", name)
        losses.add_once("{} cannot move", "shader", name)
    losses.add_counts("left out: {}", {"pose": 0, "fog": True})
    assert list(losses) == [
        "no place for 5 meshes (a, b, c and 1 more)",
        "4 shaders (a, b, c and 1 more) cannot move",
        "left out: 1 fog",
    ]


@pytest.mark.parametrize(
    ("noun", "plural"),
    [("sky", "skies"), ("key", "keys"), ("sky box", "sky boxes"), ("set of normals", "sets of normals"),
     (("index", "indices"), "indices")],
)  # fmt: skip
def test_plurals(noun, plural):
    losses = Losses()
    losses.add("{}", noun, count=2)
    assert list(losses) == [f"2 {plural}"]
