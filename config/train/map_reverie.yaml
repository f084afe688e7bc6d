# "Uncertainty-Aware Gaussian Map for Vision-Language Navigation" on REVERIE, with the files of `vln features`.
# What the paper leaves unsaid is as in DUET.
# The SR is that of its table 4; its table 1 prints 56.37.
aim: SR 53.37, SPL 37.64, RGS 37.65 and RGSPL 27.01 on val_unseen
text_model: unc-nlp/lxmert-base-uncased
data:
  benchmark: reverie
  train: REVERIE_train.json
  augmented: REVERIE_speaker_aug_enc.jsonl
  val_unseen: REVERIE_val_unseen.json
  bboxes: BBox
  features: features/views.hdf5
  object_features: features/objects.hdf5
network:
  object_width: 768
  switches: {value_map: true, gaussians: true, geometric: true, semantic: true, appearance: true}
pretraining:
  steps: 100000
  batch: 64
  rate: 1.0e-4
  warm_up: 10000
  decay: true
  beta2: 0.98
  clip: 5
  validate_every: 5000
  sap: 1
  mlm: 1
  og: 1
  detours: 0.2
finetuning:
  method: dagger
  steps: 25000
  batch: 8
  rate: 1.0e-5
  feature_dropout: 0.4
  object_weight: 0.2
