# A few thousand photos of your own, within an hour on 2 CPU cores.
# Copy this file over params.yaml, and set corpus.path.
# docs/research/change-settings.md explains every key. They are written out so that `-S` can change them.
# The preset is made from presets/differences/small.yaml, which holds only what is its own.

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
  grid:
    backbone: resnet50
    weights: hf:timm/resnet50.a1_in1k
    crop: 224
    grid: 2

retrieve:
  vse:
    photos: features/grid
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
  transformer_text:
    family: transformer
    variant: text
    width: 128
    heads: 4
    feed_forward: 256
    encoder_layers: 2
    decoder_layers: 2
    norm: pre
    dropout: 0.1
    attention_dropout: 0.0
    label_smoothing: 0.1
    learning_rate: 0.002
    warmup_steps: 200
    batch_tokens: 4096
    accumulate: 1
    clip_norm: null
    epochs: 5
    patience: 2
    precision: 32-true
  transformer_copy:
    family: transformer
    variant: text
    width: 128
    heads: 4
    feed_forward: 256
    encoder_layers: 2
    decoder_layers: 2
    norm: pre
    dropout: 0.1
    attention_dropout: 0.0
    label_smoothing: 0.1
    learning_rate: 0.002
    warmup_steps: 200
    batch_tokens: 4096
    accumulate: 1
    clip_norm: null
    epochs: 5
    patience: 2
    precision: 32-true
    copy_head: true
  transformer_image:
    family: transformer
    variant: image
    photos: [features/grid]
    photo_keys: pooled
    width: 128
    heads: 4
    feed_forward: 256
    decoder_layers: 2
    norm: pre
    dropout: 0.1
    attention_dropout: 0.0
    label_smoothing: 0.1
    learning_rate: 0.002
    warmup_steps: 200
    batch_tokens: 512
    accumulate: 1
    clip_norm: null
    epochs: 5
    patience: 2
    precision: 32-true
  multimodal:
    family: transformer
    variant: multimodal
    encoder_layers: 1
    photos: [features/grid]
    photo_keys: pooled
    width: 128
    heads: 4
    feed_forward: 256
    decoder_layers: 2
    norm: pre
    dropout: 0.1
    attention_dropout: 0.0
    label_smoothing: 0.1
    learning_rate: 0.002
    warmup_steps: 200
    batch_tokens: 4096
    accumulate: 1
    clip_norm: null
    epochs: 5
    patience: 2
    precision: 32-true
  biten_avg:
    family: biten
    context: null
    photos: [features/grid]
    sentence_vectors: avg
    embedding: 192
    width: 192
    region_width: 64
    attention_width: 64
    dropout: 0.3
    learning_rate: 0.003
    batch_photos: 32
    clip_norm: 5.0
    epochs: 5
    patience: null
    keep_best: template_cider
    precision: 32-true
  icecap:
    family: icecap
    context: retrieve/vse
    photos: [features/grid]
    top_sentences: 10
    context_tokens: 200
    gamma: 1.0
    serial_numbers: true
    global_article: true
    encoder_width: 64
    width: 192
    region_width: 64
    attention_width: 64
    decoder_layers: 1
    dropout: 0.3
    learning_rate: 0.003
    batch_photos: 32
    clip_norm: 5.0
    epochs: 5
    patience: null
    keep_best: template_cider
    precision: 32-true
  icecap_m:
    family: icecap
    context: retrieve/vse
    photos: [features/grid]
    top_sentences: 10
    context_tokens: 200
    gamma: 0.0
    serial_numbers: true
    global_article: true
    encoder_width: 64
    width: 192
    region_width: 64
    attention_width: 64
    decoder_layers: 1
    dropout: 0.3
    learning_rate: 0.003
    batch_photos: 32
    clip_norm: 5.0
    epochs: 5
    patience: null
    keep_best: template_cider
    precision: 32-true

systems:
  lead: {model: rules, rule: lead}
  headline: {model: rules, rule: headline}
  transformer_text: {model: transformer_text, beam: 5, length_penalty: 1.0, max_pieces: 40, grounded: false}
  transformer_copy: {model: transformer_copy, beam: 5, length_penalty: 1.0, max_pieces: 40, grounded: false}
  transformer_image: {model: transformer_image, beam: 5, length_penalty: 1.0, max_pieces: 40, grounded: false}
  multimodal: {model: multimodal, beam: 5, length_penalty: 1.0, max_pieces: 40, grounded: false}
  biten_avg_attins: {model: biten_avg, insertion: attins, beam: 5, placeholders: avoid, repeat_names: false}
  icecap: {model: icecap, insertion: match, beam: 5, placeholders: avoid, repeat_names: false}
  icecap_m: {model: icecap_m, insertion: wattins, beam: 5, placeholders: avoid, repeat_names: false}
  icecap_r: {model: icecap, insertion: match, beam: 5, placeholders: avoid, repeat_names: false, sentences: random, repeats: 3}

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
