// The replication report. Every number comes from report_content.json, which is built from the result files.
// Strings from that file are set as text, never as markup.
#let (tables, facts, bertopic_here, studies, notice) = json(sys.inputs.results + "/report_content.json")
#let figures = sys.inputs.figures.split(",")
#let built(name) = name in studies
#let name(text) = raw(text)

#set document(title: "Robust Human-AI Complementarity under Uncertainty: a replication", date: none)
#set page(paper: "a4", margin: (x: 2cm, y: 1.9cm), numbering: "1", header: align(center, text(red, strong(notice))))
#set text(size: 10pt, lang: "en", region: "gb")
#set par(justify: true)
#show heading: set block(above: 1.4em, below: 0.8em)
#show figure.caption: caption => align(left, text(8.5pt, caption.body))
#set figure(numbering: none)
#set table(stroke: none, inset: (x: 3pt, y: 2.4pt))

// The paper's items keep their numbers; ours go by the names of their files.
#let label-of(key) = strong(upper(key.first()) + key.slice(1).replace("_", " ") + ".")

#let plot(key, width: 100%) = if key in figures {
  let caption = read("captions/" + key + ".rst").replace("\n", " ")
  figure(image(sys.inputs.results + "/figures/" + key + ".pdf", width: width), caption: [#label-of(key) #caption])
}

// A stand-in model's rows are kept apart from the real ones.
#let listing(key, size: 7.5pt, stand-in: false) = {
  let (layout: (header, widths, sections), caption) = tables.at(key)
  let sections = sections.filter(section => section.is_stand_in == stand-in)
  if sections.len() == 0 { return }
  block(sticky: true, above: 1.4em, text(8.5pt)[#label-of(key) #if stand-in [The stand-in's rows.] else { caption }])
  set text(size)
  set par(justify: false)
  table(
    columns: widths.map(width => if width > 0 { width * 1fr } else { auto }),
    align: widths.map(width => if width > 0 { left } else { right }),
    table.header(table.hline(stroke: 0.7pt), ..header.map(strong), table.hline(stroke: 0.4pt)),
    ..sections.map(section => (
      if section.title != "" {
        table.header(level: 2, table.cell(colspan: header.len(), fill: luma(240), strong(section.title)))
      } else { () },
      section.rows.map(row => (
        row.map(cell => table.cell(breakable: false, cell)),
        if section.title == "" { table.hline(stroke: 0.2pt + luma(190)) } else { () },
      )),
    )).flatten(),
    table.hline(stroke: 0.7pt),
  )
}

#let (claims, placebo, atlas, thesis, standings, over_time, harm) = facts
#let tally(part) = [#claims.at(part).reproduced of #claims.at(part).tested]
#let bounds(answer) = [#answer.estimate, from #answer.low to #answer.high]
#let known(key) = thesis.at(key).low != ""
#let counted(number, one, many) = [#number #if number == 1 { one } else { many }]
#let count(key) = [#thesis.at(key).count of #counted(thesis.at(key).studies, "study", "studies")]
#let predicts(key) = {
  let answer = thesis.at(key)
  [#("goes with a smaller gain", "is not shown to predict the gain", "goes with a larger gain").at(answer.sign + 1) (rank correlation #bounds(answer))]
}
#let prompted = facts.models.any(model => model.forecaster not in facts.stand_ins)

#align(center)[
  #text(17pt, weight: "bold")[Does an AI improve people's forecasts?] \
  #v(2pt)
  A replication of Byun and Wilder, _Robust Human-AI Complementarity under Uncertainty_, on public data
]

The paper argues that an AI of uncertain quality can safely improve people's forecasts when its errors and theirs are
not positively correlated, and that today's language models fail this condition.

#let how-many(part) = {
  let (reproduced, tested) = claims.at(part)
  if reproduced == tested [All] else if 2 * reproduced > tested [Most] else if reproduced > 0 [Only some] else [None]
}
#if facts.paper_studies.any(built) [
  *#how-many("all") of the paper's claims hold:* #tally("all") that public data can test, among them
  #tally("simulations") about its simulations.
] else [
  *#how-many("simulations") of the claims about its simulations hold:* #tally("simulations"). This build has none of
  its studies.
]
#if atlas.language_models > 0 [
  The errors of #atlas.positive_language_models of #atlas.language_models language-model forecasters correlate
  positively with people's. These are public runs by others, since the authors' are not published.
]

