"""The masked Transformer: hidden slots of stories, and missing facts of the knowledge base."""
