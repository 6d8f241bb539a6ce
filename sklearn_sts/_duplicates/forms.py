"""The form of a text: a hash of its words in order, with the way of typing taken out.

Each rule is an array with a truth value for every word of a chunk of texts. Signs are words too.
"""

import functools
import re
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.threads import map_chunks, text_chunks
from sklearn_sts._duplicates import english
from sklearn_sts._duplicates.spellings import (
    BRITISH,
    KNOWN,
    MAY_BE_NAME,
    MISSPELT,
    MIXED_CASE,
    respell,
)
from sklearn_sts._text.folding import code_points, plain_character
from sklearn_sts._text.hashing import Hashes, hash_in_order, hash_words, scramble
from sklearn_sts._text.reader import read
from sklearn_sts._text.splitting import CODE, NUMBER, SIGN, WORD

Mask: TypeAlias = NDArray[np.bool_]

# Folding loses these, although they say something: a dotless i, raised letters, lowered digits,
# undecoded bytes, private characters, and the tags that tell flags apart.
_LOST_IN_FOLDING = re.compile(
    "[ı\u02b0-\u02b8\u02e0-\u02e4\u1d2c-\u1d6a\u2080-\u2089\ud800-\uf8ff\ufffd"
    "\U000e0020-\U000e007f\U000f0000-\U0010ffff]"
)
_FIRST_RARE_IDEOGRAPH, _N_RARE_IDEOGRAPHS = 0x20000, 0xA000
# A text with no telltale word is English if it has this many known words for each unknown one.
_KNOWN_PER_UNKNOWN = 3
_FEWEST_WORDS_IN_SENTENCE = 3
_LONGEST_UNIT, _LONGEST_SYMBOL = 4, 2
_CHARACTERS_PER_CHUNK = 400_000


class Forms(NamedTuple):
    """For each text, its form as spelt and as respelt, or 0 for a blank; and whether to respell."""

    as_spelt: Hashes
    respelt: Hashes
    may_respell: Mask
    has_sharp_s: Mask
    has_double_s: Mask  # In small letters, and with no "ß".

    def settled(self) -> Hashes:
        """Respell a text only if its copies allow that too: "mr grey" goes with "Mr Grey"."""
        stays = self.as_spelt != self.respelt
        stays[stays] = np.isin(self.as_spelt[stays], self.as_spelt[stays & ~self.may_respell])
        forms = np.where(stays, self.as_spelt, self.respelt)
        # "ß" is "SS" in capitals, but "Maße" is not "Masse".
        is_apart = self.has_sharp_s.copy()
        if is_apart.any():
            is_apart[is_apart] = np.isin(forms[is_apart], forms[self.has_double_s])
        return forms + is_apart


def _stand_in(character: str) -> str:
    if _LOST_IN_FOLDING.match(character):
        return chr(_FIRST_RARE_IDEOGRAPH + ord(character) % _N_RARE_IDEOGRAPHS)
    return character if plain_character(character) else ""


def _all_visible(texts: list[str]) -> list[str]:
    """Take out what is invisible, so that its neighbours touch, and keep all else from loss."""
    characters = set("".join([text for text in texts if not text.isascii()]))
    changes = {ord(old): new for old in characters if (new := _stand_in(old)) != old}
    if not changes:
        return texts
    return [text if text.isascii() else text.translate(changes) for text in texts]


