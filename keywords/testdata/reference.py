"""Prints reference.json: scikit-learn's and networkx's scores for seeded random documents."""

import json
import random
from itertools import pairwise

import networkx as nx
from sklearn.feature_extraction.text import TfidfVectorizer

generator = random.Random(1)
vocabulary = [f"w{i}" for i in range(40)]
weights = [1 / (i + 1) for i in range(40)]
documents = [generator.choices(vocabulary, weights, k=generator.randint(1, 14)) for _ in range(60)]

vectorizer = TfidfVectorizer(analyzer=list, norm=None)
matrix = vectorizer.fit_transform(documents)
lines = []
for i, words in enumerate(documents):
    graph = nx.Graph((a, b) for a, b in pairwise(words) if a != b)
    graph.add_nodes_from(words)
    ranks = nx.pagerank(graph, alpha=0.85, tol=1e-14, max_iter=1000)
    tfidf = {word: round(matrix[i, vectorizer.vocabulary_[word]], 10) for word in words}
    textrank = {word: round(ranks[word], 10) for word in words}
    lines.append(json.dumps({"text": " ".join(words), "tfidf": tfidf, "textrank": textrank}))
print("[\n" + ",\n".join(lines) + "\n]")
