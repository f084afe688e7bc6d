# "Uncertainty-Aware Gaussian Map for Vision-Language Navigation" on R2R, with the files of `vln features`.
# What the paper leaves unsaid is as in DUET.
aim: SR 78.32 and SPL 66.47 on val_unseen
text_model: unc-nlp/lxmert-base-uncased
data:
  benchmark: r2r
  train: R2R_train.json
  augmented: R2R_prevalent_aug_train_enc.jsonl
  val_unseen: R2R_val_unseen.json
  features: features/views.hdf5
network:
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
finetuning:
  method: dagger
  steps: 25000
  batch: 8
  rate: 1.0e-5
  feature_dropout: 0.4
