"""Memory by subject. Two memories are linked when they name one subject.

The links are not stored. The keyword index finds them when they are asked for, so they are never out of
step with an edit, an import or a forgetting. Only what a person has merged or parted is kept, in a log.
"""
