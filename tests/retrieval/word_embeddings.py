"""Stand-in embeddings: texts are near when they share words."""

import re
import zlib


class WordEmbeddings:
    def __init__(self, size=256):
        self.size = size
        self.embedded = []  # every stored text, in order

    def embed_query(self, text):
        vector = [0.0] * self.size
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(word.encode()) % self.size] += 1
        return vector

    def embed_documents(self, texts):
        self.embedded += texts
        return [self.embed_query(text) for text in texts]
