# A few thousand photos of your own, within an hour on 2 CPU cores.
# Copy this file over params.yaml, and set corpus.path.
# docs/settings.md explains every key. Keys are written out so that `dvc exp run -S` can change them.

seed: 1

demo: {}

corpus:
  format: jsonl
  path: corpus
  manifest: null
  sample: null
  photo_side: 256

split:
  by: article
  seed: 1
  val: 0.1
  test: 0.1

preprocess:
  max_words: 200  # the paper keeps 416, which takes over twice as long

bpe:
  pieces: 4000

annotate:
  model: en_core_web_md

features:
  imagenet:
    backbone: resnet18
    weights: hf:timm/resnet18.a1_in1k
    crop: 224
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
    epochs: 12
    patience: 3
    precision: 32-true
  transformer_image:
    family: transformer
    variant: image
    text: bpe
    context: split
    photos: [features/imagenet]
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
    batch_tokens: 256
    accumulate: 1
    clip_norm: null
    epochs: 12
    patience: 3
    precision: 32-true
  multimodal:
    family: transformer
    variant: multimodal
    text: bpe
    context: split
    photos: [features/imagenet]
    photo_keys: pooled
    width: 128
    heads: 4
    feed_forward: 256
    encoder_layers: 1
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
    epochs: 12
    patience: 3
    precision: 32-true

systems:
  lead: {model: rules, rule: lead}
  headline: {model: rules, rule: headline}
  transformer_text: {model: transformer_text, beam: 5, length_penalty: 1.0, max_pieces: 40}
  transformer_image: {model: transformer_image, beam: 5, length_penalty: 1.0, max_pieces: 40}
  multimodal: {model: multimodal, beam: 5, length_penalty: 1.0, max_pieces: 40}
  multimodal_shuffled: {model: multimodal, beam: 5, length_penalty: 1.0, max_pieces: 40, shuffle_photos: true}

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
