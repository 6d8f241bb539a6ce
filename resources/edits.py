"""Rule-made edits of parsed sentences: some keep the meaning, and some change it.

Each rule takes a spaCy document and yields the texts that it can make. Real paraphrases seldom
differ by one "not" or by two swapped nouns, so these teach the cases that labelled data lacks.
"""

import itertools
import random
from collections.abc import Iterator
from typing import Any

from resources.parsed import children, extent, form_of, inflected, relatives, replaced, rewritten
from resources.related_words import related
from sklearn_sts._text.lexicon import NUMBER_WORDS

Edits = Iterator[str]


def _groups(text: str) -> list[list[str]]:
    return [group.strip().split("/") for group in text.split(",")]


# WordNet lacks the opposites of small words. Any two of a group conflict.
OPPOSITES = _groups(
    """on/off, in/out, up/down, over/under, above/below, before/after, to/from, into/from,
    with/without, for/against, more/less, more/fewer, most/least, first/last, next/last,
    inside/outside, always/never, all/none, all/some, somebody/nobody, everybody/nobody,
    someone/nobody, something/nothing, everything/nothing, somewhere/nowhere, a/no, some/no,
    yes/no, plus/minus, many/few, often/rarely, must/may, here/there, who/when/where/why,
    today/tomorrow/yesterday, morning/afternoon/evening/night, spring/summer/autumn/winter,
    seconds/minutes/hours/days/weeks/months/years, minute/hour/day/week/month/year,
    dollars/euros/pounds/cents, meters/miles/kilometers/feet/inches, grams/kilograms/tons, am/pm,
    monday/tuesday/wednesday/thursday/friday/saturday/sunday, hundred/thousand/million/billion,
    january/february/april/june/july/august/september/october/november/december,
    north/south/east/west, red/green/blue/black/white/yellow"""
)
# Any phrase of a group can stand for another.
EQUIVALENTS = _groups(
    """can't/cannot/can not, don't/do not, doesn't/does not, didn't/did not, isn't/is not,
    aren't/are not, wasn't/was not, won't/will not, haven't/have not, i'm/i am, it's/it is,
    i can't/i am unable to/i'm not able to, i couldn't/i was unable to/i wasn't able to,
    he can't/he is unable to, we can't/we are unable to, didn't/failed to/never did,
    more than/over/above/greater than/>, less than/under/below/fewer than/<, nobody/no one,
    someone/somebody, everyone/everybody, must/have to/need to, should/ought to, will/going to,
    i want/i'd like/i would like, can you/could you/would you, how do i/how can i/how to,
    because/since, but/however, a lot of/many/lots of, about/around/approximately, and/&,
    percent/%, always/all the time, often/frequently, now/right now/at the moment,
    without/with no, have no/don't have any, has no/doesn't have any, before/prior to/ahead of,
    after/following, maybe/perhaps, also/too/as well, very/really"""
)
FILLERS = ["Please, ", "Well, ", "Hi, ", "So ", "Actually, ", "OK, "]
_OTHER_CASE = dict(
    zip(["i", "he", "she", "we", "they"], ["me", "him", "her", "us", "them"], strict=True)
)
_SUBJECT_CASE = {value: key for key, value in _OTHER_CASE.items()}


def _phrase(token: Any, cases: dict[str, str] | None = None) -> str:
    text = token.doc[slice(*extent(token))].text
    return (cases or {}).get(text.lower(), text)


def _exchanged(first: Any, second: Any) -> Edits:
    (a, b), (c, d) = sorted([extent(first), extent(second)])
    if b <= c and _phrase(first).lower() != _phrase(second).lower():
        doc = first.doc
        yield rewritten(doc, {(a, b): doc[c:d].text, (c, d): doc[a:b].text})


def _replaced_by_relatives(doc: Any, relation: str, rng: random.Random) -> Edits:
    for token in doc:
        if others := relatives(token, relation):
            yield replaced(token, inflected(rng.choice(others), token))


