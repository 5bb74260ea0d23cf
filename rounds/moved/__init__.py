"""Keeps programs that were written against release 1.0 working, with a `DeprecationWarning`.

Nothing in the project uses an old name, so a reader of today's code can pass over this folder.
"""
