"""Methods that cluster items from comparisons."""
