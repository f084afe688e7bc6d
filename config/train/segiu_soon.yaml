# "Instruction-as-State" (S-EGIU) on SOON: DUET's features and pretraining, and then imitation with A2C.
# Unlike the paper it holds the clauses' boundaries to the rules', which clauses.boundary_weight=0 undoes.
aim: SR 35.69, SPL 24.95 and RGSPL 3.47 on val_unseen
text_model: unc-nlp/lxmert-base-uncased
data:
  benchmark: soon
  train: train.json
  val_unseen: val_unseen_house.json
  features: pth_vit_base_patch16_224_imagenet.hdf5
  object_features: filtered_butd_bboxes.hdf5
network:
  object_width: 2048
  switches: {cgip: true, fgip: true}
pretraining:
  steps: 40000
  batch: 32
  rate: 5.0e-5
  warm_up: 10000
  decay: true
  beta2: 0.98
  clip: 5
  validate_every: 5000
  sap: 1
  mlm: 1
  mrc: 1
  og: 1
  detours: 0.2
finetuning:
  method: a2c
  steps: 20000
  batch: 2
  rate: 1.0e-5
  feature_dropout: 0.4
