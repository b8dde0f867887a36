"""Seeded damage to a file's bytes, for the readers' fuzz tests."""

SIGNS = [bytes([sign]) for sign in b"\"'\t\n\r,;|\\{}[]:<>?#%=@ \0\xff"] + [
    b"null",
    b"\\u",
    b"1e999",
]


def garbled(content, rng):
    """The content after a few cuts, repeats and insertions of what parsers care about."""
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 0, 1, 3, 20, len(content)])
        middle = rng.choice([b"", rng.choice(SIGNS), rng.choice(SIGNS), content[start:end] * 2])
        content = content[:start] + middle + content[end:]
    return content
