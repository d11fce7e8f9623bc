$schema: https://json-schema.org/draft/2020-12/schema
description: The prompting experiments; see docs/prompting.md.
type: object
additionalProperties: false
required:
  [ask, studies, max_calls, attempts, retries, timeout, prompts, replies, private_replies, models, stand_in_server]
properties:
  ask: &names {type: array, items: {type: string}, uniqueItems: true}
  studies:
    type: object
    propertyNames: {pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$", not: {enum: [forecastbench, tess]}}
    properties:
      markets_live:
        if: {const: false}
        else:
          type: object
          additionalProperties: false
          required: [send_to]
          properties: {send_to: *names, strategies: *names}
    additionalProperties:
      if: {const: false}
      else:
        type: object
        additionalProperties: false
        required: [template, published, send_to]
        properties:
          template: {type: string, description: "The question, with {{ text }} for the row's text."}
          published: {type: boolean, description: Whether a model could have met the outcomes in its training.}
          send_to: *names
          strategies: *names
          prompts: {type: string, minLength: 1, description: A folder of strategies of your own.}
          data: {$ref: own_table.schema.yaml}
  max_calls: {type: integer, minimum: 0}
  attempts: {type: integer, minimum: 1, maximum: 20}
  retries: {type: integer, minimum: 0, maximum: 20}
  timeout: {type: number, exclusiveMinimum: 0}
  prompts: {type: string, minLength: 1}
  replies: {type: string, minLength: 1}
  private_replies: {type: string, minLength: 1}
  models:
    type: object
    propertyNames: {type: string, minLength: 1}
    additionalProperties:
      if: {const: false}
      else:
        type: object
        additionalProperties: false
        required: [model, base_url, training_cutoff]
        properties:
          model: {type: string, minLength: 1, description: What the endpoint calls it.}
          base_url:
            description: With no password or query, since the address is printed and archived.
            type: string
            pattern: "^https?://[^@?\\s]+$"
          key_variable:
            description: The name of the environment variable that holds the key. Without it, no key is sent.
            type: [string, "null"]
            pattern: "^[A-Z_][A-Z0-9_]*$"
          training_cutoff:
            description: YYYY-MM-DD. If the maker states none, give the release date.
            # Without quotes YAML makes it a date, for which JSON has no type.
            not: {type: [number, boolean, array, object, "null"]}
            pattern: "^\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])$"
          settings:
            description: >-
              Further fields of each chat completion request, which otherwise has only one user message and a
              JSON schema. A `seed` is varied by prompt and attempt. OpenAI's reasoning models refuse `max_tokens`
              and `temperature`. OPENAI_ORG_ID and OPENAI_PROJECT_ID are sent to api.openai.com alone.
            type: object
            propertyNames:
              not: {enum: [model, messages, response_format, stream, "n", api_key]}
            properties:
              max_completion_tokens: {type: integer, minimum: 1}
              seed: {type: integer}
          sample:
            description: >-
              Asks about only `size` items of each study, one from each cluster before a second from any.
              A larger sample reuses a smaller one's replies.
            type: [object, "null"]
            additionalProperties: false
            required: [size, seed]
            properties:
              size: {type: integer, minimum: 1}
              seed: {type: integer}
          concurrency: {type: integer, minimum: 1, maximum: 512, description: Requests at a time; 16 by default.}
          tight_replies:
            description: For small models on llama.cpp. Holds numbers to steps of 0.01 and reasoning to 120 characters.
            type: boolean
  stand_in_server:
    type: object
    additionalProperties: false
    required: [repository, revision, port]
    properties:
      repository: {type: string, minLength: 1}
      revision: {type: string, minLength: 1}
      port: {type: integer, minimum: 1, maximum: 65535}
