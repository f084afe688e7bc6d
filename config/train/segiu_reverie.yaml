# "Instruction-as-State" (S-EGIU) on REVERIE: DUET's features and pretraining, and then imitation with A2C.
# Unlike the paper it holds the clauses' boundaries to the rules', which clauses.boundary_weight=0 undoes.
aim: SR 48.37 and SPL 35.70 on val_unseen
text_model: unc-nlp/lxmert-base-uncased
data:
  benchmark: reverie
  train: REVERIE_train.json
  augmented: REVERIE_speaker_aug_enc.jsonl
  val_unseen: REVERIE_val_unseen.json
  bboxes: BBox
  features: pth_vit_base_patch16_224_imagenet.hdf5
  object_features: obj.avg.top3.min80_vit_base_patch16_224_imagenet.hdf5
network:
  object_width: 768
  switches: {cgip: true, fgip: true}
pretraining:
  steps: 100000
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
  batch: 8
  rate: 1.0e-5
  feature_dropout: 0.4
