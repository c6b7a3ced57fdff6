"""Personal data: lists of people, the general copy, and erasure.

Start at `general_copy.py` or `erasure.py`. Both find people in rows by way of `lists.py` and `matching.py`.
"""
