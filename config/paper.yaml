# The paper's own procedure; docs/method.md lists each choice. Lay a file with your paths over it:
#   ./run results/table2.csv --cores 8 --configfile config/paper.yaml my-paths.yaml

corpus:
  paths: [data/reddit.ndjson]  # Ribeiro et al. (2021), Zenodo record 4007913
  categories: resources/downloads/categories.csv
  start: 2018-04
  end: 2018-12
background: data/background    # Dziri et al. (2019), as .txt files of running text
text:
  tokeniser: nltk
  other_languages: keep
filters:
  min_steps: 3
  min_users: 21

# Give a local path in place of any of these, and it is not downloaded.
standard_words: resources/downloads/glove_vocabulary.txt
lexicons: [resources/downloads/prior_lexicon.csv]
test_set: resources/downloads/gold_standard.csv

downloads:
  gold_standard.csv:
    url: https://raw.githubusercontent.com/unimelb-nlp/listn/671c89b558595772e7707e338d3668fb2313ee8f/lexicons/gold_standard.csv
    sha256: 3a912e78ab39d133c0b11b250f5b9f6992bdd360c7871299caabfa79d4133f8e
  prior_lexicon.csv:
    url: https://raw.githubusercontent.com/unimelb-nlp/listn/671c89b558595772e7707e338d3668fb2313ee8f/lexicons/lexicon_with_scores.csv
    sha256: d59212ea63d8ed76296c7d8b78eb2a1a48353ee8fe5301e51f5521410fe6232d
    rows_where: {origin: prior}
  categories.csv:
    url: https://raw.githubusercontent.com/idramalab/manosphere_analysis/0b9cf25cc98cd4586ad7076d25ce6f6bc96558d3/data/subreddit_categories.txt
    sha256: e33739eed83cf0d3be6edd85adce8291b89f6daf888350739d92eeca6d296b6c
  glove_vocabulary.txt:  # 862 MB. It has no pinned checksum; the zip's own is checked.
    url: https://nlp.stanford.edu/data/glove.6B.zip
    first_words_of: glove.6B.50d.txt

model:  # Table 4
  solver: adam
  dimensions: 100
  lambda1: 1
  lambda2: 1
  zero_weight: 0.01
  adjacency_weight: 1
  adam:
    learning_rate: 0.001
    batch_size: 80
    max_epochs: 100
    patience: 5
    tolerance: 0.001
    penalty_per_batch: true
word2vec:
  trainer: gensim
annotation:
  sample: paper
clusters:
  unit_length: false
scoring:
  biases: false
analysis:
  categories: relevance
  variation: raw
evaluation:
  repeated_rows: keep
tuning:
  lambda1: [0.1, 1]
  lambda2: [0.1, 1]
  dimensions: [50, 100]
