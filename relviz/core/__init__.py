"""The input and result types, and the mathematics that every method shares."""
