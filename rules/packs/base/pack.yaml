# What the built-in packs share: English word classes, and the rules for Features and Opinions.
# Each pack that extends it supplies the weights and fills the learned lists.
version: 1
name: base
labels: [Feature, Opinion]

lists:
  english: lists/english.txt
  opinion-idiom: lists/opinion-idioms.txt
  quote: ['"', "'", "''", "*", "_"]
  copula: [is, are, was, were, "'s", "'re", be, been, being, seem, seems, seemed, look, looks,
           looked, feel, feels, felt, sound, sounds, sounded, taste, tastes, tasted, become,
           becomes, became, remains, gets]
  intensifier: [very, really, so, too, quite, pretty, extremely, truly, absolutely, totally,
                completely, utterly, simply, just, rather, incredibly, highly, most, more, fairly,
                somewhat, super, particularly, especially, thoroughly, plain, downright, less,
                surprisingly, amazingly, terribly, overly, equally, genuinely, mildly, definitely]
  negation: [not, "n't", never, no, nothing, hardly, barely, neither, nor, without]
  reviewer: [i, we, me, my, us, our]
  third-person: [he, she, his, her, him, himself, herself, their, who]
  # Words for the reviewed thing as a whole.
  whole: [product, item, thing, one, it, this]
  vague-noun: [thing, things, something, anything, nothing, everything, someone, anyone, everyone,
               somebody, anybody, everybody, nobody, one, ones, lot, lots, bit, kind, sort, type,
               way, ways, time, times, day, days, week, weeks, month, months, year, years, hour,
               hours, minute, minutes, seconds, night, today, tonight, yesterday, fact, reason,
               reasons, problem, problems, issue, issues, complaint, complaints, review, reviews,
               opinion, friend, friends, husband, wife, boyfriend, girlfriend, son, daughter, mom,
               dad, mother, father, family, kids, people, person, couple, rest, stars, star, point,
               course, matter, example, experience, world, life, home, others, none, part, plenty,
               number, bunch, ton, tons, amount, variety, deal, plus, end, place, places, choice,
               need, needs, idea, mistake, surprise, favorite, money, job, anywhere, thanks]
  # Learned for each pack.
  opinion-word: []
  opinion-phrase: []
  opinion-previous: []
  opinion-next: []
  opinion-noun-before: []
  opinion-noun-after: []
  opinion-sentence: []
  opinion-nearby: []
  feature-term: []
  feature-head: []
  feature-first: []
  feature-previous: []
  feature-next: []
  feature-sentence: []

patterns:
  noun: <pos=NN* kind=word>
  adverbs: (<pos=RB*> | $intensifier){0,3}
  determiner: <pos=DT|PRP$|POS>
  noun-modifier: <pos=NN*|JJ|VBG|VBN|FW kind=word>
  comma-or-and: (\, | and | or | but | yet | \, and | \, but | \/ | \&)
  opening-quote: <in=quote space!=after>
  closing-quote: <word=.|,|!|?|...>? <in=quote space!=before>

rules:
  - name: judging-word
    label: Opinion
    match: <in=opinion-word>
    weight: fitted
    examples: ["It was really [wonderful].", "I [loved] it."]
  - name: judging-phrase
    label: Opinion
    match: $opinion-phrase
    weight: fitted
  - name: judging-idiom
    label: Opinion
    match: $opinion-idiom
    weight: fitted
    examples: ["This one is [top notch]."]
  - name: rare-adjective
    label: Opinion
    match: <pos=JJ*|RB|VBN|VBG|NN in!=english in!=opinion-word case!=TC kind=word>
    weight: fitted
  - name: feature-noun
    label: Feature
    match: $noun-modifier{0,3} $noun
    every: true
    weight: fitted
  - name: feature-phrase
    label: Feature
    match: $feature-term
    every: true
    weight: fitted
  - name: listed-feature
    label: Feature
    match: <kind!=sign> (<>{0,4} <kind!=sign>)?
    listed: Feature
    priority: 1

