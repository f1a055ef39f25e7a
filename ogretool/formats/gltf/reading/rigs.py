"""Skins as skeletons, and which nodes of a file belong to them and so are no nodes of the scene.

glTF ignores the transform of a node with a skinned mesh, and OGRE does not. So each such mesh is moved to the
*anchor*, the node that the joints hang on, where a node of its own turns it back to the world's axes and units.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ogretool.formats.gltf.reading.bones import Armature, Bones
from ogretool.formats.gltf.reading.channels import Channels
from ogretool.formats.gltf.reading.document import Document
from ogretool.formats.gltf.reading.joints import Hierarchy
from ogretool.formats.gltf.vocabulary import LIGHTS, OURS, Item, role_of
from ogretool.geometry.arrays import Array
from ogretool.geometry.quaternions import Transforms
from ogretool.geometry.transform import Transform
from ogretool.model.mesh.skeleton import MAX_BONES, Skeleton


@dataclass(frozen=True, slots=True, eq=False)
class Binding:
    """How a mesh follows a skeleton. A mesh that hangs on a bone has that bone as its only joint."""

    name: str
    skeleton: Skeleton
    handles: Array
    """The bone for each joint."""
    matrices: Array
    """For each joint, what takes its vertices to the skeleton's bind pose."""
    is_rigid: bool = False


class Passenger(NamedTuple):
    """A node whose mesh, or else whose light and camera, get a new node on an anchor."""

    node: int
    anchor: int | None
    transform: Transform
    is_mesh: bool


@dataclass(slots=True, eq=False)
class _Skin:
    item: Item
    joints: list[int]
    inverse_binds: Array
    users: list[int]


