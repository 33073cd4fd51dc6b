"""Forgetting. What is certain is erased, and what is only alike is listed for the owner.

`corpus` reads all that is stored. `plan` chooses from it, by way of `target`, `provenance`, `related` and
`traces`. `tombstone` restates a plan without its words, `journal` keeps that, and `erase` carries it out.
`reach` names what is left elsewhere.
"""
