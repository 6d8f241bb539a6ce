"""The few English words and signs that the copy form treats in a way of their own."""

import functools

import numpy as np

from sklearn_sts._duplicates.spellings import WordMap
from sklearn_sts._text.hashing import hash_words
from sklearn_sts._text.lexicon import AUXILIARIES, FUNCTION_WORDS

_GROUPS = {
    "function": " ".join(FUNCTION_WORDS | AUXILIARIES) + " not please thanks",
    # Common in English, and hardly seen in other languages.
    "telltale": "the and you your my with this that what why how where have don't can't i'm",
    "abbreviation": "mr mrs ms dr prof st mt jr sr vs etc inc ltd co corp dept fig vol",
    # A comma before one of these says nothing.
    "sequel": "and or but & inc ltd llc llp plc jr sr",
    # After these, "'s" is "has" and "'d" is "had".
    "participle": "been got had",
    # Milli and mega, or bits and bytes, even with no number beside them.
    "unit": "kb mb gb tb kbps mbps gbps mw mwh mv mj mpa mhz",
    # The hyphen after one of these says nothing, even outside a sentence.
    "compound": "e wi",
    "stop": ". ? ! 。 । ؟",
    "inverted": "¿ ¡",
    "dot": ".",
    "exclamation": "!",
    "comma": ",",
    "hyphen": "-",
    # Signs of links, paths, addresses and program text.
    "technical": "/ \\ _ @ = $ % ~",
    # A space before one of these counts: "rm a /b" is not "rm a/b".
    "prefix": "/ \\ . - ~ * !",
}
ROLES = {role: 1 << bit for bit, role in enumerate(_GROUPS)}

# "résumé", "rosé" and "exposé" need their accents.
_OTHER_WAYS = """
    can't cant cannot = can not; won't wont = will not; shan't = shall not; i'm im = i am;
    ive = i have; youre = you are; theyre = they are; let's = let us; whats = what is;
    thats = that is; wheres = where is; & = and; okay = ok; wifi = wi fi; email = e mail;
    emails = e mails; café = cafe; cafés = cafes; naïve = naive; façade = facade; cliché = cliche;
    décor = decor; fiancé = fiance; fiancée = fiancee; entrée = entree; crème = creme;
    purée = puree; soufflé = souffle; crêpe = crepe; jalapeño = jalapeno; matinée = matinee
"""


def _longer_forms(perfect: bool) -> dict[str, str]:
    """Map contractions, and other ways to write a word, to one word or two."""
    verbs = "do does did is are was were has have had could should would must need".split()
    forms = {f"{verb}{ending}": f"{verb} not" for verb in verbs for ending in ("n't", "nt")}
    endings = {"ll": "will", "ve": "have", "re": "are", "d": "had" if perfect else "would"}
    for subject in "i you he she it we they that there who what could should would".split():
        forms |= {f"{subject}'{ending}": f"{subject} {verb}" for ending, verb in endings.items()}
    for subject in "he she it that there here who what where when why how".split():
        forms[f"{subject}'s"] = f"{subject} {'has' if perfect else 'is'}"
    for ways, _, words in (entry.partition("=") for entry in _OTHER_WAYS.split(";")):
        forms |= dict.fromkeys(ways.split(), words)
    return forms


@functools.cache
def roles() -> WordMap:
    """Return the sum of the `ROLES` of each word that has any."""
    sums: dict[str, int] = {}
    for role, words in _GROUPS.items():
        sums |= {word: sums.get(word, 0) | ROLES[role] for word in words.split()}
    hashes = hash_words(list(sums), strip_accents=False)
    return WordMap.of(hashes, np.array(list(sums.values()), np.uint16))


@functools.cache
def longer_forms() -> WordMap:
    """Return the first word of each longer form, the second, and the second before a participle."""
    usual, perfect = _longer_forms(False), _longer_forms(True)
    rows = [(way, *[*usual[way].split(), ""][:2], [*perfect[way].split(), ""][1]) for way in usual]
    words = [word for row in rows for word in row]
    hashes = hash_words(words, strip_accents=False) * np.array(list(map(bool, words)))
    return WordMap.of(hashes[::4], hashes.reshape(-1, 4)[:, 1:])