class Rigs:
    def __init__(self, document: Document, clips: list[Channels], roots: list[int]) -> None:
        self._document = document
        self.bindings: dict[str, Binding] = {}
        """By the pointer of each node whose mesh follows a skeleton."""
        self.passengers: list[Passenger] = []
        self.absorbed: set[int] = set()
        """The nodes that the scene goes without."""
        self.deformed: set[int] = set()
        """The nodes whose motion has gone into a skeleton, or means nothing."""
        self._ours: dict[int, Binding] = {}
        if not document.all("skins"):
            return
        self._tree = tree = Hierarchy(document, clips)
        for root in roots:
            tree.lineage(root)  # refuses a circle, which `subtree` would walk for ever
        skins = self._read_skins([node for root in dict.fromkeys(roots) for node in tree.subtree(root)])
        joints = {joint for skin in skins for joint in skin.joints}
        self._top_of = {joint: [each for each in tree.lineage(joint) if each in joints][-1] for joint in joints}
        for group in self._groups(skins):
            self._read_group(group)
        self._absorb_empty_ancestors()
        for node in self.absorbed:
            tree.items[node].dismiss("translation", "rotation", "scale", "matrix")

    def _read_skins(self, shown: list[int]) -> list[_Skin]:
        document, items = self._document, self._tree.items
        users: dict[int, list[int]] = {}
        for node in shown:
            # Our writer keeps the mesh and skin of a hidden entity out of other programs' sight.
            holder = items[node].extension(OURS).child("entity") if "mesh" not in items[node] else items[node]
            if "skin" in holder and "mesh" in holder:
                users.setdefault(holder.index("skin", document.all("skins")), []).append(node)
        skins = []
        for number, item in enumerate(document.all("skins")):
            joints = item.indices("joints", items)
            item.dismiss("skeleton")  # a hint at the root, which the nodes give anyway
            if not joints:
                raise item.error("the skin has no joints")
            matrices = np.tile(np.eye(4), (len(joints), 1, 1))
            if "inverseBindMatrices" in item:
                stored = document.floats(item, "inverseBindMatrices", 16).reshape(-1, 4, 4).swapaxes(1, 2)
                if len(stored) < len(joints):
                    raise item.error(f"it has {len(joints):,} joints and {len(stored):,} inverse bind matrices")
                matrices[:, :3] = stored[: len(joints), :3]
            skins.append(_Skin(item, joints, matrices, users.get(number, [])))
        taken = {joint for skin in skins if skin.users for joint in skin.joints}
        for skin in skins:
            if not skin.users and not taken.isdisjoint(skin.joints):
                document.losses.add("no mesh in the scene uses {}", "skin", skin.item.name())
        return [skin for skin in skins if skin.users or taken.isdisjoint(skin.joints)]

    def _groups(self, skins: list[_Skin]) -> list[list[_Skin]]:
        """Skins whose joints lie in the same trees of joints."""
        groups: list[tuple[set[int], list[_Skin]]] = []
        for skin in skins:
            tops = {self._top_of[joint] for joint in skin.joints}
            self._document.spend(len(groups), skin.item)
            met = [group for group in groups if not tops.isdisjoint(group[0])]
            groups = [group for group in groups if tops.isdisjoint(group[0])]
            groups.append((tops.union(*(each for each, _ in met)), [*(one for _, each in met for one in each), skin]))
        return [members for _, members in groups]

    def _read_group(self, skins: list[_Skin]) -> None:
        tree, items = self._tree, self._tree.items
        joints = dict.fromkeys(joint for skin in skins for joint in skin.joints)
        tops = list(dict.fromkeys(self._top_of[joint] for joint in joints))
        below = [node for top in tops for node in tree.subtree(top)]
        # A mesh that only hangs on a bone needs no bone of its own.
        props = [node for node in below if "mesh" in items[node] and "skin" not in items[node]]
        leaves = {node for node in below if "mesh" in items[node] and not tree.children[node]}
        spare = {node for node in leaves if node not in joints and (node not in props or not tree.clips_of(node))}
        nodes = [*joints, *(node for node in below if node not in joints and node not in spare)]
        home = self._home(skins, tops)
        anchor = self._anchor(tops, below) if home is None else home
        entry = np.eye(4)
        if home is None:
            entry[:3, :3] = tree.world(anchor, None)[:3, :3]
        is_used = any(skin.users for skin in skins)
        for number, (armature, members) in enumerate(self._armatures(skins, below, anchor, entry, home is not None)):
            self._bind(armature, members, nodes, props if is_used and number == 0 else [])
        if not is_used:
            message = "no mesh uses the skin, so its joints stay nodes; as a .skeleton it keeps its bones and clips"
            self._document.context.report.add("note", "convert/unused-skin", message, where=skins[0].item.pointer)
            return
        self.absorbed.update(below)
        self.deformed.update(each for top in tops for each in tree.lineage(top, anchor))
        undo = Transforms.nearest(np.linalg.inv(entry)[None]).single()
        if home is None:
            for node in [*(user for skin in skins for user in skin.users), *props]:
                self.passengers.append(Passenger(node, anchor, undo, is_mesh=True))
                if not (tree.children[node] or _has_other_objects(items[node])):
                    self.absorbed.add(node)
        for node in below:
            if _has_other_objects(items[node]):
                at_rest = Transforms.nearest(tree.world(node, anchor)[None]).single()
                self.passengers.append(Passenger(node, anchor, at_rest, is_mesh=False))
                sentence = "a scene cannot put a light or camera on a bone, so those of {} stand still"
                self._document.losses.add(sentence, "node", items[node].name())

    def _home(self, skins: list[_Skin], tops: list[int]) -> int | None:
        """The node on which our writer hung both an entity and its joints."""
        users = [user for skin in skins for user in skin.users]
        homes = {self._tree.parents.get(node) for node in (*users, *tops)}
        is_ours = len(users) == 1 and role_of(self._tree.items[users[0]]) == "object"
        return homes.pop() if is_ours and len(homes) == 1 else None

    def _anchor(self, tops: list[int], below: list[int]) -> int | None:
        """The lowest node above all the joints that OGRE places as glTF does, and that none of their clips moves."""
        tree = self._tree
        clips = {clip for node in below for clip in tree.clips_of(node)}
        anchor = None
        for level in zip(*(reversed(tree.lineage(top)[1:]) for top in tops), strict=False):
            if len(set(level)) > 1 or not tree.is_even(level[0]) or not clips.isdisjoint(tree.clips_of(level[0])):
                break
            anchor = level[0]
        return anchor

    def _armatures(
        self, skins: list[_Skin], below: list[int], anchor: int | None, entry: Array, is_ours: bool
    ) -> list[tuple[Armature, list[_Skin]]]:
        """One for all the skins, unless they disagree about the bind pose."""
        tree = self._tree
        rests = {node: entry @ tree.world(node, anchor) for node in below}
        is_moved = any(tree.clips_of(each) for node in below for each in tree.lineage(node, anchor))
        found: list[tuple[Armature, list[_Skin]]] = []
        for skin in skins:
            for armature, members in found:
                if not is_moved or self._join(armature, skin, rests):
                    members.append(skin)
                    break
            else:
                found.append((Armature(skin.item, anchor, entry, is_ours), [skin]))
                # With no clip, all that counts is the pose at rest, and that is made the bind pose.
                if is_moved:
                    self._join(found[-1][0], skin, rests)
        for armature, _ in found:
            for node in below:
                parent = tree.parents.get(node)
                if node not in armature.binds:
                    armature.binds[node] = (
                        armature.binds[parent] @ tree.matrix(node) if parent in rests else rests[node]
                    )
                if parent in rests and parent is not None and role_of(tree.items[node]) == "stretch":
                    armature.stretches[parent] = node
        return found

    def _join(self, armature: Armature, skin: _Skin, rests: dict[int, Array]) -> bool:
        """Add a skin's bind pose, if it fits. It is placed so that its first joint is where that already lies."""
        known = armature.binds
        order = {node: number for number, node in enumerate(rests)}
        lead = min(range(len(skin.joints)), key=lambda n: (skin.joints[n] not in known, order[skin.joints[n]]))
        joint = skin.joints[lead]
        shape = known.get(joint, rests[joint]) @ skin.inverse_binds[lead]
        binds = dict(zip(skin.joints, shape @ np.linalg.pinv(skin.inverse_binds), strict=True))
        if not all(_are_near(known[node], binds[node]) for node in binds if node in known):
            return False
        armature.binds = binds | known
        return True

    def _bind(self, armature: Armature, skins: list[_Skin], nodes: list[int], props: list[int]) -> None:
        tree = self._tree
        # Our writer gives each entity joints of its own, and those of one skeleton the same matrices.
        shared = armature.skin.integer("inverseBindMatrices", 1 << 32) if armature.is_ours else None
        if shared in self._ours:
            self.bindings[tree.items[skins[0].users[0]].pointer] = self._ours[shared]
            armature.skin.dismiss("extensions")
            return
        stretches = {*armature.stretches.values()}
        bones = Bones(
            self._document, tree, armature, self._within_limit([n for n in nodes if n not in stretches], skins)
        )
        skeleton = bones.skeleton()
        if armature.skin.extension(OURS).text("blend_mode") == "cumulative":
            skeleton.blend_mode = "cumulative"
        generated = self._document.context.generated
        label = armature.skin.name().removeprefix(generated.names.stem) if generated.skeletons else ""
        name = generated.names.file(label, ".skeleton")
        generated.skeletons[name] = skeleton

        def handle_of(node: int) -> int:
            return next((bones.handles[each] for each in tree.lineage(node) if each in bones.handles), 0)

        for skin in skins:
            matrices = np.array([armature.binds[joint] for joint in skin.joints]) @ skin.inverse_binds
            binding = Binding(name, skeleton, np.array([handle_of(joint) for joint in skin.joints]), matrices)
            self.bindings |= {tree.items[user].pointer: binding for user in skin.users}
            if shared is not None:
                self._ours[shared] = binding
        for node in props:
            rigid = Binding(name, skeleton, np.array([handle_of(node)]), armature.binds[node][None], is_rigid=True)
            self.bindings[tree.items[node].pointer] = rigid

    def _within_limit(self, nodes: list[int], skins: list[_Skin]) -> list[int]:
        """As many as OGRE allows, those that move the most vertices first."""
        if len(nodes) <= MAX_BONES:
            return nodes
        document, items = self._document, self._tree.items
        worth = {node: np.inf if "mesh" in items[node] else 0.0 for node in nodes}
        for skin in skins:
            for user in skin.users:
                for primitive in (
                    document.follow(items[user], "mesh", "meshes").children("primitives")
                    if "mesh" in items[user]
                    else ()
                ):
                    joints, weights = read_weights(document, primitive.child("attributes"), len(skin.joints))
                    totals = np.bincount(joints.ravel(), weights.ravel(), len(skin.joints))
                    for joint, total in zip(skin.joints, totals.tolist(), strict=True):
                        worth[joint] = worth.get(joint, 0) + total
        kept = set(sorted(nodes, key=lambda node: -worth[node])[:MAX_BONES])
        for node in (node for node in nodes if node not in kept):
            fate = "whose vertices follow the bone above" if worth[node] else "that no vertex follows"
            sentence = f"OGRE allows {MAX_BONES} bones and the skin has {len(nodes):,}, which leaves out {{}} {fate}"
            document.losses.add(sentence, "bone", items[node].name())
        return [node for node in nodes if node in kept]

    def _absorb_empty_ancestors(self) -> None:
        """Those between an anchor and its joints that hold nothing else."""
        tree = self._tree
        for node in sorted(self.deformed, key=lambda node: -len(tree.lineage(node))):
            item = tree.items[node]
            is_bare = not ("mesh" in item or _has_other_objects(item) or item.members.get("extras"))
            if is_bare and self.absorbed.issuperset(tree.children[node]):
                self.absorbed.add(node)


