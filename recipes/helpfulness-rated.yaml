# Review helpfulness with star ratings: the four groups of (helpful, positive) weigh the same. Predicting needs no rating.
# It reads labelled reviews and raw dumps with votes alike.
#   accelerate launch recipes/train.py --config recipes/helpfulness-rated.yaml --data reviews.csv --test-domains electronics
method: reweight
attribute_column: rating
attribute_threshold: 3
