# Settings are in params.yaml; docs/research/run-the-pipeline.md describes each stage.
# DVC does not follow imports, and would rerun a stage for a changed comment. So no costly stage names its code here.
# `validate` writes each one's fingerprint: digests of what its code does, and of the files of yours that it reads.
vars:
  - stages/own_files.yaml

stages:
  # This stage exists only while a setting names a file of yours, such as weights, which may change at any time.
  own_files:
    foreach: ${own_file_checks}
    do:
      cmd: python -m stages.own_files
      always_changed: true
      outs:
        - stages/own_files.json: {cache: false}

  validate:
    cmd: python -m stages.validate
    deps: [stages, pipeline]
    params:
      - params.yaml:
    outs: [data/fingerprints]

  demo:
    foreach: ${demo}
    do:
      cmd: python -m stages.demo ${key}
      deps: ["data/fingerprints/demo/${key}.json"]
      params: ["demo.${key}"]
      outs: ["data/demo/${key}"]

  ingest:
    cmd: python -m stages.ingest
    deps: [data/fingerprints/ingest.json, "${corpus.path}"]
    params: [corpus]
    outs: [data/ingest]

  crawl:
    cmd: python -m stages.crawl
    deps: [data/fingerprints/crawl.json, data/ingest, "${corpus.path}"]
    params: [corpus.path, crawl]
    outs: [data/corpus]

  split:
    cmd: python -m stages.split
    deps: [data/fingerprints/split.json, data/corpus]
    params: [split]
    outs: [data/split]

  preprocess:
    cmd: python -m stages.preprocess
    deps: [data/fingerprints/preprocess.json, data/corpus/articles, data/corpus/photos]
    params: [preprocess]
    outs: [data/preprocess]

  bpe:
    cmd: python -m stages.bpe
    deps: [data/fingerprints/bpe.json, data/preprocess, data/split]
    params: [bpe]
    outs: [data/bpe]

  annotate:
    cmd: python -m stages.annotate
    deps: [data/fingerprints/annotate.json, data/corpus/articles, data/corpus/photos]
    params: [annotate]
    outs: [data/annotate]

  casing:
    cmd: python -m stages.casing
    deps: [data/fingerprints/casing.json, data/annotate, data/split]
    outs: [data/casing]

  vocab:
    cmd: python -m stages.vocab
    deps: [data/fingerprints/vocab.json, data/annotate, data/split]
    params: [vocab]
    outs: [data/vocab]

  features:
    foreach: ${features}
    do:
      cmd: python -m stages.features ${key}
      deps: ["data/fingerprints/features/${key}.json", data/corpus/images]
      params: ["features.${key}"]
      outs: ["data/features/${key}"]

  retrieve:
    foreach: ${retrieve}
    do:
      cmd: python -m stages.retrieve ${key}
      deps: ["data/fingerprints/retrieve/${key}.json", data/split, data/annotate, data/vocab, "data/${item.photos}"]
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
      deps: ["data/fingerprints/train/${key}.json", "plans/${key}.json"]
      params: ["models.${key}"]
      outs: ["models/${key}"]

  # The model's plan stands for its tables and its code here too.
  evaluate:
    foreach: ${systems}
    do:
      cmd: python -m stages.evaluate ${key}
      deps: ["data/fingerprints/evaluate/${key}.json", "models/${item.model}", "plans/${item.model}.json",
             data/corpus/corpus.json, data/corpus/images]
      params: [evaluate, "systems.${key}"]
      outs: ["results/${key}"]

  outside:
    foreach: ${outside}
    do:
      cmd: python -m stages.outside ${key}
      deps: ["data/fingerprints/outside/${key}.json", "${item.file}", data/corpus,
             data/split, data/annotate, data/casing]
      params: [evaluate, "outside.${key}"]
      outs: ["results/${key}"]

  report:
    cmd: python -m stages.report
    deps: [results, data/corpus, data/annotate, stages, pipeline]
    # All that can change a score, so that `newscap compare` can tell from dvc.lock whether a run was finished.
    params: [seed, demo, corpus, crawl, split, preprocess, bpe, annotate, vocab, features, retrieve, models, systems,
             outside, evaluate, report]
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
