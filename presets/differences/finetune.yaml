# A pretrained language model, fine-tuned on a few thousand photos of your own, in an estimated hour on 2 CPU cores.
# Copy this file over params.yaml, and set corpus.path.
# The settings of pretrained_phrases were chosen for CIDEr on the short captions of old picture books. They pack a
# caption with names at the cost of its grammar, so it is a row to compare with, and not one to print from.

like: common

features:
  imagenet:
    backbone: resnet50
    weights: hf:timm/resnet50.a1_in1k
    crop: 224
    grid: 1

retrieve:
  vse:
    photos: features/imagenet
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
  pretrained:
    family: pretrained
    context: retrieve/vse
    photos: [features/imagenet]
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

systems:
  lead: {model: rules, rule: lead}
  headline: {model: rules, rule: headline}
  pretrained: {model: pretrained, grounded: true, beam: 8, phrase_weight: 0.0, max_pieces: null, no_repeats: true, sentences: retrieved, shuffle_photos: false}
  pretrained_phrases: {model: pretrained, grounded: true, beam: 8, phrase_weight: 70.0, max_pieces: 22}
