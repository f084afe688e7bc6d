# A small model on R2R's real instructions, for a CPU. Its features are made from the dataset's own labels, so its
# scores cannot be compared with published ones.
aim: SR 52 and SPL 45. On the same label features an LSTM has 43.1 and 38.7
text_model: google-bert/bert-base-uncased
max_tokens: 80
cached_steps: 100000
data:
  benchmark: r2r
  folder: ../shared/data/matterport
  train: r2r/R2R_train.json
  val_unseen: r2r/R2R_val_unseen.json
  val_episodes: 783
  features: label_features/views.hdf5
network:
  width: 64
  heads: 4
  feed_forward: 128
  positions: 80
  view_width: 96
  view_sectors: 4
  text_layers: 2
  panorama_layers: 0
  cross_layers: 2
  dropout: 0
  switches: {cgip: true, fgip: true, tracking: true}
pretraining:
  steps: 2600
  batch: 32
  rate: 1.5e-3
  warm_up: 150
  decay: true
  beta2: 0.98
  weight_decay: 0.1
  clip: 20
  feature_dropout: 0.2
  word_dropout: 0.1
  mirror: 0.5
  validate_every: 1300
finetuning:
  steps: 450
  batch: 24
  rate: 5.0e-4
  warm_up: 20
  decay: true
  beta2: 0.98
  clip: 20
  word_dropout: 0.1
  mirror: 0.5
  teacher_weight: 0
  blend: 0.35
  validate_every: 450
