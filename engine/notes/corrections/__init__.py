"""Decides whether one statement corrects another. No other package does.

A fact is retired only on good authority:

- the same key, whether it was given or the sentence is nothing but a named setting (`judge`);
- the owner's plain withdrawal of that very fact (`judge`);
- a language model's verdict that quotes both statements (`verdict`);
- the owner's word, which needs no judging.

Whatever merely looks like a correction is a conflict. `engine.conflicts` keeps those for the owner.
"""
