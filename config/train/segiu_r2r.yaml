# "Instruction-as-State" (S-EGIU) on R2R: DUET's features and pretraining, and then imitation with A2C.
# Unlike the paper it holds the clauses' boundaries to the rules', which clauses.boundary_weight=0 undoes.
aim: SR 74 and SPL 61 on val_unseen
text_model: unc-nlp/lxmert-base-uncased
data:
  benchmark: r2r
  train: R2R_train.json
  augmented: R2R_prevalent_aug_train_enc.jsonl
  val_unseen: R2R_val_unseen.json
  features: pth_vit_base_patch16_224_imagenet.hdf5
network:
  switches: {cgip: true, fgip: true}
pretraining:
  steps: 100000
  batch: 64
  rate: 5.0e-5
  warm_up: 10000
  decay: true
  beta2: 0.98
  clip: 5
  validate_every: 5000
  sap: 1
  mlm: 1
  mrc: 1
finetuning:
  method: a2c
  steps: 20000
  batch: 8
  rate: 1.0e-5
  feature_dropout: 0.4
