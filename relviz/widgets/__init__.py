"""Live views for a notebook."""
