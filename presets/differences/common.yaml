# What the presets share. After a change in this folder, run `python -m presets.expand`.

seed: 1

demo: {}

corpus:
  format: auto
  path: corpus
  manifest: null
  columns: {}
  sample: null
  photo_side: 256
  fast_jpeg: true

crawl:
  fetch: missing
  prefix: null
  attempt: 1
  max_failure_share: 0.2
  timeout_seconds: 60
  retries: 3
  max_redirects: 10
  max_mb: 50
  private_hosts: []
  own_hosts: []

split:
  by: article
  seed: 1
  val: 0.1
  test: 0.1

preprocess:
  max_words: 200
  keep_case: false

bpe:
  pieces: 4000

annotate:
  model: en_core_web_md

vocab:
  min_count: 3
  article_words: 8000
  headline: true
  vectors: spacy

features: {}

retrieve: {}

models: {}

systems: {}

outside: {}

evaluate:
  protocol: uncased
  meteor: true
  spice: true

report:
  against: null
  gallery: 12
  checked_photos: 500

runtime:
  workers: null
  device: auto
  devices: 1
  strategy: ddp
  live_curves: true
  ray_address: null
  cache_mb: 1024
  checkpoint_minutes: 10
  java_minutes: 30
  connections: 16
  requests_per_second: 1
  contact: null
