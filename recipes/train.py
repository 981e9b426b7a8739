"""`accelerate launch recipes/train.py [flags]`: the flags of `cisa-text train`, on any number of processes."""

import sys

from cisa_text.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
