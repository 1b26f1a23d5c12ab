# GoodNews with Qwen3-VL-4B and LoRA, trained from pixels and scored as in Transform and Tell. It needs a large GPU.
# It needs the `pretrained` extra, and has run only with a tiny model on a CPU: see docs/research/tune-a-pretrained-model.md.
# Copy this file over params.yaml, and set corpus.path. Try it with corpus.sample: 2000 first.

like: common

corpus: {photo_side: 448}

split: {by: given}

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
  vlm_ungrounded: {like: vlm, grounded: false}

evaluate: {protocol: tell}
