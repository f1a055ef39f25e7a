"""Plain, slow answers from a level's bytes. It shares no code with ogretool, and tests every brush."""

import struct

GAP = 0.125


class Reference:
    def __init__(self, data):
        def lump(number, layout):
            offset, size = struct.unpack_from("<ii", data, 8 + 8 * number)
            return list(struct.iter_unpack(layout, data[offset : offset + size]))

        self.planes, self.nodes, self.leaves = lump(2, "<4f"), lump(3, "<9i"), lump(4, "<12i")
        self.visibility = b"".join(byte for (byte,) in lump(16, "c"))
        shaders, sides = lump(1, "<64sII"), lump(9, "<ii")
        first, count = lump(7, "<6f4i")[0][8:]
        self.brushes = [
            (shaders[shader][2], [self.planes[plane] for plane, _ in sides[side : side + side_count]])
            for side, side_count, shader in lump(8, "<3i")[first : first + count]
        ]

    def leaf_at(self, point):
        node = 0
        while node >= 0:
            plane, front, back = self.nodes[node][:3]
            node = front if height(self.planes[plane], point) >= 0 else back
        return -node - 1

    def sees(self, leaf, other):
        viewer, target = self.leaves[leaf][0], self.leaves[other][0]
        if viewer < 0 or target < 0 or not self.visibility:
            return viewer < 0 or target >= 0
        (row_bytes,) = struct.unpack_from("<i", self.visibility, 4)
        return bool(self.visibility[8 + viewer * row_bytes + target // 8] & (1 << target % 8))

    def contents_at(self, point):
        contents = 0
        for bits, planes in self.brushes:
            if all(height(plane, point) <= 0 for plane in planes):
                contents |= bits
        return contents

    def trace(self, start, end, box):
        """The fraction, and whether it starts in solid."""
        results = [sweep(planes, start, end, box) for bits, planes in self.brushes if bits & 1]
        return min((fraction for fraction, _ in results), default=1), any(inside for _, inside in results)


def height(plane, point):
    return plane[0] * point[0] + plane[1] * point[1] + plane[2] * point[2] - plane[3]


def sweep(planes, start, end, box):
    enter, leave, ends_outside = None, 1, False
    for plane in planes:
        nearest_corner = sum(plane[axis] * box[plane[axis] < 0][axis] for axis in range(3))
        before, after = height(plane, start) + nearest_corner, height(plane, end) + nearest_corner
        ends_outside |= after > 0
        if before > 0 and (after >= GAP or after >= before):
            return 1, False
        if before > 0:
            enter = max(enter or 0, (before - GAP) / (before - after))
        elif after > 0:
            leave = min(leave, (before + GAP) / (before - after))
    if enter is None:
        return float(ends_outside), True
    return enter if enter < leave else 1, False
