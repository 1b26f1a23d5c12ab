# ICECAP (Hu, Chen and Jin, 2020) on BreakingNews: the paper's settings, and every row of its tables. It needs a GPU.
# Copy this file over params.yaml, and set corpus.path and vocab.vectors. docs/research/reproduce-the-papers.md lists the deviations.

like: icecap2020

split: {by: article, val: 0.2, test: 0.2}

models:
  biten_avg: {sentence_slots: 62}
  biten_retrieved: {sentence_slots: 62}
