# Yang and Okazaki (2020): the paper's settings, and every row of its Table 2. It needs a GPU.
# Copy this file over params.yaml, and set corpus.path. docs/research/reproduce-the-papers.md lists what the paper leaves open.
# docs/research/change-settings.md explains every key. They are written out so that `-S` can change them.
# The preset is made from presets/differences/yang2020.yaml, which holds only what is its own.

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
  fetch: all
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
  val: 0.037
  test: 0.048

preprocess:
  max_words: 416
  keep_case: false

bpe:
  pieces: 32000

annotate:
  model: en_core_web_md

vocab:
  min_count: 5
  article_words: 0
  headline: false
  vectors: spacy

features:
  imagenet:
    backbone: resnet18
    weights: IMAGENET1K_V1
    crop: 224
    grid: 1
    precision: auto
  places:
    backbone: resnet18
    weights: places365
    crop: 224
    grid: 1
    precision: auto
  grid:
    backbone: resnet152
    weights: IMAGENET1K_V1
    crop: 224
    grid: 7
    precision: auto

retrieve: {}

models:
  rules:
    family: rules
  transformer_text:
    family: transformer
    variant: text
    width: 512
    heads: 8
    feed_forward: 2048
    encoder_layers: 6
    decoder_layers: 6
    norm: post
    dropout: 0.3
    attention_dropout: 0.1
    label_smoothing: 0.1
    learning_rate: 0.0005
    warmup_steps: 4000
    batch_tokens: 16384
    accumulate: 1
    clip_norm: null
    epochs: 50
    patience: null
    precision: auto
  transformer_image:
    family: transformer
    variant: image
    photos: [features/imagenet]
    photo_keys: pooled
    width: 512
    heads: 8
    feed_forward: 2048
    decoder_layers: 6
    norm: post
    dropout: 0.3
    attention_dropout: 0.1
    label_smoothing: 0.1
    learning_rate: 0.0005
    warmup_steps: 4000
    batch_tokens: 1024
    accumulate: 1
    clip_norm: null
    epochs: 50
    patience: null
    precision: auto
  transformer_image_places:
    family: transformer
    variant: image
    photos: [features/places]
    photo_keys: pooled
    width: 512
    heads: 8
    feed_forward: 2048
    decoder_layers: 6
    norm: post
    dropout: 0.3
    attention_dropout: 0.1
    label_smoothing: 0.1
    learning_rate: 0.0005
    warmup_steps: 4000
    batch_tokens: 1024
    accumulate: 1
    clip_norm: null
    epochs: 50
    patience: null
    precision: auto
  multimodal:
    family: transformer
    variant: multimodal
    encoder_layers: 3
    photos: [features/imagenet]
    photo_keys: pooled
    width: 512
    heads: 8
    feed_forward: 2048
    decoder_layers: 6
    norm: post
    dropout: 0.3
    attention_dropout: 0.1
    label_smoothing: 0.1
    learning_rate: 0.0005
    warmup_steps: 4000
    batch_tokens: 16384
    accumulate: 1
    clip_norm: null
    epochs: 50
    patience: null
    precision: auto
  multimodal_places:
    family: transformer
    variant: multimodal
    encoder_layers: 3
    photos: [features/places]
    photo_keys: pooled
    width: 512
    heads: 8
    feed_forward: 2048
    decoder_layers: 6
    norm: post
    dropout: 0.3
    attention_dropout: 0.1
    label_smoothing: 0.1
    learning_rate: 0.0005
    warmup_steps: 4000
    batch_tokens: 16384
    accumulate: 1
    clip_norm: null
    epochs: 50
    patience: null
    precision: auto
  multimodal_both:
    family: transformer
    variant: multimodal
    encoder_layers: 3
    photos: [features/imagenet, features/places]
    photo_keys: pooled
    width: 512
    heads: 8
    feed_forward: 2048
    decoder_layers: 6
    norm: post
    dropout: 0.3
    attention_dropout: 0.1
    label_smoothing: 0.1
    learning_rate: 0.0005
    warmup_steps: 4000
    batch_tokens: 16384
    accumulate: 1
    clip_norm: null
    epochs: 50
    patience: null
    precision: auto
  biten_avg:
    family: biten
    context: null
    photos: [features/grid]
    sentence_vectors: avg
    embedding: 512
    width: 512
    attention_width: 512
    dropout: 0.2
    learning_rate: 0.002
    batch_photos: 32
    clip_norm: null
    epochs: 25
    patience: null
    keep_best: template_cider
    precision: auto
  biten_wavg:
    family: biten
    context: null
    photos: [features/grid]
    sentence_vectors: wavg
    embedding: 512
    width: 512
    attention_width: 512
    dropout: 0.2
    learning_rate: 0.002
    batch_photos: 32
    clip_norm: null
    epochs: 25
    patience: null
    keep_best: template_cider
    precision: auto
  biten_tbb:
    family: biten
    context: null
    photos: [features/grid]
    sentence_vectors: sif
    embedding: 512
    width: 512
    attention_width: 512
    dropout: 0.2
    learning_rate: 0.002
    batch_photos: 32
    clip_norm: null
    epochs: 25
    patience: null
    keep_best: template_cider
    precision: auto

systems:
  lead: {model: rules, rule: lead}
  headline: {model: rules, rule: headline}
  transformer_text: {model: transformer_text, beam: 5, length_penalty: 1.0, max_pieces: 100, grounded: false}
  transformer_image: {model: transformer_image, beam: 5, length_penalty: 1.0, max_pieces: 100, grounded: false}
  transformer_image_places: {model: transformer_image_places, beam: 5, length_penalty: 1.0, max_pieces: 100, grounded: false}
  multimodal: {model: multimodal, beam: 5, length_penalty: 1.0, max_pieces: 100, grounded: false}
  multimodal_places: {model: multimodal_places, beam: 5, length_penalty: 1.0, max_pieces: 100, grounded: false}
  multimodal_both: {model: multimodal_both, beam: 5, length_penalty: 1.0, max_pieces: 100, grounded: false}
  biten_avg_attins: {model: biten_avg, insertion: attins, beam: 1, placeholders: keep, repeat_names: true}
  biten_avg_ctxins: {model: biten_avg, insertion: ctxins, beam: 1, placeholders: keep}
  biten_wavg_attins: {model: biten_wavg, insertion: attins, beam: 1, placeholders: keep, repeat_names: true}
  biten_wavg_ctxins: {model: biten_wavg, insertion: ctxins, beam: 1, placeholders: keep}
  biten_tbb_attins: {model: biten_tbb, insertion: attins, beam: 1, placeholders: keep, repeat_names: true}
  biten_tbb_ctxins: {model: biten_tbb, insertion: ctxins, beam: 1, placeholders: keep}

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
