# Yang and Okazaki (2020): the paper's settings, and every row of its Table 2. It needs a GPU.
# Copy this file over params.yaml, and set corpus.path. docs/research/reproduce-the-papers.md lists what the paper leaves open.

like: common

crawl: {fetch: all}

split: {val: 0.037, test: 0.048}

preprocess: {max_words: 416}

bpe: {pieces: 32000}

vocab: {min_count: 5, article_words: 0, headline: false}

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
  transformer_image_places: {like: transformer_image, photos: [features/places]}
  multimodal:
    like: transformer_image
    variant: multimodal
    encoder_layers: 3
    batch_tokens: 16384
    accumulate: 1
  multimodal_places: {like: multimodal, photos: [features/places]}
  multimodal_both: {like: multimodal, photos: [features/imagenet, features/places]}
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
  biten_wavg: {like: biten_avg, sentence_vectors: wavg}
  biten_tbb: {like: biten_avg, sentence_vectors: sif}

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
