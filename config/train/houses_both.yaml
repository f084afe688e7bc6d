# houses.yaml with both papers: S-EGIU and the value-map branch, with the map's semantic uncertainty in CGIP.
text_model: google-bert/bert-base-uncased
principal_views: true
max_tokens: 80
data:
  benchmark: r2r
  folder: houses
  val_episodes: 150
network:
  width: 64
  heads: 2
  feed_forward: 128
  positions: 80
  view_sectors: 4
  text_layers: 1
  panorama_layers: 0
  cross_layers: 1
  dropout: 0
  value_width: 16
  value_heads: 1
  value_layers: 1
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
  steps: 400
  batch: 16
  rate: 2.0e-3
  warm_up: 40
  decay: true
  beta2: 0.98
  clip: 20
  feature_dropout: 0.5
  detours: 0.25
  validate_every: 200
