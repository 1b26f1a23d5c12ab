# GoodNews with Qwen3-VL-4B and LoRA, trained from pixels and scored as in Transform and Tell. It needs a large GPU.
# It needs the `pretrained` extra, and has run only with a tiny model on a CPU: see docs/research/tune-a-pretrained-model.md.
# Copy this file over params.yaml, and set corpus.path. Try it with corpus.sample: 2000 first.
# docs/research/change-settings.md explains every key. They are written out so that `-S` can change them.
# The preset is made from presets/differences/goodnews_vlm.yaml, which holds only what is its own.

seed: 1

demo: {}

corpus:
  format: auto
  path: corpus
  manifest: null
  columns: {}
  sample: null
  photo_side: 448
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
  by: given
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

models:
  rules:
    family: rules
  vlm:
    family: vlm
    base: hf:Qwen/Qwen3-VL-4B-Instruct
    revision: null
    crop: 448
    fit: whole
    tuned: true
    context: null
    start_from: null
    input_tokens: 1024
    caption_tokens: null
    top_names: 20
    lora_rank: 32
    dropout: 0.0
    learning_rate: 0.0002
    batch_tokens: 10752
    accumulate: 4
    gradient_checkpointing: true
    clip_norm: 1.0
    epochs: 1
    patience: null
    precision: auto

systems:
  lead: {model: rules, rule: lead}
  headline: {model: rules, rule: headline}
  vlm: {model: vlm, grounded: true, beam: 3, length_penalty: 1.0, max_pieces: null, no_repeats: true, shuffle_photos: false}
  vlm_ungrounded: {model: vlm, grounded: false, beam: 3, length_penalty: 1.0, max_pieces: null, no_repeats: true, shuffle_photos: false}

outside: {}

evaluate:
  protocol: tell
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
