# Settings are in params.yaml; docs/pipeline.md describes each stage.
# DVC does not follow imports, so each stage lists its code. tests/test_declarations.py checks the lists.
stages:
  validate:
    cmd: python -m stages.validate
    deps: [stages/validate.py, stages/common.py, pipeline]
    params:
      - params.yaml:
    outs: [data/valid]

  demo:
    foreach: ${demo}
    do:
      cmd: python -m stages.demo ${key}
      deps:
        - data/valid
        - stages/demo.py
        - stages/common.py
        - pipeline/core
        - pipeline/corpus/demo
        - pipeline/corpus/source.py
        - pipeline/corpus/facts.py
        - pipeline/text/normalise.py
      params: ["demo.${key}"]
      outs: ["data/demo/${key}"]

  ingest:
    cmd: python -m stages.ingest
    deps:
      - data/valid
      - ${corpus.path}
      - stages/ingest.py
      - stages/common.py
      - pipeline/core
      - pipeline/text/normalise.py
      - pipeline/crawl
      - pipeline/corpus
    params: [corpus]
    outs: [data/ingest]

  crawl:
    cmd: python -m stages.crawl
    deps:
      - data/ingest
      - ${corpus.path} # the demo's site is served from it
      - stages/crawl.py
      - stages/common.py
      - pipeline/core
      - pipeline/text/normalise.py
      - pipeline/crawl
      - pipeline/corpus
    params: [corpus.path, crawl]
    outs: [data/corpus]

  split:
    cmd: python -m stages.split
    deps:
      - data/corpus/articles
      - data/corpus/photos
      - stages/split.py
      - stages/common.py
      - pipeline/core
      - pipeline/text/normalise.py
      - pipeline/corpus/split.py
    params: [split]
    outs: [data/split]

  preprocess:
    cmd: python -m stages.preprocess
    deps:
      - data/corpus/articles
      - data/corpus/photos
      - stages/preprocess.py
      - stages/common.py
      - pipeline/core
      - pipeline/text/normalise.py
      - pipeline/text/preprocess.py
    params: [preprocess]
    outs: [data/preprocess]

  bpe:
    cmd: python -m stages.bpe
    deps:
      - data/preprocess
      - data/split
      - stages/bpe.py
      - stages/common.py
      - pipeline/core
      - pipeline/text
    params: [bpe]
    outs: [data/bpe]

  annotate:
    cmd: python -m stages.annotate
    deps:
      - data/corpus/articles
      - data/corpus/photos
      - stages/annotate.py
      - stages/common.py
      - pipeline/core
      - pipeline/text/annotate.py
      - pipeline/text/normalise.py
      - pipeline/text/spacy_model.py
    params: [annotate]
    outs: [data/annotate]

  casing:
    cmd: python -m stages.casing
    deps:
      - data/annotate
      - data/split
      - stages/casing.py
      - stages/common.py
      - pipeline/core
      - pipeline/text
    outs: [data/casing]

  vocab:
    cmd: python -m stages.vocab
    deps:
      - data/annotate
      - data/split
      - stages/vocab.py
      - stages/common.py
      - pipeline/core
      - pipeline/text
    params: [vocab]
    outs: [data/vocab]

  features:
    foreach: ${features}
    do:
      cmd: python -m stages.features ${key}
      deps:
        - data/corpus/images
        - stages/features.py
        - stages/common.py
        - pipeline/core
        - pipeline/vision
      params: ["features.${key}"]
      outs: ["data/features/${key}"]

  retrieve:
    foreach: ${retrieve}
    do:
      cmd: python -m stages.retrieve ${key}
      deps:
        - data/split
        - data/annotate
        - data/vocab
        - data/${item.photos}
        - stages/retrieve.py
        - stages/common.py
        - pipeline/core
        - pipeline/text
        - pipeline/vision
        - pipeline/evaluation/names.py
        - pipeline/evaluation/scores.py
        - pipeline/evaluation/support.py
        - pipeline/training
        - pipeline/retrieval
      params: [seed, "retrieve.${key}"]
      outs: ["data/retrieve/${key}"]

  train:
    foreach: ${models}
    do:
      cmd: python -m stages.train ${key}
      deps:
        - data/split
        - data/annotate
        - data/casing
        - data/${item.text}
        - data/${item.context}
        - data/${item.photos[0]}
        - data/${item.photos[-1]}
        - stages/train.py
        - stages/common.py
        - pipeline/core
        - pipeline/text
        - pipeline/vision
        - pipeline/decoding
        - pipeline/evaluation/names.py
        - pipeline/evaluation/support.py
        - pipeline/evaluation/overlap.py
        - pipeline/evaluation/scores.py
        - pipeline/training
        - pipeline/retrieval
        - pipeline/models/__init__.py
        - pipeline/models/shared
        - pipeline/models/${item.family}.py
      params: [seed, "models.${key}"]
      outs: ["models/${key}"]

  evaluate:
    foreach: ${systems}
    do:
      cmd: python -m stages.evaluate ${key}
      # The model's folder holds digests of the model's own inputs, and so stands for them here.
      deps:
        - models/${item.model}
        - data/corpus/corpus.json
        - data/split
        - data/annotate
        - data/casing
        - stages/evaluate.py
        - stages/common.py
        - pipeline/core
        - pipeline/text
        - pipeline/vision
        - pipeline/decoding
        - pipeline/evaluation
        - pipeline/training
        - pipeline/retrieval
        - pipeline/models
      params: [seed, evaluate, "systems.${key}"]
      outs: ["results/${key}"]

  report:
    cmd: python -m stages.report
    deps:
      - results
      - data/corpus
      - data/annotate
      - stages/report.py
      - stages/common.py
      - pipeline/core
      - pipeline/text
      - pipeline/crawl
      - pipeline/corpus
      - pipeline/evaluation
      - pipeline/report
    params: [systems, report]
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
