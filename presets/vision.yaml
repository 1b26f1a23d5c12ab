# Models that see the photo through a pretrained vision-language model, for a few thousand photos of your own.
# It needs the `pretrained` extra, and downloads about 2.5 GB. It takes an estimated three to four hours on 2 CPU cores, and resumes if it is stopped.
# Copy this file over params.yaml, and set corpus.path.
# docs/research/change-settings.md explains every key. They are written out so that `-S` can change them.
# The preset is made from presets/differences/vision.yaml, which holds only what is its own.

seed: 1

demo: {}

corpus:
  format: auto
  path: corpus
  manifest: null
  columns: {}
  sample: null
  photo_side: 384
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
  siglip: {backbone: encoder, weights: "hf:google/siglip2-base-patch16-224", fit: whole, grid: 1, int8: true}
  smolvlm: {backbone: vlm, weights: "hf:HuggingFaceTB/SmolVLM-256M-Instruct", fit: whole, crop: 384, int8: true}

retrieve:
  siglip: {method: pretrained, photos: features/siglip, max_sentences: 16}

models:
  rules:
    family: rules
  vlm_untuned:
    family: vlm
    tuned: false
    context: retrieve/siglip
    photos: [features/smolvlm]
    input_tokens: 128
    caption_tokens: null
    top_names: 14
    int8: true
  vlm:
    family: vlm
    tuned: true
    context: retrieve/siglip
    photos: [features/smolvlm]
    input_tokens: 128
    caption_tokens: null
    top_names: 14
    int8: true
    lora_rank: 16
    dropout: 0.0
    learning_rate: 0.0005
    batch_tokens: 1000
    accumulate: 2
    clip_norm: 1.0
    epochs: 1
    patience: null
    precision: 32-true
  pretrained:
    family: pretrained
    context: retrieve/siglip
    photos: [features/siglip]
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
  biten_avg:
    family: biten
    context: null
    photos: [features/smolvlm]
    sentence_vectors: avg
    embedding: 192
    width: 192
    region_width: 64
    region_norm: true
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
    context: retrieve/siglip
    photos: [features/smolvlm]
    top_sentences: 10
    context_tokens: 200
    gamma: 1.0
    serial_numbers: true
    global_article: true
    encoder_width: 64
    width: 192
    region_width: 64
    region_norm: true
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
  vlm_untuned: {model: vlm_untuned, grounded: true, beam: 1, max_pieces: null, sentences: retrieved}
  vlm: {model: vlm, grounded: true, beam: 6, varied: true, photo_weight: 80.0, phrase_weight: 0.0, length_penalty: 1.0, max_pieces: null, sentences: retrieved, shuffle_photos: false}
  vlm_phrases: {model: vlm, grounded: true, beam: 6, varied: true, photo_weight: 20.0, phrase_weight: 35.0, length_penalty: 1.0, max_pieces: null, sentences: retrieved, shuffle_photos: false}
  pretrained: {model: pretrained, grounded: true, beam: 4, phrase_weight: 0.0, max_pieces: null, no_repeats: true}
  biten_avg_attins: {model: biten_avg, insertion: attins, beam: 5}
  icecap: {model: icecap, insertion: match, beam: 5}
  icecap_r: {model: icecap, insertion: match, beam: 5, sentences: random, repeats: 3}

outside: {}

evaluate:
  protocol: uncased
  meteor: true
  spice: true
  image_text_model: hf:google/siglip2-base-patch16-224
  sentence_model: hf:sentence-transformers/all-MiniLM-L6-v2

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