class _Words:
    """The words of a chunk of texts, and what the rules need to know of each."""

    def __init__(self, texts: list[str]) -> None:
        self.reading = reading = read(_all_visible(texts))
        self.rows = np.repeat(np.arange(len(texts)), np.diff(reading.offsets))
        self.is_first = np.diff(self.rows, prepend=-1) != 0
        self.lengths = reading.ends - reading.starts
        self.is_word, self.is_sign = reading.kinds == WORD, reading.kinds == SIGN
        self.is_number = reading.kinds == NUMBER
        self.touches_last = np.roll(reading.ends, 1) >= reading.starts
        self.touches_last &= ~self.is_first
        self.touches_next = self.after(self.touches_last)
        # A run is a stretch of words with no space in it.
        self.runs = np.cumsum(~self.touches_last)
        self.distinct, self.numbers = np.unique(reading.hashes, return_inverse=True)
        self.respelt, flags = respell(self.distinct)
        self.flags = flags[self.numbers]
        self.roles = english.roles().get(self.respelt)[self.numbers]
        self._read_capitals()

    def _read_capitals(self) -> None:
        points = code_points(self.reading.joined)
        places = np.flatnonzero((points - ord("A") < 26) | (points > ord("z")))  # Most are not.
        characters = points.view("U1")
        places = places[np.strings.isupper(characters[places])]
        self.capitals = self.reading.starts.searchsorted(places, "right") - 1
        self.capital_places = places - self.reading.starts[self.capitals]
        # Case is mixed in "aBc" and "MBps", but not in "O'Brien", "ATMs" or "STRAßE".
        before, after = characters[places - 1], characters[places + 1]
        is_plural = np.isin(after, ["s", "ｓ"]) & (places + 2 == self.reading.ends[self.capitals])
        is_odd = np.strings.islower(before) | (np.strings.islower(after) & ~is_plural)
        is_odd &= (self.capital_places > 0) & ~np.isin(before, list("'’＇ß")) & (after != "ß")
        self.n_capitals = np.bincount(self.capitals, minlength=len(self.rows))
        self.is_mixed_case = np.bincount(self.capitals[is_odd], minlength=len(self.rows)) > 0

    def has(self, role: str) -> Mask:
        return self.roles & english.ROLES[role] != 0

    def before(self, rule: Mask) -> Mask:
        """Tell whether the word before each one, in its text, meets a rule."""
        return np.roll(rule, 1) & ~self.is_first

    def after(self, rule: Mask) -> Mask:
        return np.roll(rule & ~self.is_first, -1)

    def in_run(self, rule: Mask) -> Mask:
        """Tell whether any word in each one's run meets a rule."""
        return (np.bincount(self.runs[rule], minlength=len(self.runs) + 1) > 0)[self.runs]

    def count(self, rule: Mask) -> NDArray[np.intp]:
        """Count the words of each text that meet a rule."""
        return np.bincount(self.rows[rule], minlength=len(self.reading.offsets) - 1)


def _languages(words: _Words) -> tuple[Mask, Mask]:
    """Tell for each word whether its text may be English, and whether it is an English sentence."""
    n_words, n_unknown = words.count(words.is_word), words.count(words.is_word & (words.flags == 0))
    is_english = n_words - n_unknown >= _KNOWN_PER_UNKNOWN * n_unknown
    is_english |= words.count(words.has("telltale")) > 0
    is_prose = (n_words >= _FEWEST_WORDS_IN_SENTENCE) & (words.count(words.has("function")) > 0)
    return is_english[words.rows], (is_english & is_prose)[words.rows]


def _technical(words: _Words, in_sentence: Mask) -> Mask:
    """Find links, paths, addresses, flags and ids, which are taken as they are written."""
    leads = words.touches_next & ~words.after(words.is_sign)
    follows = words.touches_last & ~words.before(words.is_sign)
    # A dot may also be a full stop that lacks its space.
    is_capitalised = in_sentence & (words.flags & KNOWN != 0) & (words.n_capitals == 1)
    opens_sentence = words.has("function") | is_capitalised
    joins = words.has("dot") & leads & ~words.before(words.has("dot"))
    joins &= ~(follows & words.after(opens_sentence))
    is_flag = words.has("hyphen") & leads & ~follows
    is_in_id = words.has("hyphen") & follows & words.before(words.is_word) & leads
    is_in_id &= words.after(words.is_number)
    is_code = words.reading.kinds == CODE
    return words.in_run(words.has("technical") | joins | is_flag | is_in_id | is_code)


def _keeps_case(words: _Words, is_technical: Mask) -> Mask:
    follows_number = words.before(
        words.is_number | (words.has("hyphen") & words.before(words.is_number))
    )
    is_symbol = (words.lengths <= _LONGEST_SYMBOL) & ~(words.has("function") & (words.lengths > 1))
    is_unit = follows_number & (is_symbol | ((words.lengths <= _LONGEST_UNIT) & (words.flags == 0)))
    is_id = words.is_mixed_case & (words.flags & MIXED_CASE == 0) & ~words.is_number
    return is_technical | is_unit | words.has("unit") | is_id