def _clauses(doc: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Yield the subject, verb and object of each active clause."""
    for verb in doc:
        for subject in children(verb, "nsubj"):
            for patient in children(verb, "dobj"):
                if subject.i < verb.i < patient.i and subject.tag_[0] != "W":
                    yield subject, verb, patient


def negated(doc: Any, rng: random.Random) -> Edits:
    if negations := [token for token in doc if token.dep_ == "neg"]:
        for token in negations:
            before = doc[max(token.i - 1, 0)]
            whole = {"ca": "can", "wo": "will", "sha": "shall"}.get(before.lower_, before.text)
            yield rewritten(doc, {(before.i, token.i + 1): whole if token.i else ""})
        return
    for verb in doc:
        if verb.dep_ not in ("ROOT", "ccomp", "conj") or verb.pos_ not in ("VERB", "AUX"):
            continue
        helpers = children(verb, "aux", "auxpass") or ([verb] if verb.lemma_ == "be" else [])
        if helpers:
            short = {"can": "can't", "will": "won't"}.get(helpers[0].lower_, f"{helpers[0]}n't")
            forms = [f"{helpers[0]} not"] * 3 + [f"{helpers[0]} never"]
            yield replaced(helpers[0], rng.choice(forms + [short] * 3 * helpers[0].is_alpha))
        elif do := {"VBD": "did", "VBZ": "does", "VBP": "do", "VB": "do"}.get(verb.tag_):
            forms = [f"{do} not {verb.lemma_}", f"{do}n't {verb.lemma_}", f"never {verb}"]
            yield replaced(verb, rng.choice(forms))


def opposed(doc: Any, rng: random.Random) -> Edits:
    return _replaced_by_relatives(doc, "antonyms", rng)


def small_word_opposed(doc: Any, rng: random.Random) -> Edits:
    for token in doc:
        others = [word for group in OPPOSITES if token.lower_ in group for word in group]
        is_grammar = token.tag_ in ("TO", "EX", "VBP") or (
            token.lower_ == "a" and rng.random() < 0.8
        )
        is_place = token.lower_ in ("in", "on") and token.dep_ == "prep"
        if others and not is_grammar and not is_place:
            yield replaced(token, rng.choice([word for word in others if word != token.lower_]))


def obliged(doc: Any, rng: random.Random) -> Iterator[tuple[str, str, bool]]:
    """Yield two texts that each require, allow or forbid something, and whether they agree."""
    duties = [
        ["must", "shall", "will have to"],
        ["may", "can"],
        ["must not", "shall not", "may not"],
    ]
    for token in doc[1:]:
        is_statement = doc[token.i - 1].dep_ in ("nsubj", "nsubjpass") and doc[-1].text != "?"
        if (
            token.tag_ == "MD"
            and token.is_alpha
            and is_statement
            and not children(token.head, "neg")
        ):
            kinds = rng.choices(duties, k=2)
            first, second = (replaced(token, rng.choice(kind)) for kind in kinds)
            yield first, second, kinds[0] is kinds[1]


def compared(doc: Any, rng: random.Random) -> Iterator[tuple[str, str, bool]]:
    """Yield two texts that each put a bound on a number, and whether the bounds agree."""
    bounds = [["more than", "over", "above", ">"], ["less than", "under", "below", "<"]]
    for token in doc:
        if token.like_num and token.dep_ == "nummod":
            kinds = rng.choices(bounds, k=2)
            first, second = (replaced(token, f"{rng.choice(kind)} {token}") for kind in kinds)
            yield first, second, kinds[0] is kinds[1]


def roles_swapped(doc: Any, rng: random.Random) -> Edits:
    for subject, verb, patient in _clauses(doc):
        if verb.lemma_ not in ("meet", "marry", "resemble", "equal"):
            changes = {
                extent(subject): _phrase(patient, _SUBJECT_CASE),
                extent(patient): _phrase(subject, _OTHER_CASE),
            }
            yield rewritten(doc, changes)
    nouns = [
        chunk
        for chunk in doc.noun_chunks
        if chunk.root.dep_ in ("pobj", "dobj", "dative", "nsubjpass") and chunk.root.tag_[0] == "N"
    ]
    for first, second in itertools.pairwise(nouns):
        if first.text.lower() != second.text.lower():
            changes = {
                (first.start, first.end): second.text,
                (second.start, second.end): first.text,
            }
            yield rewritten(doc, changes)


def number_changed(doc: Any, rng: random.Random) -> Edits:
    for token in doc:
        value = int(token.text) if token.text.isdecimal() else NUMBER_WORDS.get(token.lower_)
        if value is not None and token.dep_ in ("nummod", "pobj", "compound"):
            other = rng.choice([value + rng.randint(1, 9), value * 10, value * 1000, value // 2])
            if other != value:
                yield replaced(token, str(other))


def word_replaced(doc: Any, rng: random.Random) -> Edits:
    return _replaced_by_relatives(doc, "siblings", rng)


def party_replaced(doc: Any, rng: random.Random) -> Edits:
    return _replaced_by_relatives(doc, "other parties", rng)


def name_replaced(doc: Any, rng: random.Random) -> Edits:
    for token in doc:
        if token.pos_ == "PROPN" and token.is_title and token.dep_ != "compound":
            yield from (replaced(token, name) for name in related(token.lower_, "name")["near"][1:])


def qualities_swapped(doc: Any, rng: random.Random) -> Edits:
    qualities = [token for token in doc if token.dep_ in ("amod", "nummod", "acomp")]
    for first, second in itertools.combinations(qualities, 2):
        if first.head != second.head:
            yield from _exchanged(first, second)


def near_word_used(doc: Any, rng: random.Random) -> Edits:
    return _replaced_by_relatives(doc, "near", rng)


def many_words_replaced(doc: Any, rng: random.Random) -> Edits:
    changes = {}
    for token in doc:
        others = relatives(token, "synonyms") or relatives(token, "near")[:2]
        if others and rng.random() < 0.7:
            changes[token.i, token.i + 1] = inflected(rng.choice(others), token)
    if len(changes) > 1:
        yield rewritten(doc, changes)


def keywords_alone(doc: Any, rng: random.Random) -> Edits:
    words = [token.text for token in doc if token.pos_ in ("NOUN", "PROPN", "VERB", "ADJ")]
    if len(words) > 2:
        chosen = rng.sample(words, rng.choice([1, 1, len(words) // 2, len(words)]))
        if chosen != words:
            yield rng.choice([" ", " ", ", "]).join(chosen)


def detail_dropped(doc: Any, rng: random.Random) -> Edits:
    if not any(token.dep_ == "neg" for token in doc):
        for token in doc:
            if token.dep_ in ("amod", "advcl", "relcl") or (
                token.dep_ == "prep" and token.head.pos_ == "VERB" and children(token.head, "dobj")
            ):
                yield rewritten(doc, {extent(token): ""})


def synonym_used(doc: Any, rng: random.Random) -> Edits:
    return _replaced_by_relatives(doc, "synonyms", rng)


def phrase_reworded(doc: Any, rng: random.Random) -> Edits:
    text = f" {doc.text.lower()} "
    for group in EQUIVALENTS:
        for phrase in group:
            if f" {phrase} " in text:
                other = rng.choice([other for other in group if other != phrase])
                yield text.replace(f" {phrase} ", f" {other} ", 1).strip()


def made_passive(doc: Any, rng: random.Random) -> Edits:
    for subject, verb, patient in _clauses(doc):
        is_simple = not children(verb, "aux", "dative", "prt") and verb.lemma_ not in (
            "have",
            "be",
        )
        forms = {"VBD": ("was", "were"), "VBZ": ("is", "are"), "VBP": ("is", "are")}.get(verb.tag_)
        if is_simple and forms:
            participle = form_of(verb.lemma_, "VBN")
            changes = {
                extent(subject): _phrase(patient, _SUBJECT_CASE),
                (verb.i, verb.i + 1): f"{forms[patient.tag_ == 'NNS']} {participle} by",
                extent(patient): _phrase(subject, _OTHER_CASE),
            }
            yield rewritten(doc, changes)


def reordered(doc: Any, rng: random.Random) -> Edits:
    for token in doc:
        if token.dep_ == "conj" and token.pos_ != "VERB" and token.i == token.head.i + 2:
            changes = {(token.head.i, token.i + 1): f"{token} {doc[token.i - 1]} {token.head}"}
            yield rewritten(doc, changes)
        if token.dep_ in ("prep", "advcl", "npadvmod") and token.head.dep_ == "ROOT":
            start, end = extent(token)
            if start > 0:
                yield f"{_phrase(token)}, {rewritten(doc, {(start, end): ''})}"
        if token.dep_ == "prt":
            for patient in children(token.head, "dobj"):
                yield from _exchanged(token, patient)
        if token.dep_ == "poss" and token.tag_[0] == "N" and token.head.i == token.i + 2:
            owner = doc[token.left_edge.i : token.i + 1]
            yield rewritten(doc, {(owner.start, token.head.i + 1): f"the {token.head} of {owner}"})


def phrases_exchanged(doc: Any, rng: random.Random) -> Edits:
    """Exchange neighbouring phrases with their prepositions, which keeps each noun's role."""
    phrases = [
        doc[chunk.start - 1 : chunk.end]
        for chunk in doc.noun_chunks
        if chunk.root.dep_ == "pobj" and chunk.root.head.i == chunk.start - 1
    ]
    for first, second in itertools.pairwise(phrases):
        if first.end == second.start and "of" not in (first[0].lower_, second[0].lower_):
            yield rewritten(doc, {(first.start, second.end): f"{second} {first}"})


def negated_opposite(doc: Any, rng: random.Random) -> Edits:
    """Turn "is wet" into "is not dry", and "is not wet" into "is dry"."""
    for token in doc:
        if token.dep_ == "acomp" and (antonyms := relatives(token, "antonyms")):
            if not children(token.head, "neg"):
                yield replaced(token, f"not {antonyms[0]}")
            elif doc[token.i - 1].dep_ == "neg":
                yield rewritten(doc, {(token.i - 1, token.i + 1): antonyms[0]})


def filler_added(doc: Any, rng: random.Random) -> Edits:
    if rng.random() < 0.2:  # This rule fits every sentence, and would crowd out the others.
        yield rng.choice(FILLERS) + doc.text


KEEPING = [
    phrase_reworded,
    made_passive,
    reordered,
    phrases_exchanged,
    negated_opposite,
    filler_added,
]
CONFLICTING = [
    negated,
    opposed,
    small_word_opposed,
    roles_swapped,
    number_changed,
    party_replaced,
    name_replaced,
    qualities_swapped,
]
