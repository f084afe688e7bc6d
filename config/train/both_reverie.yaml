# Both papers on REVERIE: S-EGIU and the value-map branch, with the map's semantic uncertainty in CGIP.
# It reads the files of `vln features`, on the schedule of map_reverie.yaml. Neither paper has a score for this.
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
  switches:
    cgip: true
    fgip: true
    tracking: true
    view_doubt: true
    value_map: true
    gaussians: true
    geometric: true
    semantic: true
    appearance: true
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