#if placebo.len() > 0 [
  *A placebo.* Both errors contain the outcome, so they can correlate even if the AI knows nothing. On
  #name(placebo.study) the correlation is #placebo.error_correlation, and #placebo.shuffled_correlation with
  #name(placebo.forecaster)'s forecasts shuffled: #placebo.excess_correlation is left over (from
  #placebo.excess_correlation_low to #placebo.excess_correlation_high).
  #if known("excess_correlation") [The atlas's studies leave a mean of #bounds(thesis.excess_correlation).]
  So a high correlation alone does not show that an AI makes people's mistakes. Nor does the placebo refute the thesis.
  Its condition is on the correlation _given the truth_, which shuffling takes to 0#if atlas.language_models > 0 [, and
  which is shown to be positive for #atlas.language_models_failing of the #atlas.language_models language models].
]

*The atlas* tries the thesis on #counted(atlas.studies, "study", "studies") and #counted(atlas.forecasters, "AI", "AIs").
- The paper's condition holds for some AI in #count("condition_holds").
  #if thesis.condition_fails.count > 0 [Of the #thesis.condition_fails.count where it is shown to fail for some AI,
    #thesis.adds_though_it_fails.count have such an AI that still adds to the recalibrated people.]
  In #count("beats_both"), a team beats both the people and the AI.
#if known("conditional_correlation:gain_over_people") [
  - Across studies, a higher correlation given the truth #predicts("conditional_correlation:gain_over_people").
]
#if atlas.live > 0 [
  - Of #atlas.live language models that forecast live,
    #if atlas.live_that_add.len() == 0 [none is shown to add to the market.] else [
      #atlas.live_that_add.len() added to the market: #atlas.live_that_add.map(name).join(", ").]
]

// The forest plot shrinks to the rest of the first page.
#block(height: 1fr, layout(room => {
  let height(share) = measure(plot("atlas", width: share), width: room.width).height
  let picture = 2 * (height(100%) - height(50%))
  plot("atlas", width: calc.min(1, 1 - (height(100%) - room.height) / picture) * 100%)
}))
#pagebreak(weak: true)

= What the atlas shows

Each study is audited as a user's table would be, and the folder #name("audits") holds the pages. The forecasters of a
study share their people and outcomes, so a study counts as one observation. With so few, only a strong pattern can
show.
#if studies.len() > 0 [
  The public studies are those that we could find, not a random sample, and #name("docs/data.md") says what to bear in
  mind for each.
]

#if known("conditional_correlation:gain_over_people") [
  / Does the correlation predict the gain?: The gain here is what the AI adds to the recalibrated people. A higher
    correlation given the truth #predicts("conditional_correlation:gain_over_people"). A higher correlation of raw
    errors #predicts("error_correlation:gain_over_people").
]
/ Is the condition needed?: With a belief that the AI has some skill, it guarantees a gain before the AI has any track
  record. The paper does not say that no gain is possible without it. With outcomes to learn from, an AI is shown to add in #count("ai_adds").
#if known("predicted_gain:ols_gain") and known("prediction_gap") [
  / Does the theory get the size right?: From all the covariances, the outcome's included, it predicts the best gain of
    a straight line. Its rank correlation with the held-out gain of ordinary least squares (OLS) is
    #bounds(thesis.at("predicted_gain:ols_gain")). On average the prediction less the held-out gain, in percentage
    points, is #bounds(thesis.prediction_gap.percent). Both come from the same study, so this shows only how
    much of the gain survives estimation.
]
#if known("language_models:conditional_correlation") and known("language_models:gain_over_people") [
  #let differs(key) = ("lower", "not shown to differ", "higher").at(thesis.at("language_models:" + key).sign + 1)
  / Do language models differ?: Beside other models, their correlation with people given the truth is
    #differs("conditional_correlation") (a difference of #bounds(thesis.at("language_models:conditional_correlation"))).
    What they add is #differs("gain_over_people") (in percentage points,
    #bounds(thesis.at("language_models:gain_over_people").percent)). They were set other tasks, against other people, so a
    difference need not lie in the models.
]
#if atlas.live > 0 [
  / Does a live language model add to the market?: This is shown for #atlas.live_that_add.len() of #atlas.live. The
    teams' gains over the recalibrated market run from #atlas.live_gains%, with upper bounds of #atlas.live_upper_bounds%.
]

