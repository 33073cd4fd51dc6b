"""The owner's ways of looking through memory without a query: by day, by chat, by file and by packet."""
