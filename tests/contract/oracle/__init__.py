"""Answers questions by brute force, as a check on the product.

It follows the written rules for answers and shares no code or method with the planner: it visits
every row, follows every path from it, and cuts time at every edge. It knows one shape of centre
(model.py) and so has no plans to choose between.
"""
