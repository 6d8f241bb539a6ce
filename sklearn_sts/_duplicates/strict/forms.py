"""The forms of a text: its tokens with the harmless differences taken out."""

import functools
import itertools
import sys
from typing import TypeAlias

from sklearn_sts._duplicates.strict import english
from sklearn_sts._duplicates.strict.numbers import split_number, with_plain_numbers
from sklearn_sts._duplicates.strict.spelling import is_word, word_lists
from sklearn_sts._duplicates.strict.tokens import STOP, lower, plain_typography, sentences, split
from sklearn_sts._text.lexicon import NUMBER_WORDS

Form: TypeAlias = tuple[str, ...]

_PAUSES = frozenset([",", STOP])
# A pause after one of these turns the meaning: "No, more water" and "No more water".
_TURNING_WORDS = frozenset("no not never nein nicht non não nee".split())
_ANSWERS = frozenset(["yes", "no"])
_PHRASE_STARTS = frozenset(tuple(phrase.split()[:2]) for phrase in english.PHRASES)
_LONGEST_PHRASE = max(len(phrase.split()) for phrase in english.PHRASES)
_POSSIBLE_FILLERS = english.FILLERS | english.GREETINGS | {"just", "really", '"'}
_COURTESY_STARTS = frozenset(phrase.split()[0] for phrase in english.COURTESIES)
# Enough for the vocabulary of a large collection, so that each token is worked out once.
_remembered = functools.lru_cache(maxsize=1 << 17)


@_remembered
def _written_word(token: str) -> str:
    """Lower the case, and close up "Wi-Fi", but not "re-sign" or "a-b"."""
    word = lower(token)
    first, _, second = word.partition("-")
    is_compound = len(second) > 1 and first not in ("re", "un", "co") and is_word(first + second)
    return sys.intern(first + second if is_compound else word)


@_remembered
def _plain_words(token: str) -> tuple[str, ...]:
    """Return the words that a token stands for, whatever its neighbours."""
    word = lower(token)
    parts = word.split("-")
    if len(parts) > 1 and all(part.isalpha() for part in parts) and len(parts[-1]) > 1:
        return tuple(plain for part in token.split("-") for plain in _plain_words(part))
    if word[0].isdigit():
        return tuple(split_number(word))
    word = word_lists().american.get(word, word)
    for table in (english.SPELLINGS, english.SYNONYMS, english.ORDINALS, english.CONTRACTIONS):
        word = table.get(word, word)
    return (STOP,) if word == STOP else tuple(map(sys.intern, word.split()))


def _expand(tokens: list[str], names: set[str]) -> list[str]:
    """Return the plain words of the tokens. A name has no synonym and no other spelling."""
    words: list[str] = []
    previous = STOP
    for token in tokens:
        if "'" in previous and (words[-1], token) in english.CONTRACTED_HAVE:
            words[-1] = english.CONTRACTED_HAVE[words[-1], token]
        if token == "'" and previous.endswith("nt") and previous.lower() in english.CONTRACTIONS:
            continue  # The apostrophe of "didnt'" came late.
        is_name = token in names and token.isalpha() and token.lower() not in NUMBER_WORDS
        words += (lower(token),) if is_name else _plain_words(token)
        previous = token
    return words


def names_among(tokens: list[str]) -> set[str]:
    """Return the tokens whose capitals are not just those of the start of a sentence."""
    names = set()
    for at, token in enumerate(tokens):
        if token.islower() or token == "I" or not token[0].isalpha():
            continue
        opens = at == 0 or tokens[at - 1] == STOP
        following = tokens[at + 1] if at + 1 < len(tokens) else STOP
        opens_name = following.istitle() and len(following) > 1
        if not opens or opens_name or token != token.capitalize():
            names.add(token)
    return names


def _is_filler(before: str, word: str, after: str) -> bool:
    if word in english.FILLERS:
        return before not in ("to", "not")  # As in "hard to please".
    if word in english.GREETINGS:
        return before == STOP and after in english.CLAUSE_OPENERS
    if word == '"':
        return not before[0].isdigit()  # Inches.
    return after in english.SOFTENED_VERBS and before != "not"


def _without_fillers(words: list[str]) -> list[str]:
    """Leave out each filler, with the comma that sets it off."""
    if not _COURTESY_STARTS.isdisjoint(words):
        runs = (list(run) for _, run in itertools.groupby(words, _PAUSES.__contains__))
        words = [
            word
            for run in runs
            for word in (["please"] if " ".join(run) in english.COURTESIES else run)
        ]
    if _POSSIBLE_FILLERS.isdisjoint(words):
        return words
    kept, follows_filler = [STOP], False
    for word, after in itertools.pairwise([*words, STOP]):
        if word in _POSSIBLE_FILLERS and _is_filler(kept[-1], word, after):
            follows_filler = word != '"'
            if follows_filler and kept[-1] == "," and kept[-2] not in _TURNING_WORDS:
                kept.pop()
        elif not (follows_filler and word == ","):
            kept.append(word)
            follows_filler = False
    return kept[1:]


def _with_plain_phrases(words: list[str]) -> list[str]:
    if _PHRASE_STARTS.isdisjoint(itertools.pairwise(words)):
        return words
    plain: list[str] = []
    for word in words:
        plain.append(word)
        for length in range(2, _LONGEST_PHRASE + 1):
            if phrase := english.PHRASES.get(" ".join(plain[-length:])):
                plain[-length:] = phrase.split()
                break
    return plain


def _without_pauses(words: list[str], *, keep_commas: bool) -> Form:
    """Leave out full stops and the commas that open a clause, unless they could matter."""
    if words[-1:] == [STOP]:
        words = words[:-1]
    if _PAUSES.isdisjoint(words):
        return tuple(words)
    kept: list[str] = []
    for word, after in itertools.pairwise([*words, STOP]):
        if word in _PAUSES:
            if not kept or after in _PAUSES:
                continue
            matters = kept[-1] in _TURNING_WORDS or (kept[-1][-1].isdigit() and after[0].isdigit())
            # The comma of "Let's eat, Grandma" stays.
            if matters or (word == "," and (keep_commas or after not in english.CLAUSE_OPENERS)):
                kept.append(",")
        else:
            kept.append(word)
    return tuple(kept)


def _in_sorted_sentences(words: list[str]) -> Form:
    """Return the sentences in a fixed order, or nothing if their order may matter."""
    parts = [_without_pauses(sentence, keep_commas=False) for sentence in sentences(words)]
    # A short answer, or the number of a step, belongs to the sentence beside it.
    if len(parts) > 2 and any(len(one) < 2 or one[0] in _ANSWERS for one in parts):
        return ()
    # By length first, which a misspelling does not change.
    parts.sort(key=lambda sentence: (len(sentence), sentence))
    return tuple(word for sentence in parts for word in (*sentence, STOP))


def forms_of(text: str) -> list[Form]:
    """Return a text's distinct forms: as written, in plain wording, and with sorted sentences.

    The written form is there because a misspelling hides a word from the tables of wordings.
    """
    tokens = split(text)
    written = _without_pauses(list(map(_written_word, tokens)), keep_commas=True)
    if not written:  # Punctuation alone is all that such a text says.
        return [tuple(signs)] if (signs := plain_typography(text).split()) else []
    words = with_plain_numbers(_expand(tokens, names_among(tokens)))
    words = _with_plain_phrases(_without_fillers(words))
    forms = [written, _without_pauses(words, keep_commas=False)]
    if STOP in words[:-1]:
        forms.append(_in_sorted_sentences(words))
    return [form for form in dict.fromkeys(forms) if form]
