# Yang and Okazaki (2020): the paper's settings, and its own rows of Table 2. It needs a GPU.
# Copy this file over params.yaml, and set corpus.path. docs/papers.md lists what the paper leaves open.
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
  val: 0.037
  test: 0.048

preprocess:
  max_words: 416

bpe:
  pieces: 32000

annotate:
  model: en_core_web_md

features:
  imagenet:
    backbone: resnet18
    weights: IMAGENET1K_V1
    crop: 224
    grid: 1
  places:
    backbone: resnet18
    weights: places365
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
    batch_tokens: 4096
    accumulate: 4
    clip_norm: null
    epochs: 50
    patience: null
    precision: 32-true
  transformer_image:
    family: transformer
    variant: image
    text: bpe
    context: split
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
    precision: 32-true
  transformer_image_places:
    family: transformer
    variant: image
    text: bpe
    context: split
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
    precision: 32-true
  multimodal:
    family: transformer
    variant: multimodal
    text: bpe
    context: split
    photos: [features/imagenet]
    photo_keys: pooled
    width: 512
    heads: 8
    feed_forward: 2048
    encoder_layers: 3
    decoder_layers: 6
    norm: post
    dropout: 0.3
    attention_dropout: 0.1
    label_smoothing: 0.1
    learning_rate: 0.0005
    warmup_steps: 4000
    batch_tokens: 4096
    accumulate: 4
    clip_norm: null
    epochs: 50
    patience: null
    precision: 32-true
  multimodal_places:
    family: transformer
    variant: multimodal
    text: bpe
    context: split
    photos: [features/places]
    photo_keys: pooled
    width: 512
    heads: 8
    feed_forward: 2048
    encoder_layers: 3
    decoder_layers: 6
    norm: post
    dropout: 0.3
    attention_dropout: 0.1
    label_smoothing: 0.1
    learning_rate: 0.0005
    warmup_steps: 4000
    batch_tokens: 4096
    accumulate: 4
    clip_norm: null
    epochs: 50
    patience: null
    precision: 32-true
  multimodal_both:
    family: transformer
    variant: multimodal
    text: bpe
    context: split
    photos: [features/imagenet, features/places]
    photo_keys: pooled
    width: 512
    heads: 8
    feed_forward: 2048
    encoder_layers: 3
    decoder_layers: 6
    norm: post
    dropout: 0.3
    attention_dropout: 0.1
    label_smoothing: 0.1
    learning_rate: 0.0005
    warmup_steps: 4000
    batch_tokens: 4096
    accumulate: 4
    clip_norm: null
    epochs: 50
    patience: null
    precision: 32-true

systems:
  lead: {model: rules, rule: lead}
  headline: {model: rules, rule: headline}
  transformer_text: {model: transformer_text, beam: 5, length_penalty: 1.0, max_pieces: 100}
  transformer_image: {model: transformer_image, beam: 5, length_penalty: 1.0, max_pieces: 100}
  transformer_image_places: {model: transformer_image_places, beam: 5, length_penalty: 1.0, max_pieces: 100}
  multimodal: {model: multimodal, beam: 5, length_penalty: 1.0, max_pieces: 100}
  multimodal_places: {model: multimodal_places, beam: 5, length_penalty: 1.0, max_pieces: 100}
  multimodal_both: {model: multimodal_both, beam: 5, length_penalty: 1.0, max_pieces: 100}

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
