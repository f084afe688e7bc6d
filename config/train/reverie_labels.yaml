# A small model on REVERIE's real instructions, for a CPU. Its features are made from the dataset's own labels, so
# its scores cannot be compared with published ones.
text_model: google-bert/bert-base-uncased
max_tokens: 48
best_by: rgs
cached_steps: 60000
data:
  benchmark: reverie
  folder: ../shared/data/matterport
  train: reverie/v2/REVERIE_train.json
  val_unseen: reverie/v2/REVERIE_val_unseen.json
  val_episodes: 200
  bboxes: reverie/BBox.tar.gz
  features: label_features/views.hdf5
  object_features: label_features/objects.hdf5
network:
  width: 64
  heads: 2
  feed_forward: 128
  positions: 48
  view_width: 96
  view_sectors: 4
  object_width: 32
  text_layers: 1
  panorama_layers: 0
  cross_layers: 1
  dropout: 0
  switches: {object_matching: true}
pretraining:
  steps: 800
  batch: 32
  rate: 3.0e-3
  warm_up: 30
  decay: true
  beta2: 0.98
  clip: 20
  mirror: 0.5
  object_weight: 2
  validate_every: 800
finetuning:
  steps: 100
  batch: 24
  rate: 7.0e-4
  warm_up: 10
  decay: true
  beta2: 0.98
  clip: 20
  mirror: 0.5
  teacher_weight: 0
  blend: 0.5
  validate_every: 100
