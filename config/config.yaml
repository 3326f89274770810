# Default settings. Put only what differs in a file of your own; docs/settings.md explains each.
# Relative paths are relative to the working directory.

corpus:
  paths: []            # files, folders or globs. Empty: the built-in simulated community
  columns: {}          # only for an unknown layout, e.g. {text: message}
  categories: null     # table of community -> category
  communities: []      # keep only these; empty keeps all
  start: null          # e.g. 2018-04, inclusive
  end: null            # e.g. 2018-12, inclusive
  step: month          # or week, quarter
  max_steps: 400       # from the first post to the last
  encoding: utf-8      # of CSV and TSV posts
  date_order: null     # dmy, mdy or ymd, where dates such as 04/05/2018 do not show it
  bad_records: 0       # malformed records that may be skipped, in each file
  bots: null           # list of accounts to drop; null is the built-in list

language: en           # picks the background and the case folding
phrases: false         # rank terms of two and three words with the rest
text:
  tokeniser: default   # or nltk, the paper's recipe
  markdown: true       # drop lines that start with >, and code blocks
  other_languages: drop  # or keep: posts in another language than `language`

filters:
  min_steps: 3         # a user must be active in at least this many steps
  min_users: 21        # a word must be used by at least this many users
  keep_words: []       # terms to keep although a member has that name

background: wordfreq   # or a word-count table, or a corpus
pseudo_count: 1        # added to every word's background count
standard_words: null   # word list; null derives one from the background
lexicons: []           # known terms: seeds, and the labels of preliminary scoring
test_set: null         # table of word,label
annotations: []        # returned annotation sheets; the alternative to test_set
table_encoding: utf-8  # of word lists, tables and sheets saved as text
downloads: {}          # files for resources/downloads; see paper.yaml

annotation:
  top: 1000            # non-standard words taken from each of the two best methods
  expert: []           # the sheets or columns whose label breaks a tie

model:
  solver: als          # or adam, the paper's procedure
  dimensions: 100
  lambda1: 3           # on the size of the embeddings
  lambda2: 10          # on their change between steps
  zero_weight: 0.01    # the paper's c0
  adjacency_weight: 1
  thread_cap: 100      # in a larger thread, users link only to this many of the most active
  device: auto         # or cpu, cuda
  seed: 0
  als:
    max_sweeps: 50
    tolerance: 0.002   # stop when a sweep lowers the objective by less than this share
    cg_steps: 2
  adam:
    learning_rate: 0.001
    batch_size: 80
    max_epochs: 100
    patience: 5
    tolerance: 0.001
    penalty_per_batch: false  # true multiplies both lambdas by the number of batches

clusters:
  k: [5, 20, 100]
  seeds: [0, 1, 2, 3, 4]
  unit_length: true    # cluster the users' directions

scoring:
  biases: true         # score with the whole reconstruction; false is the paper's u.w

word2vec:
  dimensions: 100
  window: 5
  epochs: 5

evaluation:
  repeated_rows: merge # a test word counts once, as positive if any row says so; or keep
  resamples: 1000
  permutations: 9999

tuning:                # the grid of results/tuning.csv
  lambda1: [3, 10, 30]
  lambda2: [3, 10, 30]
  dimensions: [50, 100]

subgroups: 5           # how many the lexicon and the explorer describe
report:
  terms: 2000          # in the explorer
  min_members: 5       # no figure is shown for fewer people

simulation:
  posts: 60000
  users: 1500
  months: 9
  seed: 0
