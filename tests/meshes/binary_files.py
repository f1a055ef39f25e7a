"""Binary meshes and skeletons put together byte by byte, for what the writer never writes."""

import struct


class Builder:
    def __init__(self, order="<"):
        self.order = order

    def pack(self, fields, *values):
        return struct.pack(self.order + fields, *values)

    def chunk(self, identifier, *parts, size=None):
        body = b"".join(parts)
        return self.pack("HI", identifier, 6 + len(body) if size is None else size) + body

    def header(self, version, serializer="MeshSerializer"):
        return self.pack("H", 0x1000) + f"[{serializer}_v{version}]\n".encode()

    def mesh(self, version, *parts, size=None):
        return self.header(version) + self.chunk(0x3000, b"\0", *parts, size=size)

    def bounds(self):
        return self.chunk(0x9000, self.pack("7f", 0, 0, 0, 1, 1, 0, 2))

    def corners(self):
        return self.pack("9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)

    def geometry(self, elements=((0, 2, 1, 0, 0),), stride=12, data=None):
        declaration = self.chunk(0x5100, *(self.chunk(0x5110, self.pack("5H", *each)) for each in elements))
        buffer = self.chunk(0x5200, self.pack("HH", 0, stride), self.chunk(0x5210, data or self.corners()))
        return self.chunk(0x5000, self.pack("I", 3), declaration, buffer)

    def submesh(self, geometry, *more):
        return self.chunk(0x4000, b"M\n", self.pack("?I?3H", not geometry, 3, False, 0, 1, 2), geometry, *more)

    def triangle(self, version, *after, before=b""):
        return self.mesh(version, self.submesh(self.geometry()), before, self.bounds(), *after)

    def bone(self, name, handle, scale=()):
        fields = self.pack(f"H{7 + len(scale)}f", handle, 1, 2, 3, 0, 0, 0, 1, *scale)
        return self.chunk(0x2000, name.encode() + b"\n", fields, size=6 + len(fields))

    def animation(self, name, bone=0):
        keys = [self.chunk(0x4110, bytes(size)) for size in (32, 44)]
        base = self.chunk(0x4010, b"\n", bytes(4))
        return self.chunk(
            0x4000, name.encode() + b"\n", self.pack("f", 2.5), base, self.chunk(0x4100, self.pack("H", bone), *keys)
        )

    def skeleton(self, *parts, version="1.80"):
        return self.header(version, "Serializer") + self.chunk(0x1010, bytes(2)) + b"".join(parts)

    def rig(self, bones=2):
        return self.skeleton(*(self.bone(f"bone{handle}", handle) for handle in range(bones)))


little, big = Builder("<"), Builder(">")
