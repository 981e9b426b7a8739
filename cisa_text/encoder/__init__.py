"""A Hugging Face classifier, run without spending time on padding."""
