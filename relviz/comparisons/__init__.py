"""Methods that group items from comparisons."""
