$schema: https://json-schema.org/draft/2020-12/schema
description: A study on your own table. The options are those of `complementarity audit`; see docs/tables.md.
type: object
additionalProperties: false
required: [table]
properties:
  table: &files {type: [string, array], items: {type: string}, minLength: 1, minItems: 1, description: Files or a folder.}
  outcomes: *files
  sheet: {type: string}
  truth: &column {type: string}
  human: &columns {type: [string, array], items: {type: string}, minItems: 1}
  ai: *columns
  assisted: *column
  human_confidence: *columns
  ai_confidence: *columns
  forecaster: *columns
  forecast: *column
  item: *columns
  cluster: {<<: *columns, maxItems: 2}
  time: *columns
  origin: *column
  series: *columns
  horizon: *column
  person: *column
  segment: *columns
  topic: *column
  text: *column
  percent: *columns
  scores: *columns
  people: {enum: [individuals, mean]}
  positive: {type: string}
  classes: {type: [boolean, array], items: {type: string}}
  continuous: {type: boolean}
  independent: {type: boolean}
  missing: {type: [string, number, array], items: {type: [string, number]}}
  decimal: {enum: [point, comma]}
  dates: {enum: [day-first, month-first, year-first]}
  dash: {enum: [zero, missing]}
  quantile: {type: [number, string]}
  steps: *columns
  ordinal: {type: boolean}
  period: {enum: [week, month, quarter]}
  year_start: {type: integer, minimum: 1, maximum: 12}
  last_zeros: {enum: [zero, missing]}
  revised: {enum: [first, last]}
dependentSchemas:
  weight: {not: {}, description: "`weight` is for `complementarity audit`. The workflow's analyses count all rows alike."}
  by: {not: {}, description: "`by` is for `complementarity audit`. The workflow's analyses report no subgroups."}
