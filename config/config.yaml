# The default settings. Put only what differs in a file of your own.
# Relative paths are relative to the working directory.

corpus:
  paths: []                # Files, folders or globs. Empty: the simulated community
  columns: {}              # For an unknown layout, such as {text: message}
  categories: null         # A table of community and category
  communities: []          # Keep only these. Letter case and r/ do not matter
  start: null              # The first year, month or day, such as 2018-04
  end: null                # The last year, month or day
  step: month              # Or week, quarter
  max_steps: 400           # The most steps from the first post to the last
  encoding: utf-8          # Of CSV and TSV posts. It is never guessed
  date_order: null         # dmy, mdy or ymd, where dates such as 04/05/2018 do not show it
  bad_records: 0           # Malformed records that may be skipped in each file
  anonymous: drop          # Or thread: a thread's anonymous posts count as one member's
  bots: null               # A list of accounts to drop, in place of resources/bots.txt

language: en               # A wordfreq code. It picks the background and the case folding
phrases: false             # Also rank terms of two and three words

text:
  tokeniser: default       # Or nltk, the paper's recipe
  markdown: true           # Drop quoted lines and code blocks
  other_languages: drop    # Or keep: the posts that are not in `language`

filters:
  min_steps: null          # Steps in which a user must post. Null: 1 to 3, by the data
  min_users: null          # Users who must use a word. Null: 5 to 21, by the data
  keep_words: []           # Terms to keep although a member has that name

background: wordfreq       # Or tables of word counts, or a corpus
pseudo_count: 1            # Added to each background count, in 100M tokens for rates
standard_words: null       # A word list. Null: those at 1 in 10M in the background
lexicons: []               # Lists of known terms: the score learns from them
test_set: null             # A table of word and label, for Table 2. No score learns from it
annotations: []            # Returned sheets or reviews, for Table 2 in place of test_set
table_encoding: utf-8      # Of word lists, tables and sheets saved as text
downloads: {}              # Files to fetch to resources/downloads, as in paper.yaml

annotation:
  top: 1000                # Words that the sheet takes from each method
  sample: pooled           # Or paper: no standard words, and none from the lexicon's own top
  expert: []               # The sheets or columns whose label breaks a tie

glossary:
  known: true              # Also enter the terms in `lexicons` that nobody has rejected

model:
  solver: als              # Or adam, the paper's procedure
  dimensions: 100          # The length of each vector, the paper's K
  lambda1: 3               # The penalty on the size of the vectors
  lambda2: 10              # The penalty on their change between steps
  zero_weight: 0.01        # The weight of an empty cell, the paper's c0
  adjacency_weight: 1      # Of the user-user term in LISTN-CA
  thread_cap: 100          # In a larger thread, users link only to this many of its most active
  device: auto             # Or cpu, cuda
  seed: 0                  # Of the random start, the batches and the held-out cells
  als:
    max_sweeps: 50         # The most passes over the data
    tolerance: 0.002       # Stop when a sweep lowers the objective by less than this share
    cg_steps: 2            # Conjugate-gradient steps in each solve
  adam:
    learning_rate: 0.001   # As in the paper's Table 4
    batch_size: 80         # Users in a batch
    max_epochs: 100        # The most passes over the data
    patience: 5            # Stop after this many epochs with no gain
    tolerance: 0.001       # The share of the held-out loss that counts as a gain
    penalty_per_batch: false  # Multiply both lambdas by the number of batches

clusters:
  k: [5, 20, 100]          # The numbers of clusters of the cluster-K methods
  seeds: [0, 1, 2, 3, 4]   # K-means runs once from each random seed
  unit_length: true        # Cluster the users' directions

scoring:
  biases: true             # False scores by u.w alone, as the paper does. Sound only with adam

word2vec:
  trainer: builtin         # Or gensim, the paper's procedure, which is slower
  dimensions: 100          # Of the word2vec baseline's vectors
  window: 5                # Words on each side
  epochs: 5                # Passes over the posts

evaluation:
  repeated_rows: merge     # A test word counts once, as positive if any row says so; or keep every row
  resamples: 1000          # Of the bootstrap intervals
  permutations: 9999       # Of the significance tests

tuning:
  lambda1: [3, 10, 30]     # The values that tuning.csv tries
  lambda2: [3, 10, 30]     # The same
  dimensions: [50, 100]    # The same

subgroups: null            # How many to look for. Null: as many as the posts support, up to 8

analysis:
  categories: usage        # What Table 3 and Figure 2 go by. Or relevance, the paper's formula
  variation: excess        # Figure 1, beyond a fit with the times shuffled. Or raw, the paper's

report:
  title: null              # Of the explorer. Null: the largest communities
  terms: 2000              # Terms in the explorer
  min_members: 5           # No shared figure is for fewer people

simulation:
  posts: 60000             # Of the simulated community
  users: 1500              # Its members
  months: 9                # From April 2018
  seed: 0                  # Another gives another community
