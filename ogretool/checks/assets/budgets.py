"""A project's own limits on what one scene, mesh or level may cost."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ogretool.checks.assets import rules
from ogretool.checks.assets.images import level_images
from ogretool.checks.assets.meshes import MeshFacts
from ogretool.checks.config import Config
from ogretool.checks.rule import Rule
from ogretool.core.findings import Finding, examples
from ogretool.model.scene import BillboardSet, Entity, Light, ManualGeometry, ParticleSystem, Plane, Scene, SceneObject
from ogretool.resources.bundle import Bundle
from ogretool.resources.dependencies import DependencyWalk
from ogretool.resources.places import Entry
from ogretool.resources.references import references_of

if TYPE_CHECKING:
    from ogretool.model.level import Level
    from ogretool.model.mesh import Mesh

FactsOf = Callable[["str | Mesh"], MeshFacts]


def budget_findings(
    bundle: Bundle[Any], config: Config, facts_of: FactsOf, memory_of: Callable[[Entry], int]
) -> Iterator[Finding]:
    if bundle.kind == "scene":
        yield from _scene_findings(bundle, config, facts_of)
    elif bundle.kind == "mesh":
        facts = MeshFacts.of(bundle.root)
        yield from _over(rules.TRIANGLES, facts.triangles, config.budgets.triangles, "triangles")
        yield from _over(rules.BATCHES, len(facts.parts), config.budgets.batches, "batches")
    elif bundle.kind == "level":
        yield from _level_findings(bundle.root, config)
    if config.budgets.texture_memory is not None:
        sizes = {entry: memory_of(entry) for entry in _textures(bundle)}
        largest = examples(entry.name for entry in sorted(sizes, key=lambda entry: -sizes[entry]))
        total = sum(sizes.values())
        yield from _over(rules.TEXTURE_MEMORY, total, config.budgets.texture_memory, "bytes of textures", largest)


def _over(rule: Rule, found: int, budget: int | None, noun: str, largest: str = "") -> Iterator[Finding]:
    if budget is not None and found > budget:
        causes = f"; largest first: {largest}" if largest else ""
        yield rule.found(f"{found:,} {noun} is over the budget of {budget:,}{causes}")


def _scene_findings(bundle: Bundle[Scene], config: Config, facts_of: FactsOf) -> Iterator[Finding]:
    budgets, batches, lights = config.budgets, 0, 0
    triangles: Counter[str] = Counter()
    for _, item in bundle.root.objects(SceneObject):
        if isinstance(item, Entity | ManualGeometry):
            facts = facts_of(item.mesh)
            triangles[item.mesh if isinstance(item.mesh, str) else item.name] += facts.triangles
            batches += len(facts.parts)
        elif isinstance(item, Plane):
            triangles[item.name] += 2 * max(item.x_segments, 0) * max(item.y_segments, 0)
        elif isinstance(item, BillboardSet):
            triangles[item.name] += 2 * len(item.billboards)
        batches += isinstance(item, Plane | BillboardSet | ParticleSystem)
        lights += isinstance(item, Light)
    largest = examples(f"{name} ({count:,})" for name, count in triangles.most_common())
    yield from _over(rules.TRIANGLES, triangles.total(), budgets.triangles, "triangles", largest)
    yield from _over(rules.BATCHES, batches, budgets.batches, "batches")
    yield from _over(rules.LIGHTS, lights, budgets.lights, "lights")


def _level_findings(level: "Level", config: Config) -> Iterator[Finding]:
    from ogretool.model.level.figures import drawn_triangles
    from ogretool.model.level.queries import LevelQueries

    budgets, per_face = config.budgets, drawn_triangles(level)
    drawn = level.faces[per_face > 0]
    yield from _over(rules.TRIANGLES, int(per_face.sum()), budgets.triangles, "triangles")
    batches = len(set(zip(drawn["shader"].tolist(), drawn["lightmap"].tolist(), strict=True)))
    yield from _over(rules.BATCHES, batches, budgets.batches, "batches")
    if budgets.visible_triangles is not None:
        seen = LevelQueries(level).triangles_seen(per_face)
        if over := int((seen > budgets.visible_triangles).sum()):
            yield rules.VISIBLE_TRIANGLES.found(
                f"{int(seen.max()):,} triangles are visible from cluster {int(seen.argmax())}, over the budget of "
                f"{budgets.visible_triangles:,}; {over:,} of {len(seen):,} clusters are over it"
            )


def _textures(bundle: Bundle[Any]) -> list[Entry]:
    if bundle.kind == "level":
        return level_images(bundle)
    found = DependencyWalk(bundle).follow(references_of(bundle))
    return [
        each.located.entry for each in found if each.reference.kind in ("texture", "cube-map") and each.located.entry
    ]
