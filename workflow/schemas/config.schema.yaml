$schema: https://json-schema.org/draft/2020-12/schema
description: The settings of LISTN. Defaults and their meanings are in config/config.yaml.
type: object
additionalProperties: false
properties:
  corpus:
    type: object
    additionalProperties: false
    properties:
      paths: {type: array, items: {type: string}}
      columns:
        type: object
        additionalProperties: false
        properties:
          author: {type: string}
          time: {type: string}
          text: {type: string}
          title: {type: string}
          id: {type: string}
          community: {type: string}
          thread: {type: string}
      categories: {type: [string, 'null']}
      communities: {type: array, items: {type: string}}
      start: {type: [string, 'null'], format: period}
      end: {type: [string, 'null'], format: period}
      step: {enum: [week, month, quarter]}
      max_steps: {type: integer, minimum: 1}
      encoding: {type: string}
      date_order: {enum: [dmy, mdy, ymd, null]}
      bad_records: {type: integer, minimum: 0}
      bots: {type: [string, 'null']}
  language: {type: string}
  phrases: {type: boolean}
  text:
    type: object
    additionalProperties: false
    properties:
      tokeniser: {enum: [default, nltk]}
      markdown: {type: boolean}
      other_languages: {enum: [drop, keep]}
  filters:
    type: object
    additionalProperties: false
    properties:
      min_steps: {type: integer, minimum: 1}
      min_users: {type: integer, minimum: 1}
      keep_words: {type: array, items: {type: string}}
  background: {type: array, items: {type: string}, minItems: 1}
  pseudo_count: {type: number, exclusiveMinimum: 0}
  standard_words: {type: [string, 'null']}
  lexicons: {type: array, items: {type: string}}
  test_set: {type: [string, 'null']}
  annotations: {type: array, items: {type: string}}
  table_encoding: {type: string}
  downloads:
    type: object
    propertyNames: {pattern: '^\w[\w.-]*$'}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string, pattern: '^https?://'}
        sha256: {type: [string, 'null']}
        rows_where:
          type: object
          additionalProperties: {type: string}
        first_words_of: {type: string}
  annotation:
    type: object
    additionalProperties: false
    properties:
      top: {type: integer, minimum: 1}
      expert: {type: array, items: {type: string}}
  model:
    type: object
    additionalProperties: false
    properties:
      solver: {enum: [als, adam]}
      dimensions: {type: integer, minimum: 1, maximum: 2000}
      lambda1: {type: number, exclusiveMinimum: 0}
      lambda2: {type: number, minimum: 0}
      zero_weight: {type: number, exclusiveMinimum: 0, maximum: 1}
      adjacency_weight: {type: number, minimum: 0}
      thread_cap: {type: integer, minimum: 2}
      device: {enum: [auto, cpu, cuda]}
      seed: {type: integer, minimum: 0, maximum: 4294967295}
      als:
        type: object
        additionalProperties: false
        properties:
          max_sweeps: {type: integer, minimum: 1}
          tolerance: {type: number, minimum: 0}
          cg_steps: {type: integer, minimum: 1}
      adam:
        type: object
        additionalProperties: false
        properties:
          learning_rate: {type: number, exclusiveMinimum: 0}
          batch_size: {type: integer, minimum: 1}
          max_epochs: {type: integer, minimum: 1}
          patience: {type: integer, minimum: 1}
          tolerance: {type: number, minimum: 0}
          penalty_per_batch: {type: boolean}
  clusters:
    type: object
    additionalProperties: false
    properties:
      k: {type: array, items: {type: integer, minimum: 1}, minItems: 1, uniqueItems: true}
      seeds: {type: array, items: {type: integer, minimum: 0, maximum: 4294967295}, minItems: 1, uniqueItems: true}
      unit_length: {type: boolean}
  scoring:
    type: object
    additionalProperties: false
    properties:
      biases: {type: boolean}
  word2vec:
    type: object
    additionalProperties: false
    properties:
      dimensions: {type: integer, minimum: 1}
      window: {type: integer, minimum: 1}
      epochs: {type: integer, minimum: 1}
  evaluation:
    type: object
    additionalProperties: false
    properties:
      repeated_rows: {enum: [merge, keep]}
      resamples: {type: integer, minimum: 1}
      permutations: {type: integer, minimum: 1}
  tuning:
    type: object
    additionalProperties: false
    properties:
      lambda1: {type: array, items: {type: number, exclusiveMinimum: 0}, minItems: 1, uniqueItems: true}
      lambda2: {type: array, items: {type: number, minimum: 0}, minItems: 1, uniqueItems: true}
      dimensions: {type: array, items: {type: integer, minimum: 1}, minItems: 1, uniqueItems: true}
  subgroups: {type: integer, minimum: 1, maximum: 50}
  report:
    type: object
    additionalProperties: false
    properties:
      terms: {type: integer, minimum: 1}
      min_members: {type: integer, minimum: 1}
  simulation:
    type: object
    additionalProperties: false
    properties:
      posts: {type: integer, minimum: 500}
      users: {type: integer, minimum: 10}
      months: {type: integer, minimum: 1, maximum: 400}
      seed: {type: integer, minimum: 0, maximum: 4294967295}
