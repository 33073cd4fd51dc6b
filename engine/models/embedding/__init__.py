"""The embedding model: finding it, loading it and running it."""
