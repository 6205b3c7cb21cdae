"""One module for each format that relations are read from, and what they share."""
