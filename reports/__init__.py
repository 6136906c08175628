"""Pages and terminal views of results."""
