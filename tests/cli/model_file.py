"""Reads a saved model without netc, and forges one whose checksum is right."""

import json
import struct
import zlib


class ModelFile:
    def __init__(self, path):
        contents = path.read_bytes()
        end = 8 + int.from_bytes(contents[:8], "little")
        self.tensors, self.data = json.loads(contents[8:end]), contents[end:]
        self.metadata = self.tensors.pop("__metadata__")

    def bytes_of(self, name):
        return self.data[slice(*self.tensors[name]["data_offsets"])]

    def weights(self):
        codes = {"F32": "f", "F64": "d", "U8": "B"}
        return {name: list(memoryview(self.bytes_of(name)).cast(codes[t["dtype"]])) for name, t in self.tensors.items()}

    def save(self, path):
        parts = [
            text.encode() for entry in sorted(self.metadata.items()) if entry[0] != "netc.checksum" for text in entry
        ]
        for name, tensor in sorted(self.tensors.items()):
            parts += [name.encode(), str(tensor["shape"]).encode(), self.bytes_of(name)]
        checksum = zlib.crc32(b"".join(struct.pack("<Q", len(part)) + part for part in parts))
        metadata = self.metadata | {"netc.checksum": f"crc32:{checksum:08x}"}
        header = json.dumps({"__metadata__": metadata} | self.tensors).encode()
        path.write_bytes(struct.pack("<Q", len(header)) + header + self.data)
