"""The command line: parse the flags, call one library function, print."""
