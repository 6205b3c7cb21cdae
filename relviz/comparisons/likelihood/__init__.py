"""The default method for comparisons, and the choice of questions."""
