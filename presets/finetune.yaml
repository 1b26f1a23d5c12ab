# A pretrained language model, fine-tuned on a few thousand photos of your own, in an estimated hour on 2 CPU cores.
# Copy this file over params.yaml, and set corpus.path.
# The settings of pretrained_phrases were chosen for CIDEr on the short captions of old picture books. They pack a
# caption with names at the cost of its grammar, so it is a row to compare with, and not one to print from.
# docs/research/change-settings.md explains every key. They are written out so that `-S` can change them.
# The preset is made from presets/differences/finetune.yaml, which holds only what is its own.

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

features:
  imagenet:
    backbone: resnet50
    weights: hf:timm/resnet50.a1_in1k
    crop: 224
    grid: 1

retrieve:
  vse:
    photos: features/imagenet
    width: 128
    margin: 0.2
    learning_rate: 0.002
    batch_photos: 128
    warmup_epochs: 4
    decay_after: 6
    epochs: 8

models:
  rules:
    family: rules
  pretrained:
    family: pretrained
    context: retrieve/vse
    photos: [features/imagenet]
    language_model: hf:google/flan-t5-small
    start_from: null
    input_tokens: 144
    caption_tokens: null
    top_names: 14
    photo_tokens: 4
    freeze_embeddings: true
    dropout: 0.0
    learning_rate: 0.0007
    batch_tokens: 1440
    accumulate: 1
    clip_norm: 1.0
    epochs: 1
    patience: null
    precision: 32-true

systems:
  lead: {model: rules, rule: lead}
  headline: {model: rules, rule: headline}
  pretrained: {model: pretrained, grounded: true, beam: 8, phrase_weight: 0.0, max_pieces: null, no_repeats: true, sentences: retrieved, shuffle_photos: false}
  pretrained_phrases: {model: pretrained, grounded: true, beam: 8, phrase_weight: 70.0, max_pieces: 22}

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
