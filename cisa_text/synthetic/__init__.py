"""Generated data whose causal structure is known."""
