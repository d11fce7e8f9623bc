# Every setting of the workflow. Where the paper gives a value, it is the default.
# To change some without editing this file: ./run --cores 8 --configfile mine.yaml

# Folders or base addresses that are tried before each file's public address. An absent folder is skipped.
# The variable COMPLEMENTARITY_MIRROR puts one more in front.
# A mirror is laid out as the `path` column of resources/sources.tsv.
mirrors: [../shared/datasets]

# Each study of resources/studies.tsv is built unless you set it to false. With these four of the paper's all
# off, only those that you name are built; if they are all the atlas's, there is no report.
# A study on your own table needs no code, and replaces an atlas study of the same name:
#   sales:
#     table: my/forecasts.csv   # a file, a list of files or a folder; `outcomes` may name another
#     truth: sold               # columns with the obvious names can be left out
#     human: planner
#     ai: [model_a, model_b]
#     cluster: product
#     text: description         # BERTopic finds topics in it, unless you name a `topic` column
studies:
  forecastbench: true
  forecastbench_as_published: true
  markets: true
  tess: true

# Whom Figure 5 shows for a study with several forecasters; otherwise the first. The tables show all.
headline_forecasters:
  markets: gpt-5_price
  tess: gpt-4

# Adds sets from ForecastBench's official archive as forecasters of the ForecastBench studies.
# The archive changes as questions resolve, so results/forecasts/official_sets.json records its checksum.
# For a newer one, delete resources/downloads/forecastbench/official_forecast_sets.tar.gz.
official_forecasts:
  archive: https://www.forecastbench.org/assets/data/processed-forecast-sets/processed_forecast_sets.tar.gz  # or a local file
  sets: []  # each set's `model`, or `organization/model` if two teams share it; if empty, nothing is downloaded

synthetic:  # appendix B.2
  seeds: 20
  calibration_size: 500
  evaluation_size: 10000
  threshold: 0.0  # τ
  cost: 0.3  # c
  correlation_sweep:  # Figures 1 and 3
    grid: {start: -0.9, stop: 0.9, steps: 19}
    truth_sd: 1.5
    human_sd: 1.5
    ai_sd: 1.5
  human_noise_sweep:  # Figures 2 and 4
    grid: {start: 0.2, stop: 3.0, steps: 15}
    truth_sd: 1.0
    ai_sd: 1.5
    correlation: 0.8

rules:
  shrinkage: 0.5  # s, in the paper's rule
  alpha: 0.05  # the certified rule's chance of harm

harm:  # how often each rule is worse than the people's forecasts; benchmarks/harm.py runs many more
  clusters: [30, 100]
  fits: 100

cross_validation:  # by cluster; Table 1 and the comparison of rules
  folds: 5
  repeats: 10
  seed: 0

bootstrap:  # by cluster; the intervals of Table 1
  draws: 2000
  level: 0.95
  seed: 0

topics:  # appendix B.6
  embedding_model: sentence-transformers/all-MiniLM-L12-v2
  revision: a50ef00143b4d5391434df20ae11632588ac25be
  min_topic_size: 5
  seed: 0
  stability_seeds: 19  # further fits, to report how far the topics and Table 2 depend on the seed

shift:  # Table 2
  seeds: 5
  source_train_share: 0.8
  target_train_share: 0.5

prompting:  # section 5.2 and appendix B.4; see docs/prompting.md
  # Only `./run ask` calls a model, and `./run estimate` shows what it would send.
  # The default build replays each model below that has a record.
  ask: []  # the models to ask about the paper's two studies, such as [llama-3.3-70b]
  # Further studies. Each goes only to the models that it names, and their replies enter its audit:
  #   markets_live: {send_to: [llama-3.3-70b]}
  #   sales:  # your table of that name under `studies`, which must name its `text`
  #     template: "How many units will this product sell in its first month? {{ text }}"
  #     published: false  # whether a model could have met the outcomes in its training
  #     send_to: [gpt-6.1-terra]
  studies: {}
  max_calls: 1000  # for one `./run ask`, retries included; the next goes on from there
  attempts: 3  # refused, cut or invalid replies to a prompt before its forecast is recorded as missing
  retries: 6  # after a rate limit, a server error or a time-out
  timeout: 600  # seconds for one reply
  prompts: resources/prompts
  replies: resources/replies
  private_replies: private/replies  # about your own studies; never committed or deposited
  models:  # by the name that tables and figures show; set one to false to leave it out
    gpt-6.1-terra:  # hosted; its cut-off is after every public round, so it suits your own studies
      model: gpt-6.1-terra
      base_url: https://api.openai.com/v1
      key_variable: OPENAI_API_KEY
      training_cutoff: "2026-06-01"
      settings: {max_completion_tokens: 25000}  # sent with each request; hidden reasoning counts against this
    llama-3.3-70b:  # open weights; its cut-off is before every ForecastBench round
      model: meta-llama/llama-3.3-70b-instruct
      base_url: https://openrouter.ai/api/v1
      key_variable: OPENROUTER_API_KEY
      training_cutoff: "2023-12-31"
      settings: {max_tokens: 1000}
    stand-in-smollm2-135m:  # exercises the method, and says nothing about the paper's findings
      model: SmolLM2-135M-Instruct
      base_url: http://127.0.0.1:8135/v1
      training_cutoff: "2024-11-30"  # none is stated; it was public by then
      settings: {max_completion_tokens: 200, temperature: 1.0, seed: 0}
      sample: {size: 40, seed: 0}  # items of each study; without this, all of them
      concurrency: 1
      tight_replies: true
    # The paper's models, shut down on 2026-12-11. These entries serve only to replay replies recorded before.
    gpt-5:
      model: gpt-5-2025-08-07
      base_url: https://api.openai.com/v1
      key_variable: OPENAI_API_KEY
      training_cutoff: "2024-09-30"
      settings: {max_completion_tokens: 25000}
    gpt-5-mini:
      model: gpt-5-mini-2025-08-07
      base_url: https://api.openai.com/v1
      key_variable: OPENAI_API_KEY
      training_cutoff: "2024-05-31"
      settings: {max_completion_tokens: 25000}
  stand_in_server:  # `./run serve_stand_in`
    repository: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
    port: 8135

archive:
  include_own_tables: false  # whether the deposit holds your own studies' tables and rows
