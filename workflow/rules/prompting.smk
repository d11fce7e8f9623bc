include: "prompting_settings.smk"


rule replay_prompts:
    """Turn the recorded replies into forecasts, and count those that are missing. No model is called."""
    input:
        **replay_inputs(PROMPTED_STUDIES),
        code=code("replay_prompts"),
    output:
        forecasts=expand("results/prompted/{study}.csv", study=PROMPTED_STUDIES),
        calls="results/prompted/calls.csv",
    log:
        "logs/prompting/replay.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=500,
    params:
        experiment=experiment(dict.fromkeys(PROMPTED_STUDIES, MODELS)),
        asked=PROMPTING["ask"],
    script:
        "../scripts/replay_prompts.py"


rule own_questions:
    """Put each text of a user's table into their template. Nothing is sent."""
    input:
        unpack(lambda wildcards: own_inputs(own_data(wildcards.study), located)),
        code=code("own_questions"),
    output:
        "results/prompt_audits/{study}.questions.json",
    log:
        "logs/prompting/{study}.questions.log",
    wildcard_constraints:
        study=one_of(OWN_PROMPTS),
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=2000,
    params:
        data=lambda wildcards: own_data(wildcards.study),
        template=lambda wildcards: OWN_PROMPTS[wildcards.study]["template"],
        published=lambda wildcards: OWN_PROMPTS[wildcards.study]["published"],
    script:
        "../scripts/own_questions.py"


rule audit_prompts:
    """Audit a study with each model and strategy as a further AI. No model is called."""
    input:
        unpack(prompt_audit_inputs),
        code=code("audit_prompts"),
    output:
        directory("results/prompt_audits/{study}"),
    log:
        "logs/prompting/{study}.audit.log",
    wildcard_constraints:
        study=one_of(AUDITED_PROMPTS),
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=2000,
    params:
        experiment=lambda wildcards: experiment({wildcards.study: MODELS}),
        asked=lambda wildcards: AUDITED_PROMPTS[wildcards.study]["send_to"],
        data=lambda wildcards: own_data(wildcards.study) if wildcards.study in OWN_PROMPTS else None,
        alpha=config["rules"]["alpha"],
    script:
        "../scripts/audit_prompts.py"


rule prompt_audits:
    """Build only the audits of `prompting: studies`."""
    input:
        PROMPT_AUDITS,


# The record is no rule's output, so Snakemake never deletes it.
rule ask:
    """Show the calls and tokens that the models named for each study still need, then ask, up to the cap."""
    input:
        **item_inputs(ASKED),
        code=code("ask"),
    log:
        "logs/prompting/ask.log",
    localrule: True
    conda:
        "../../envs/llm.yaml"
    threads: 1
    resources:
        mem_mb=1000,
    params:
        experiment=experiment(ASKED),
        limits={key: PROMPTING[key] for key in ["max_calls", "timeout", "retries"]},
    script:
        "../scripts/ask.py"


use rule ask as estimate with:
    log:
        "logs/prompting/estimate.log",
        preview="logs/prompting/to_send.jsonl",
    params:
        limits={**rules.ask.params.limits, "max_calls": 0},


rule convert_stand_in:
    """Fetch the stand-in model from its publisher, and convert it for llama.cpp."""
    input:
        code=code("convert_stand_in"),
    output:
        STAND_IN_WEIGHTS,
    log:
        "logs/prompting/convert_stand_in.log",
    localrule: True
    conda:
        "../../envs/stand_in.yaml"
    threads: 1
    resources:
        mem_mb=1500,
    params:
        repository=PROMPTING["stand_in_server"]["repository"],
        revision=PROMPTING["stand_in_server"]["revision"],
    script:
        "../scripts/convert_stand_in.py"


rule serve_stand_in:
    """Serve the stand-in model on loopback, until interrupted."""
    input:
        STAND_IN_WEIGHTS,
    log:
        "logs/prompting/serve_stand_in.log",
    localrule: True
    conda:
        "../../envs/stand_in.yaml"
    threads: 1
    resources:
        mem_mb=1500,
    params:
        port=PROMPTING["stand_in_server"]["port"],
    shell:
        "llama-server --model {input:q} --host 127.0.0.1 --port {params.port} --offline --no-webui"
        " --threads {threads} --parallel 1 --cache-ram 512"
        " --flash-attn on --cache-type-k q8_0 --cache-type-v q8_0 > {log:q} 2>&1"
