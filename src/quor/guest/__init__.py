"""The first process of every sandbox, and the protocol that it speaks.

Its imports are most of a sandbox's start time, so it takes only `os` and modules written in C, and
nothing else of ours. Names that exist for the type checker stay behind `TYPE_CHECKING`.
"""