def _has_other_objects(item: Item) -> bool:
    return "camera" in item or bool(item.extension(LIGHTS))


def _are_near(first: Array, second: Array) -> bool:
    turns = np.abs(first - second)[:3, :3].max() <= 1e-4 * np.abs(first[:3, :3]).max()
    return bool(turns and np.abs(first - second)[:3, 3].max() <= 1e-4 * max(np.abs(first[:3]).max(), 1e-2))


def read_weights(document: Document, attributes: Item, joint_count: int) -> tuple[Array, Array]:
    """A row of joints for each vertex, and a row of their weights. A primitive without any has no columns."""
    count = document.follow(attributes, "POSITION", "accessors").integer("count") if "POSITION" in attributes else 0
    pairs: list[tuple[Array, Array]] = []
    while f"JOINTS_{len(pairs)}" in attributes and f"WEIGHTS_{len(pairs)}" in attributes:
        keys = (f"JOINTS_{len(pairs)}", f"WEIGHTS_{len(pairs)}")
        joints, weights = (document.floats(attributes, key, 4) for key in keys)
        if not len(joints) == len(weights) == count:
            raise attributes.error(
                f"it has {len(joints):,} elements, its weights {len(weights):,}, and POSITION {count:,}", keys[0]
            )
        joints = np.where(weights > 0, joints, 0)
        if len(astray := np.argwhere((joints >= joint_count) | (joints < 0))):
            row, column = astray[0]
            message = f"element {row:,} names joint {joints[row, column]:g}, and the skin has {joint_count:,}"
            raise attributes.error(message, keys[0])
        pairs.append((joints.astype(np.intp), np.maximum(weights, 0).astype(float)))
    if not pairs:
        return np.empty((0, 0), np.intp), np.empty((0, 0))
    return np.hstack([joints for joints, _ in pairs]), np.hstack([weights for _, weights in pairs])
