# The demo: a SYNTHETIC newsroom of invented people, towns and drawn photos.
# For a real corpus, copy one of presets/ over this file.

like: common

demo:
  newsroom:
    seed: 1
    articles: 1200

corpus: {path: data/demo/newsroom, fast_jpeg: false}

split: {test: 0.15}

preprocess: {max_words: 416}

bpe: {pieces: 1000}

vocab: {min_count: 5, article_words: 1000}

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
    like: transformer_image
    variant: multimodal
    encoder_layers: 1
    batch_tokens: 1024
    epochs: 8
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

report: {checked_photos: 100}
