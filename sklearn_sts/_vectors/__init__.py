"""Tables of word vectors: reading, storing, looking up and pooling."""
