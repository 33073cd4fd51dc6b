"""Writing a summary from messages, with a language model or without. Nothing here touches the store."""
