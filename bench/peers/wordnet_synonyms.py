"""Lists synonyms for the words of SWORDS from NLTK's WordNet, as nlpaug's SynonymAug does.

usage: wordnet_synonyms.py SWORDS.jsonl.gz

nlpaug takes every lemma of every synset of the word in its class, and draws from those. Here they keep NLTK's order,
with the commonest sense first, and the class is the one that SWORDS gives. It prints a JSON list for each word.
"""

import gzip
import json
import sys
from pathlib import Path

from prepare import open_wordnet

CLASSES = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


def main() -> None:
    wordnet = open_wordnet(Path("/usr/share/wordnet"))
    lists = []
    with gzip.open(sys.argv[1]) as lines:
        for rated in map(json.loads, lines):
            word, pos = rated["word"].lower(), CLASSES[rated["pos"]]
            own = {word, wordnet.morphy(word, pos)}
            names = (name.lower() for synset in wordnet.synsets(word, pos) for name in synset.lemma_names())
            lists.append([name.replace("_", " ") for name in dict.fromkeys(names) if name not in own])
    json.dump(lists, sys.stdout)


if __name__ == "__main__":
    main()
