# Table 13 of "Uncertainty-Aware Gaussian Map for Vision-Language Navigation": DUET with the rendered uncertainty
# panorama, and no map branch. Of the files of `vln features` it reads views.hdf5 and uncertainty.hdf5.
# The paper gives no schedule for this, so it is that of map_r2r.yaml.
# For the table's other row, add --set network.switches.uncertainty_panorama=false.
aim: SR 73.52 and SPL 61.43 on val_unseen, where DUET alone has 72.22 and 60.41
text_model: unc-nlp/lxmert-base-uncased
data:
  benchmark: r2r
  train: R2R_train.json
  augmented: R2R_prevalent_aug_train_enc.jsonl
  val_unseen: R2R_val_unseen.json
  features: features/views.hdf5
network:
  switches: {uncertainty_panorama: true, geometric: true, semantic: true, appearance: true}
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
