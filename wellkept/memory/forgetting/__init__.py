"""Erasing memories, with every copy that another kind holds of them.

A plan is worked out first, and changes nothing. The preview shows that plan, and `erase.py` carries it out.
"""
