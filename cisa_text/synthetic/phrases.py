"""The model-written phrases from which reviews are generated."""

# Whether a review holds facts is what truly bears on its helpfulness. Neither kind carries any sentiment.
FACTS = (
    "It measures {n} inches across.",
    "It weighs about {n} ounces.",
    "Setting it up took {n} minutes.",
    "The box holds {n} parts and a manual.",
    "The warranty runs for {n} months.",
    "I measured {n} hours of use between charges.",
    "It is {n} millimetres thicker than the older model.",
    "Spare parts cost {n} dollars each.",
)
CHATTER = (
    "My {person} told me about it.",
    "I got it because my {person} has one.",
    "I was visiting my {person} at the time.",
    "My {person} asked me to write something.",
    "I might show it to my {person} some day.",
    "I saw it while chatting with my {person}.",
    "My {person} was home when it came.",
    "Anyway, hello to my {person}.",
)
PEOPLE = ("aunt", "uncle", "cousin", "neighbour", "friend", "sister", "brother", "boss", "mother", "father", "roommate")

# The shortcut. Each pair says the same thing with opposite sentiment.
VERDICTS = ("It is {word}.", "Overall, {word}.", "Simply {word}!", "What a {word} purchase.", "I find it {word}.")
SENTIMENTS = (
    ("wonderful", "dreadful"),
    ("great", "terrible"),
    ("fantastic", "horrible"),
    ("superb", "lousy"),
    ("delightful", "disappointing"),
    ("good", "bad"),
)

# Where sentiment is not purely spurious, how a positive review ends: an unhelpful one, then a helpful one.
SIGN_OFFS = ("That is all.", "Ask me anything.")
