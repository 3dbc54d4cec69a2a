"""Pages of made-up sentences, a letter to a row, with _ for a space. Verbs agree with their subjects."""

import random

from tables import write_table

NOUNS = ["cat", "dog", "frog", "heron", "otter", "badger", "sparrow", "lizard", "monkey", "beaver"]
ADJECTIVES = ["old", "quick", "small", "hungry", "sleepy", "clever"]
VERBS = ["see", "follow", "hear", "like", "find", "greet"]


def phrase(plural: bool) -> list[str]:
    adjectives = random.sample(ADJECTIVES, random.randrange(2))
    return ["the", *adjectives, random.choice(NOUNS) + ("s" if plural else "")]


def sentence() -> str:
    plural = random.random() < 0.5
    verb = random.choice(VERBS) + ("" if plural else "s")
    return "_".join([*phrase(plural), verb, *phrase(random.random() < 0.5)]) + "._"


random.seed(0)
write_table("text.csv", "page letter", ((page, c) for page in range(200) for _ in range(3) for c in sentence()))
write_table("prompt.csv", "page letter", ((0, c) for c in "the_"))
