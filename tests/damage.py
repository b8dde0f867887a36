"""Ways in which a model file goes bad."""

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

DAMAGE = {
    "nan": lambda array: array * np.float32("nan"),
    "infinity": lambda array: array + np.float32("inf"),
    "garbled": lambda array: array + np.float32(1e30),
    "one row": lambda array: array[:1],
}


def rewrite(path, change=None, *, checksum=True):
    """Change the largest array. With no `checksum`, the file is as format 1 had it."""
    with safe_open(path, "numpy") as file:
        header, names = file.metadata(), file.keys()
        arrays = {name: file.get_tensor(name) for name in names}
    if change:
        largest = max(arrays, key=lambda name: arrays[name].size)
        arrays[largest] = change(arrays[largest])
    if not checksum:
        header = {key: text for key, text in header.items() if key != "checksum"} | {"format": "1"}
    save_file(arrays, path, header)


def damaged(path):
    """Damage the file in each way in turn, and yield the way."""
    sound = path.read_bytes()
    for checksum in (True, False):
        for name, change in DAMAGE.items():
            path.write_bytes(sound)
            rewrite(path, change, checksum=checksum)
            yield name
    for place in (*range(0, 200, 7), *range(200, len(sound), len(sound) // 40), len(sound) - 4):
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 1]) + sound[place + 1 :])
        yield f"a bit of byte {place}"
    for length in (0, 500, len(sound) - 1):
        path.write_bytes(sound[:length])
        yield f"cut at {length}"
