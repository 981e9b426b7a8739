# Predictions that survive typing mistakes, with one of nlpaug's augmenters.
#   accelerate launch recipes/train.py --config recipes/typos.yaml --data texts.csv
method: augment
transform: nlpaug
options:
  nlpaug:
    augmenter: KeyboardAug
    arguments: {aug_word_p: 0.1, aug_char_max: 1, include_special_char: false}