cues:
  # Shape and place, for any label.
  - {name: one-word, match: <>}
  - {name: two-words, match: <> <>}
  - {name: four-words-or-more, match: '<>{4,}'}
  - {name: opens-sentence, after: ^}
  - {name: capitalised, match: <case=TC> <>*, not_after: ^}
  - {name: upper-case, match: <case=UC>+}
  - {name: rare-word, match: <>* <in!=english>}
  - {name: after-the, after: the}
  - {name: after-a, after: a | an}
  - {name: after-this, after: '(this | that | these | those) <pos=JJ>?'}
  - {name: after-possessive, after: '<pos=PRP$|POS> <pos=JJ>?'}
  - {name: after-preposition, after: <pos=IN|TO>}
  - {name: after-adjective, after: <pos=JJ*>}
  - {name: after-noun, after: <pos=NN|NNS>}
  - {name: after-proper-noun, after: <pos=NNP*>}
  - {name: after-number, after: <pos=CD>}
  - {name: after-verb, after: <pos=VB*>}
  - {name: before-noun, before: <pos=NN|NNS>}
  - {name: before-proper-noun, before: <pos=NNP*>}
  - {name: before-of, before: of}
  - {name: before-preposition, before: <pos=IN|TO>}
  - {name: before-verb, before: '<pos=RB>? <pos=VBZ|VBD|VBP|MD>'}
  - {name: before-stop, before: '<pos=.|,|:> | $'}
  - {name: before-verdict, before: $adverbs $copula $adverbs <pos=JJ*|VBN>}
  - {name: in-quotes, after: $opening-quote, before: $closing-quote}
  - {name: ends-in-proper-noun, match: <>* <pos=NNP*>}
  - {name: ends-in-plural, match: <>* <pos=NNS>}
  - {name: reviewer-speaks, sentence: <in=reviewer>}
  - {name: about-third-person, sentence: <in=third-person>}

  # Opinions.
  - {name: opinion-word, label: Opinion, match: <>, score: opinion-word, of: last}
  - {name: opinion-phrase, label: Opinion, score: opinion-phrase}
  - {name: opinion-previous, label: Opinion, score: opinion-previous, of: previous}
  - {name: opinion-next, label: Opinion, score: opinion-next, of: next}
  - {name: opinion-noun-before, label: Opinion, score: opinion-noun-before, of: previous,
     nearest: <pos=NN*|PRP>}
  - {name: opinion-noun-after, label: Opinion, score: opinion-noun-after, of: next,
     nearest: <pos=NN*>, before: '($comma-or-and? $adverbs <pos=JJ*|VBN>){0,3} <pos=NN*>'}
  - {name: opinion-sentence, label: Opinion, score: opinion-sentence, of: sentence}
  - {name: opinion-nearby, label: Opinion, score: opinion-nearby, of: nearby}
  - {name: adjective, label: Opinion, match: <pos=JJ*>}
  - {name: superlative, label: Opinion, match: <pos=JJS>}
  - {name: adverb, label: Opinion, match: <pos=RB*>}
  - {name: verb, label: Opinion, match: <pos=VB*>}
  - {name: function-word, label: Opinion, match: <pos=IN|UH|DT|CC|RP>}
  - {name: predicative, label: Opinion, match: <chunk=*-ADJP>}
  - {name: hyphenated, label: Opinion, match: <word=*-*>}
  - {name: well-or-badly-made, label: Opinion,
     match: <word=well-*|ill-*|poorly-*|badly-*|over-*|under-*|half-*|*-rate|*-worthy|*-paced>}
  - {name: after-copula, label: Opinion, after: '$copula $adverbs (a | an | the)? $adverbs'}
  - {name: after-intensifier, label: Opinion, after: $intensifier}
  - {name: after-too, label: Opinion, after: too}
  - {name: negated, label: Opinion, after: '$negation <>{0,2}'}
  - {name: said-of-the-whole, label: Opinion, after: '$whole $adverbs $copula <>{0,3}'}
  - {name: said-of-someone, label: Opinion,
     after: '(he | she | who | they) $adverbs $copula <>{0,3}'}
  - {name: before-the-whole, label: Opinion, before: '<pos=JJ*|NN|,|CC>{0,3} $whole'}
  - {name: verb-of-the-reviewer, label: Opinion, match: <pos=VB*> <>*,
     after: '(i | we | you) (<pos=RB*|MD> | do | did | have | had | <word=''d|''ve>){0,3}'}
  - {name: verb-on-the-whole, label: Opinion, match: <pos=VB*> <>*, before: '(this | the)? $whole'}
  - {name: grades-an-adjective, label: Opinion, match: <pos=RB*>, before: <pos=JJ*|RB>}
  - {name: grades-a-participle, label: Opinion, match: <pos=RB*>, before: <pos=VBN>}
  - {name: manner-of-a-verb, label: Opinion, match: <pos=RB*>, after: <pos=VB* in!=copula> $adverbs}
  - {name: discourse-marker, label: Opinion, match: <pos=RB|UH>, after: '^ | as | \,',
     before: '<pos=,|.>'}
  - {name: listed-after-adjective, label: Opinion, after: <pos=JJ*> $comma-or-and $adverbs}
  - {name: listed-before-adjective, label: Opinion, before: $comma-or-and $adverbs <pos=JJ*>}
  - {name: part-of-idiom, label: Opinion, within: $opinion-idiom}
  - {name: exclaimed, label: Opinion, sentence: <word=!*>}
  - {name: names-the-whole, label: Opinion, sentence: this $whole}

  # Features.
  - {name: feature-term, label: Feature, score: feature-term}
  - {name: feature-head, label: Feature, score: feature-head, of: last}
  - {name: feature-first, label: Feature, match: '<>{2,}', score: feature-first, of: first}
  - {name: feature-previous, label: Feature, score: feature-previous, of: previous}
  - {name: feature-next, label: Feature, score: feature-next, of: next}
  - {name: feature-sentence, label: Feature, score: feature-sentence, of: sentence}
  - {name: vague-head, label: Feature, match: <>* $vague-noun}
  - {name: vague-modifier, label: Feature, match: $vague-noun <>+}
  - {name: the-whole, label: Feature, match: <>* $whole}
  - {name: after-the-whole, label: Feature, after: $whole}
  - {name: of-the-whole, label: Feature, before: (of | in) (the | this) $whole}
  - {name: starts-with-adjective, label: Feature, match: <pos=JJ> <>+}
  - {name: starts-with-participle, label: Feature, match: <pos=VBG|VBN> <>+}
  - {name: holds-an-adjective, label: Feature, match: <>+ <pos=JJ> <>+}
  - {name: not-a-noun, label: Feature, match: <>* <pos!=NN*>}
  - {name: bare-verb, label: Feature, match: <pos=VB*>}
  - {name: part-of-term, label: Feature, within: $feature-term}
  - {name: definite, label: Feature, after: 'the $adverbs <pos=JJ*>{0,2}'}
  - {name: in-a-phrase, label: Feature, after: '<pos=IN|TO> $determiner? <pos=JJ*>{0,2}'}
  - {name: predicate-noun, label: Feature,
     after: '$copula $adverbs (a | an | the) $adverbs <pos=JJ*>{0,2}'}
  - {name: listed-after-noun, label: Feature, after: '$noun $comma-or-and the? <pos=JJ>?'}
  - {name: listed-before-noun, label: Feature, before: '$comma-or-and the? <pos=JJ>? $noun'}
  - {name: mine, label: Feature, after: '(my | our) <pos=JJ>?'}
