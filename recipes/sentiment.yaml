# Sentiment across domains. With no known shortcut, plain fine-tuning does best: see docs/results.md.
#   accelerate launch recipes/train.py --config recipes/sentiment.yaml --data reviews.csv --test-domains books
method: erm
max_length: 256
