"""One run from end to end, and the folder that it leaves."""