#plot("predictors")
#listing("atlas_by_study")

= The paper, part by part

Of its claims, #claims.all.untested cannot be tested on this build's data.
#if facts.differing.len() > 0 [
  These differ:
  #set text(9pt)
  #show regex(" -\\d"): number => number.text.replace("-", "−")
  #for claim in facts.differing [- #claim.claim. Paper: #claim.paper. Here: #claim.ours.
  ]
]

== What differs from the paper's data

#if facts.paper_studies.any(built) [
  The human forecasts and the outcomes come from the paper's sources. *The AI forecasts do not.* A result here that
  differs from the paper's may differ because the model does.
]

#if built("forecastbench") or built("forecastbench_as_published") [
  / ForecastBench: The human is the superforecasters' mean. The AI, #name("debate_agent"), is an unofficial run of an
    unrecorded model, made after the fact with news search and market prices; leakage is not ruled out.
    #name("forecastbench") joins each forecast to the outcome at its own date. #name("forecastbench_as_published")
    joins by question alone, which keeps unresolved markets and dates still to come. That the authors joined this way
    is our inference from the size of their sample.
]
#if built("markets") [
  / Markets: Not in the paper. The human is a market's price, and the AIs are frontier models on later rounds of
    ForecastBench. A name ending in #name("_price") saw that price, and one ending in #name("_search") searched the web
    after the fact, which may leak outcomes.
]
#if built("tess") [
  / TESS: The human is laypeople's mean prediction of an experiment's effect. The paper's list of studies and their
    categories is not published. We use every TESS study of the archive, with categories that are model-labelled
    from the titles. A study that fits none is training data only.
]
#if facts.stand_ins.len() > 0 [
  / Prompting: The prompts are in our words. #facts.stand_ins.map(name).join(", ") is a small stand-in model. It
    exercises the method and says nothing about the paper's findings, and the claims do not count it.
]
/ Simulations: The paper gives no grids or seed counts, so those are ours. Our fits have an intercept, which the
  paper's zero-mean model does without.

== Simulations
#grid(columns: 2, gutter: 14pt, ..("figure_1", "figure_2", "figure_3", "figure_4").map(plot))

== Errors of people and models
#plot("figure_5", width: 80%)
#listing("table_1", size: 7pt)
#plot("information_sets")

#let strategies = [
  #for model in facts.models [
    #name(model.forecaster) gave a valid forecast for #model.answered of #model.asked_for prompts. Missing forecasts
    are left out, never filled in.
  ]
  #plot("figure_6")
  #plot("figure_7")
]
#if prompted [
  == Prompting strategies
  #strategies
]

