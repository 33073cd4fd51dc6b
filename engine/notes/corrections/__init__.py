"""Decides whether one statement corrects another. What merely looks like a correction is a conflict."""
