# A small model whose CGIP follows R2R's real instructions, for a CPU. `vln clauses` scores its active clause.
# Its features are made from the dataset's own labels, so its scores cannot be compared with published ones.
text_model: google-bert/bert-base-uncased
max_tokens: 80
cached_steps: 100000
data:
  benchmark: r2r
  folder: ../shared/data/matterport
  train: r2r/R2R_train.json
  val_unseen: r2r/R2R_val_unseen.json
  val_episodes: 100
  features: label_features/views.hdf5
network:
  width: 64
  heads: 4
  feed_forward: 128
  positions: 80
  view_width: 96
  view_sectors: 4
  text_layers: 1
  panorama_layers: 0
  cross_layers: 1
  dropout: 0
  switches: {cgip: true, fgip: true, tracking: true}
pretraining:
  steps: 500
  batch: 32
  rate: 2.0e-3
  warm_up: 40
  decay: true
  beta2: 0.98
  weight_decay: 0.1
  clip: 20
  feature_dropout: 0.1
  validate_every: 500