== Moving to a new topic
#for corpus in facts.corpora.filter(corpus => corpus.method == "BERTopic") [
  On the #corpus.documents questions of #name(corpus.corpus), BERTopic finds #corpus.topics topics and
  #corpus.outliers outliers, which are left out. Between seeds, its clusters agree with a mean adjusted Rand index of
  #corpus.mean_adjusted_rand (lowest: #corpus.min_adjusted_rand).
  #let here = bertopic_here.at(corpus.corpus)
  #if here.compared_seeds > 0 [
    These are the clusters on record, since a processor's rounding changes them. This build's own run finds #here.topics
    topics and #here.outliers outliers, and agrees with the record at a mean index of
    #calc.round(here.mean_adjusted_rand, digits: 2) over #counted(here.compared_seeds, "seed", "seeds").
  ]

]
#for (study, found) in facts.topic_seeds [
  #let cases = (
    both_signs: "Δ takes both signs",
    not_monotone: "it is not monotone in the coupling shift",
    price_close_gains: "price/close gains",
  ).pairs().filter(((key, _)) => found.at(key) != "").map(((key, words)) => [#words in #found.at(key)])
  - #name(study) has #found.topics topics under #found.seeds seeds.
    #if cases.len() > 0 [Counting each seed and forecaster, #cases.join(", ", last: ", and ").]
]
#block(breakable: false, listing("topic_seeds"))
The appendix has each topic's results.

= What our rules add

The _default rule_ makes two promises, each meant to fail with a chance of at most α = #harm.alpha%: it is no worse
than today's forecast as it is, and it uses no AI that adds nothing. It blends several simple models, and moves from
today's forecast towards that blend only as far as a confidence bound allows. The _linear rule_ is the paper's straight
line with such a bound on the AI's weight. Like the paper's rule, it measures itself against recalibrated people.
Both bounds are for new cases drawn like the old; #name("docs/statistics.md") has the assumptions.

#if standings.len() > 0 [
  On the atlas's studies without time, from the two forecasts alone, the default rule's squared error exceeds that of the best peer in
  hindsight by #standings.certified.excess%, and by #standings.certified_with_groups.excess% once it knows each row's
  groups. The best single peer (#standings.best_peer.name) exceeds it by #standings.best_peer.excess%.
  At worst, the default rule's error exceeds the raw people's by #standings.certified.worst%, and that of #standings.best_peer.name by
  #standings.best_peer.worst%.
  #if studies.len() > 0 [The public studies informed the rule's design, so expect it to do less well on others.]
]
#block(breakable: false, listing("standings", size: 8pt))

#if over_time.len() > 0 [
  A series seldom shows that its future will be like its past, so there the _adaptive rule_ makes another promise: whatever
  happens, its total error stays within 2% of today's, plus one period's. On the studies over time, its squared error
  exceeds that of the best peer in hindsight by #over_time.adaptive.excess%. The default fixed rule's excess is
  #over_time.certified.excess%, and that of the best single peer (#over_time.best_peer.name) #over_time.best_peer.excess%.
  At worst they exceed the raw people's by #over_time.adaptive.worst%, #over_time.certified.worst% and #over_time.best_peer.worst%.
  #block(breakable: false, listing("standings_over_time", size: 8pt))
]

In simulated pilots, #harm.fits for each case, with people who are calibrated already and an AI that adds little or
nothing, the default rule ends worse than the people in #harm.rate.certified% of
fits, the paper's rule in #harm.rate.paper% and OLS in #harm.rate.ols%. They use a useless AI in #harm.use.certified%,
#harm.use.paper% and #harm.use.ols%.
#let times = facts.times_papers_gain
#if "correlation_gain" in times and "noise_gain" in times [
  On the paper's two sweeps the default rule gains #times.correlation_gain and #times.noise_gain times what the paper's rule gains.
]

#plot("harm", width: 92%)
#plot("sweep_gains", width: 88%)

= Credits and licences

The method is Byun and Wilder's (arXiv 2607.06656). The code of this replication is under the MIT licence. The data
belongs to those who made it, and #name("resources/sources.tsv") gives each file's address, checksum and licence.

#if studies.len() > 0 [
  - ForecastBench's questions, outcomes and superforecasters: Karger, Bastani, Yueh-Han, Jacobs, Halawi, Zhang and
    Tetlock, _ForecastBench_, CC BY-SA 4.0. The same licence covers its official GPT-5 run.
  - The other forecasts on markets: #link("https://github.com/murphyk/BLF"), MIT.
  - #name("debate_agent"): #link("https://github.com/rapturt9/ai-forecasts"), no licence stated.
  - The experiments: Time-sharing Experiments for the Social Sciences (TESS). Their effects and the predictions of them:
    Hewitt, Ashokkumar, Ghezae and Willer, _Predicting results of social science experiments using large language
    models_, MIT and CC0. The stimuli have no stated licence.
  #for (key, study) in studies.pairs().filter(((_, study)) => study.is_added) [
    - #name(key), #study.human beside #study.ai: #study.credit.
  ]
  - Topics: BERTopic (Grootendorst), with the embedding model of the Sentence Transformers project.
]

#pagebreak()
= Appendix

== The paper's claims
#listing("claims")

== The atlas in full
#listing("thesis")
#listing("atlas", size: 6.8pt)
#listing("leaderboard", size: 7.5pt)
#listing("leaderboard_with_groups")

== Every rule on the paper's studies
#plot("correlations", width: 85%)
#plot("study_gains", width: 85%)
#listing("comparison")

== More on the theory
#plot("region", width: 92%)
#plot("curvature", width: 55%)

== Each topic in turn
#plot("shift", width: 80%)
#listing("table_2", size: 6.8pt)

#if facts.stand_ins.len() > 0 [
  == The stand-in model
  #if not prompted { strategies }
  #listing("table_1", size: 7pt, stand-in: true)
]

== Rows left out
#listing("dropped")
