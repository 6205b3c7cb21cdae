"""Methods that decompose a relation."""