def _punctuation(words: _Words, is_technical: Mask, in_sentence: Mask) -> tuple[Mask, Mask]:
    """Return the marks that close a sentence, which are all alike, and those that say nothing."""
    is_dot, is_last = words.has("dot"), np.roll(words.is_first, -1)
    # "cd .." and "5!" need theirs, and so does a text of signs alone.
    is_lone_dot = is_dot & ~words.touches_last & ~words.touches_next & in_sentence
    is_kept = is_dot & ~words.in_run(~words.is_sign) & ~is_lone_dot
    is_kept |= words.has("exclamation") & words.touches_last & words.before(words.is_number)
    is_kept |= is_technical & words.touches_next & ~words.after(words.has("stop"))
    is_stop = words.has("stop") & ~is_kept & (words.count(~words.is_sign) > 0)[words.rows]
    is_initial = words.is_word & (words.lengths == 1)
    is_idle = is_stop & (is_last | words.after(is_stop))
    is_idle |= is_stop & is_dot & words.before(words.has("abbreviation") | is_initial)
    is_idle |= words.has("comma") & words.after(words.has("sequel")) & ~is_technical
    is_idle |= words.has("inverted") & words.after(words.is_word)
    # "well-known" in a sentence, and "e-mail" anywhere, but not "a-b".
    is_in_compound = words.touches_last & words.touches_next & words.before(words.is_word)
    is_in_compound &= words.after(words.is_word & ~is_initial) & ~is_technical
    is_in_compound &= in_sentence | words.before(words.has("compound"))
    return is_stop, is_idle | (words.has("hyphen") & is_in_compound)


def _may_respell(words: _Words, keeps_case: Mask, is_stop: Mask, in_sentence: Mask) -> Mask:
    """Tell the texts whose misspelt and British words are all surely no names and no codes."""
    has_capital = words.n_capitals > 0
    opens = (words.is_first | words.before(is_stop)) & (words.n_capitals == 1)
    opens &= ~words.after(has_capital & (words.lengths > 1))
    is_no_name = (words.flags & MAY_BE_NAME == 0) | words.has("function")
    is_ordinary = ~keeps_case & (~has_capital | (opens & is_no_name))
    is_sure = is_ordinary & (in_sentence | (words.flags & MISSPELT == 0))
    return words.count((words.flags & (MISSPELT | BRITISH) != 0) & ~is_sure) == 0


def _quantity_keys(words: _Words, is_as_written: Mask, in_english: Mask) -> Hashes:
    reading, at = words.reading, words.reading.quantity_words
    needs_english = np.array([quantity.needs_english for quantity in reading.quantities], bool)
    keys = [quantity.exact for quantity in reading.quantities]
    for number in np.flatnonzero(is_as_written[at] | (needs_english & ~in_english[at])):
        written = reading.joined[reading.starts[at[number]] : reading.ends[at[number]]]
        keys[number] = "".join(written.split())
    tagged = [key if key == key.lower() else re.sub("(?=[A-Z])", "^", key) for key in keys]
    return hash_words(tagged, strip_accents=False)


def _chunk_forms(texts: list[str], is_cell: bool) -> Forms:
    words = _Words(texts)
    in_english, in_sentence = _languages(words)
    is_technical = _technical(words, in_sentence)
    keeps_case = _keeps_case(words, is_technical)
    is_stop, is_idle = _punctuation(words, is_technical, in_sentence)
    # Beside its own key, a word has one for where its capitals are, if they count.
    counts = keeps_case[words.capitals]
    extras = np.zeros(len(words.rows), np.uint64)
    places: Any = words.capital_places[counts].astype(np.uint64) + np.uint64(1)
    np.add.at(extras, words.capitals[counts], scramble(places))
    extras += words.has("prefix") & ~words.touches_last & words.touches_next & ~is_stop
    quantities = _quantity_keys(words, is_technical, in_sentence if is_cell else in_english)
    is_perfect = np.flatnonzero(words.after(words.has("participle")))

    def form(distinct: Hashes) -> Hashes:
        keys = english.longer_forms().get(distinct)
        keys[:, 0] = np.where(keys[:, 0], keys[:, 0], distinct)
        keys, perfect = keys[:, :2].take(words.numbers, axis=0), keys[:, 2]
        keys[is_perfect, 1] = perfect[words.numbers[is_perfect]]
        keys[is_technical, 0], keys[is_technical, 1] = words.reading.hashes[is_technical], 0
        keys[words.reading.quantity_words, 0] = quantities
        keys[is_stop, 0] = 1
        keys[:, 0] += extras
        keys[is_idle, 0] = 0
        return hash_in_order(keys, words.reading.offsets)

    may_respell = _may_respell(words, keeps_case, is_stop, in_sentence)
    sharp, double = (np.array([letters in text for text in texts], bool) for letters in ("ß", "ss"))
    return Forms(form(words.distinct), form(words.respelt), may_respell, sharp, double & ~sharp)


def forms_of(texts: list[str], *, are_cells: bool = False) -> Forms:
    """Work out the forms of texts. A short cell of a record does not show its language."""
    chunks = [texts[rows] for rows in text_chunks(texts, _CHARACTERS_PER_CHUNK)]
    forms = map_chunks(functools.partial(_chunk_forms, is_cell=are_cells), chunks)
    return Forms(*map(np.concatenate, zip(*forms, strict=True)))
