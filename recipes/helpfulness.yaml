# Review helpfulness with no rating to hand: the model must ignore a flip of each review's sentiment.
#   accelerate launch recipes/train.py --config recipes/helpfulness.yaml --data reviews.csv --test-domains electronics
method: counterfactual
transform: sentiment
