# The demo: a SYNTHETIC newsroom of invented people, towns and drawn photos.
# For a real corpus, copy one of presets/ over this file.
# docs/research/change-settings.md explains every key. They are written out so that `-S` can change them.
# The preset is made from presets/differences/demo.yaml, which holds only what is its own.

seed: 1

demo:
  newsroom:
    seed: 1
    articles: 1200

corpus:
  format: auto
  path: data/demo/newsroom
  manifest: null
  columns: {}
  sample: null
  photo_side: 256
  fast_jpeg: false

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
  test: 0.15

preprocess:
  max_words: 416
  keep_case: false

bpe:
  pieces: 1000

annotate:
  model: en_core_web_md

vocab:
  min_count: 5
  article_words: 1000
  headline: true
  vectors: spacy

features:
  imagenet:
    backbone: resnet18
    weights: hf:timm/resnet18.a1_in1k
    crop: 112
    grid: 2

retrieve:
  vse:
    photos: features/imagenet
    width: 64
    margin: 0.2
    learning_rate: 0.005
    batch_photos: 64
    warmup_epochs: 2
    decay_after: 4
    epochs: 5

models:
  rules:
    family: rules
  transformer_text:
    family: transformer
    variant: text
    width: 64
    heads: 4
    feed_forward: 128
    encoder_layers: 2
    decoder_layers: 2
    norm: pre
    dropout: 0.0
    attention_dropout: 0.0
    label_smoothing: 0.1
    learning_rate: 0.005
    warmup_steps: 100
    batch_tokens: 1024
    accumulate: 1
    clip_norm: null
    epochs: 8
    patience: null
    precision: 32-true
  transformer_image:
    family: transformer
    variant: image
    photos: [features/imagenet]
    photo_keys: pooled
    width: 64
    heads: 4
    feed_forward: 128
    decoder_layers: 2
    norm: pre
    dropout: 0.0
    attention_dropout: 0.0
    label_smoothing: 0.1
    learning_rate: 0.005
    warmup_steps: 100
    batch_tokens: 384
    accumulate: 1
    clip_norm: null
    epochs: 4
    patience: null
    precision: 32-true
  multimodal:
    family: transformer
    variant: multimodal
    encoder_layers: 1
    photos: [features/imagenet]
    photo_keys: pooled
    width: 64
    heads: 4
    feed_forward: 128
    decoder_layers: 2
    norm: pre
    dropout: 0.0
    attention_dropout: 0.0
    label_smoothing: 0.1
    learning_rate: 0.005
    warmup_steps: 100
    batch_tokens: 1024
    accumulate: 1
    clip_norm: null
    epochs: 8
    patience: null
    precision: 32-true
  biten_avg:
    family: biten
    context: null
    photos: [features/imagenet]
    sentence_vectors: avg
    embedding: 64
    width: 64
    attention_width: 32
    dropout: 0.0
    learning_rate: 0.005
    batch_photos: 32
    clip_norm: null
    epochs: 4
    patience: null
    keep_best: template_cider
    precision: 32-true
  icecap:
    family: icecap
    context: retrieve/vse
    photos: [features/imagenet]
    top_sentences: 3
    context_tokens: 200
    gamma: 0.2
    serial_numbers: true
    global_article: true
    encoder_width: 32
    width: 64
    attention_width: 32
    decoder_layers: 1
    dropout: 0.0
    learning_rate: 0.005
    batch_photos: 32
    clip_norm: null
    epochs: 4
    patience: null
    keep_best: template_cider
    precision: 32-true

systems:
  lead: {model: rules, rule: lead}
  headline: {model: rules, rule: headline}
  transformer_text: {model: transformer_text, beam: 5, length_penalty: 1.0, max_pieces: 30, grounded: false}
  transformer_image: {model: transformer_image, beam: 5, length_penalty: 1.0, max_pieces: 30, grounded: false}
  multimodal: {model: multimodal, beam: 5, length_penalty: 1.0, max_pieces: 30, grounded: false}
  biten_avg_attins: {model: biten_avg, insertion: attins, beam: 1, placeholders: avoid, repeat_names: false}
  icecap: {model: icecap, insertion: match, beam: 1, placeholders: avoid, repeat_names: false}
  icecap_r: {model: icecap, insertion: match, beam: 1, placeholders: avoid, repeat_names: false, sentences: random, repeats: 3}

outside: {}

evaluate:
  protocol: uncased
  meteor: true
  spice: true

report:
  against: null
  gallery: 12
  checked_photos: 100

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
