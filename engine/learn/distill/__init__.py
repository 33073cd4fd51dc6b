"""From the owner's words to lasting facts in MEMORY.md, where they have asked for that."""
