format_version: 1
text_column: text
text_pair_column: ''
label_column: label
domain_column: domain
plugin: []
attribute_column: ''
attribute_threshold: null
min_votes: 3
helpful_share: 0.75
helpful_votes: 2
group_column: null
split_column: ''
counterfactual_column: ''
data:
- FOLDER/reviews.csv
test_domains:
- toys
validation_share: 0.1
max_length: 48
seed: 0
structure: null
method:
- irm
transform: []
views: 4
options:
  irm:
    weight: 60.0
    warm_up: 0.2
    probe: affine
model: FOLDER/encoder
freeze_encoder: false
lora_rank: null
epochs: 10
max_steps: null
batch_size: 16
micro_batch_size: null
learning_rate: 0.02
precision: fp32
threads: null
tracker: []
save_steps: 20
