# ICECAP (Hu, Chen and Jin, 2020): the paper's settings, and every row of its Tables 2 to 5. It needs a GPU.
# Copy this file over params.yaml, and set corpus.path and vocab.vectors. docs/research/reproduce-the-papers.md lists the deviations.

like: common

split: {by: given}

preprocess: {max_words: 416, keep_case: true}

bpe: {pieces: 32000}

vocab: {min_count: 5, article_words: 0, headline: false, vectors: glove.42B.300d.txt}

features:
  grid:
    backbone: resnet152
    weights: IMAGENET1K_V1
    crop: 224
    grid: 7
    fit: whole
    precision: auto

retrieve:
  vse:
    photos: features/grid
    width: 1024
    margin: 0.2
    learning_rate: 0.0002
    batch_photos: 128
    warmup_epochs: 1
    decay_after: 15
    epochs: 30
    precision: auto

models:
  sat:
    family: image_lstm
    variant: sat
    context: null
    photos: [features/grid]
    embedding: 512
    width: 512
    attention_width: 512
    dropout: 0.2
    learning_rate: 0.0005
    batch_photos: 32
    clip_norm: null
    epochs: 25
    patience: null
    punctuation: true
    keep_best: template_cider
    precision: auto
  att2in2: {like: sat, variant: att2in2}
  topdown: {like: att2in2, variant: topdown}
  ramisa:
    family: ramisa
    context: null
    photos: [features/grid]
    embedding: 512
    width: 512
    dropout: 0.2
    learning_rate: 0.002
    batch_photos: 32
    clip_norm: null
    epochs: 25
    patience: null
    punctuation: true
    keep_best: template_cider
    precision: auto
  biten_avg:
    family: biten
    context: null
    photos: [features/grid]
    sentence_vectors: avg
    sentence_slots: 54
    embedding: 512
    width: 512
    attention_width: 512
    dropout: 0.2
    learning_rate: 0.002
    batch_photos: 32
    clip_norm: null
    epochs: 25
    patience: null
    punctuation: true
    keep_best: template_cider
    precision: auto
  biten_retrieved: {like: biten_avg, context: retrieve/vse, top_sentences: 10}
  lstm_bpe:
    family: lstm_bpe
    photos: [features/grid]
    embedding: 512
    width: 512
    attention_width: 512
    decoder_layers: 4
    max_tokens: 100
    dropout: 0.2
    learning_rate: 0.0001
    batch_photos: 32
    clip_norm: null
    epochs: 25
    patience: null
    precision: auto
  icecap:
    family: icecap
    context: retrieve/vse
    photos: [features/grid]
    top_sentences: 10
    context_tokens: null
    context_cut: end
    gamma: 0.2
    serial_numbers: true
    global_article: true
    encoder_width: 256
    width: 512
    attention_width: 512
    decoder_layers: 4
    state_per_layer: true
    dropout: 0.2
    learning_rate: 0.0001
    batch_photos: 32
    clip_norm: null
    epochs: 25
    patience: null
    punctuation: true
    keep_best: template_cider
    precision: auto
  icecap_s: {like: icecap, serial_numbers: false}
  icecap_g: {like: icecap, global_article: false}
  icecap_m: {like: icecap, gamma: 0.0}

systems:
  sat_ctxins: {model: sat, insertion: ctxins, beam: 1, placeholders: keep}
  att2in2_ctxins: {model: att2in2, insertion: ctxins, beam: 1, placeholders: keep}
  topdown_ctxins: {model: topdown, insertion: ctxins, beam: 1, placeholders: keep}
  ramisa_ctxins: {model: ramisa, insertion: ctxins, beam: 1, placeholders: keep}
  biten_avg_ctxins: {model: biten_avg, insertion: ctxins, beam: 1, placeholders: keep}
  biten_avg_attins: {model: biten_avg, insertion: attins, beam: 1, placeholders: keep, repeat_names: true}
  biten_retrieved_ctxins: {model: biten_retrieved, insertion: ctxins, beam: 1, placeholders: keep}
  biten_retrieved_attins: {model: biten_retrieved, insertion: attins, beam: 1, placeholders: keep, repeat_names: true}
  lstm_bpe: {model: lstm_bpe, beam: 1}
  icecap: {model: icecap, insertion: match, beam: 1, placeholders: keep, repeat_names: true}
  icecap_s: {model: icecap_s, insertion: match, beam: 1, placeholders: keep, repeat_names: true}
  icecap_g: {model: icecap_g, insertion: match, beam: 1, placeholders: keep, repeat_names: true}
  icecap_m: {model: icecap_m, insertion: wattins, beam: 1, placeholders: keep, repeat_names: true}
  icecap_r: {model: icecap, insertion: match, beam: 1, placeholders: keep, repeat_names: true, sentences: random, repeats: 3}

evaluate: {protocol: cased}
