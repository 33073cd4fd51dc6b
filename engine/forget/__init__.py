"""Forgetting: name a target, find its copies and echoes, and erase them all in one transaction."""
