# Settings are in params.yaml; docs/pipeline.md describes each stage.
# DVC does not follow imports, so each stage names the folders of its code. A test checks them.
vars:
  - outside: {} # params.yaml may leave this section out

stages:
  validate:
    cmd: python -m stages.validate
    deps: [stages, pipeline]
    params:
      - params.yaml:
    outs: [data/valid, data/outside_names]

  demo:
    foreach: ${demo}
    do:
      cmd: python -m stages.demo ${key}
      deps: [data/valid, stages/demo.py, stages/common.py, pipeline/core, pipeline/language/text, pipeline/reading]
      params: ["demo.${key}"]
      outs: ["data/demo/${key}"]

  ingest:
    cmd: python -m stages.ingest
    deps: [data/valid, "${corpus.path}",
           stages/ingest.py, stages/common.py, pipeline/core, pipeline/language/text, pipeline/reading,
           pipeline/language/credits.py, pipeline/language/wire_notes.py]
    params: [corpus]
    outs: [data/ingest]

  crawl:
    cmd: python -m stages.crawl
    deps: [data/ingest, "${corpus.path}",
           stages/crawl.py, stages/common.py, pipeline/core, pipeline/language/text, pipeline/reading,
           pipeline/language/credits.py, pipeline/language/wire_notes.py]
    params: [corpus.path, crawl]
    outs: [data/corpus]

  split:
    cmd: python -m stages.split
    deps: [data/corpus, stages/split.py, stages/common.py, pipeline/core, pipeline/language/text, pipeline/reading]
    params: [split]
    outs: [data/split]

  preprocess:
    cmd: python -m stages.preprocess
    deps: [data/corpus/articles, data/corpus/photos,
           stages/preprocess.py, stages/common.py, pipeline/core, pipeline/language/text, pipeline/learning/pieces]
    params: [preprocess]
    outs: [data/preprocess]

  bpe:
    cmd: python -m stages.bpe
    deps: [data/preprocess, data/split, stages/bpe.py, stages/common.py, pipeline/core, pipeline/language/text, pipeline/learning/pieces]
    params: [bpe]
    outs: [data/bpe]

  annotate:
    cmd: python -m stages.annotate
    deps: [data/corpus/articles, data/corpus/photos, stages/annotate.py, stages/common.py, pipeline/core, pipeline/language/text]
    params: [annotate]
    outs: [data/annotate]

  casing:
    cmd: python -m stages.casing
    deps: [data/annotate, data/split, stages/casing.py, stages/common.py, pipeline/core, pipeline/language/text]
    outs: [data/casing]

  vocab:
    cmd: python -m stages.vocab
    deps: [data/annotate, data/split, stages/vocab.py, stages/common.py, pipeline/core, pipeline/language/text, pipeline/learning/vocab]
    params: [vocab]
    outs: [data/vocab]

  features:
    foreach: ${features}
    do:
      cmd: python -m stages.features ${key}
      deps: [data/corpus/images, stages/features.py, stages/common.py, pipeline/core, pipeline/reading/backbones, pipeline/learning/features]
      params: ["features.${key}"]
      outs: ["data/features/${key}"]

  retrieve:
    foreach: ${retrieve}
    do:
      cmd: python -m stages.retrieve ${key}
      deps: [data/split, data/annotate, data/vocab, "data/${item.photos}",
             stages/retrieve.py, stages/common.py, pipeline/core, pipeline/language/text, pipeline/language/names, pipeline/learning/vocab,
             pipeline/reading/backbones, pipeline/learning/features, pipeline/learning/family, pipeline/learning/training, pipeline/learning/retrieval]
      params: [seed, "retrieve.${key}"]
      outs: ["data/retrieve/${key}"]

  # A model's plan holds digests of only the tables and the code that its family uses, and the seed if it learns.
  # So this quick stage reruns on any change, and a model is trained again only if its own plan comes out different.
  plan:
    cmd: python -m stages.plan
    deps: [data, stages, pipeline]
    params: [seed, models]
    outs: [plans]

  train:
    foreach: ${models}
    do:
      cmd: python -m stages.train ${key}
      deps: ["plans/${key}.json", stages/train.py, stages/common.py]
      params: ["models.${key}"]
      outs: ["models/${key}"]

  # The model's plan stands for its tables and its code here too.
  evaluate:
    foreach: ${systems}
    do:
      cmd: python -m stages.evaluate ${key}
      deps: ["models/${item.model}", "plans/${item.model}.json", data/corpus/corpus.json, data/corpus/images,
             stages/evaluate.py, stages/common.py, pipeline/core, pipeline/language/text, pipeline/language/names, pipeline/learning/family,
             pipeline/scoring, pipeline/reading/backbones/encoder.py, pipeline/reading/backbones/settings.py, pipeline/reading/backbones/speed.py]
      params: [evaluate, "systems.${key}"]
      outs: ["results/${key}"]

  outside:
    foreach: ${outside}
    do:
      cmd: python -m stages.outside ${key}
      deps: ["${item.file}", data/corpus, data/split, data/annotate, data/casing,
             stages/outside.py, stages/common.py, pipeline]
      params: [evaluate, "outside.${key}"]
      outs: ["results/${key}"]

  report:
    cmd: python -m stages.report
    deps: [results, data/outside_names, data/corpus, data/annotate, stages/report.py, stages/common.py, pipeline]
    # All that can change a score, so that `newscap compare` can tell from dvc.lock whether a run was finished.
    params: [seed, demo, corpus, crawl, split, preprocess, bpe, annotate, vocab, features, retrieve, models, systems,
             evaluate, report]
    outs:
      - reports/index.html # it holds photos, so DVC keeps it and git does not
      - reports/scores.json: {cache: false}
      - reports/results.md: {cache: false}
      - reports/results.csv: {cache: false}
      - reports/results.tex: {cache: false}
      - reports/curves: {cache: false}
    metrics:
      - metrics.json: {cache: false}

plots:
  - reports/curves:
      x: epoch
      y: [train_loss, val_loss]
      y_label: loss
