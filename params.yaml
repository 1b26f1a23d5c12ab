# The demo: a SYNTHETIC newsroom of invented people, towns and drawn photos.
# For a real corpus, copy one of presets/ over this file.
# docs/settings.md explains every key. Keys are written out so that `dvc exp run -S` can change them.

seed: 1

demo:
  newsroom:
    seed: 1
    articles: 1500

corpus:
  format: jsonl
  path: data/demo/newsroom
  manifest: null
  sample: null
  photo_side: 256

split:
  by: article
  seed: 1
  val: 0.1
  test: 0.15

preprocess:
  max_words: 416

bpe:
  pieces: 1000

annotate:
  model: en_core_web_md

features:
  imagenet:
    backbone: resnet18
    weights: hf:timm/resnet18.a1_in1k
    crop: 112
    grid: 1

models:
  rules:
    family: rules
    text: annotate
    context: split
    photos: [split]
  transformer_text:
    family: transformer
    variant: text
    text: bpe
    context: split
    photos: [split]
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
    epochs: 10
    patience: null
    precision: 32-true
  transformer_image:
    family: transformer
    variant: image
    text: bpe
    context: split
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
    text: bpe
    context: split
    photos: [features/imagenet]
    photo_keys: pooled
    width: 64
    heads: 4
    feed_forward: 128
    encoder_layers: 1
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
    epochs: 10
    patience: null
    precision: 32-true

systems:
  lead: {model: rules, rule: lead}
  headline: {model: rules, rule: headline}
  transformer_text: {model: transformer_text, beam: 5, length_penalty: 1.0, max_pieces: 30}
  transformer_image: {model: transformer_image, beam: 5, length_penalty: 1.0, max_pieces: 30}
  multimodal: {model: multimodal, beam: 5, length_penalty: 1.0, max_pieces: 30}
  multimodal_shuffled: {model: multimodal, beam: 5, length_penalty: 1.0, max_pieces: 30, shuffle_photos: true}

evaluate:
  protocol: uncased
  meteor: true
  spice: true

runtime:
  workers: null
  device: auto
  cache_mb: 1024
  checkpoint_minutes: 10
  java_minutes: 30
