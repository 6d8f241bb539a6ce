"""English wordings that mean the same. What these tables lack keeps two texts apart."""

from sklearn_sts._text.lexicon import AUXILIARIES, FUNCTION_WORDS


def _table(groups: str) -> dict[str, str]:
    """Read comma-separated groups of wordings, "a = b = c", and map each wording to the first."""
    table: dict[str, str] = {}
    for group in groups.split(","):
        first, *others = (" ".join(wording.split()) for wording in group.split("="))
        table |= dict.fromkeys(others, first)
    return table


def _contractions() -> dict[str, str]:
    verbs = "do does did is are was were has have had could should would must need".split()
    table = {f"{verb}{ending}": f"{verb} not" for verb in verbs for ending in ("n't", "nt")}
    for subject in "i you he she it we they that there who what".split():
        table |= {f"{subject}'ll": f"{subject} will", f"{subject}'d": f"{subject} would"}
    for subject in "i you we they who could should would".split():
        table[f"{subject}'ve"] = f"{subject} have"
    for subject in "you we they what".split():
        table[f"{subject}'re"] = f"{subject} are"
    for subject in "he she it that there here who what where when why how".split():
        table[f"{subject}'s"] = f"{subject} is"
    return table | _table(
        """can not = can't = cant = cannot, will not = won't = wont, shall not = shan't,
        i am = i'm = im, i have = ive, you are = youre, they are = theyre, let us = let's,
        what is = whats, that is = thats, where is = wheres, want to = wanna, going to = gonna"""
    )


CONTRACTIONS = _contractions()

# "'s" and "'d" stand for "has" and "had" before these words.
CONTRACTED_HAVE = {
    **{("is", word): "has" for word in ("been", "got", "had")},
    **{("would", word): "had" for word in ("been", "got", "had", "better")},
}

# Other ways to write the same word. Accents are listed, as "rosé" and "exposé" need theirs.
SPELLINGS = _table(
    """and = &, ok = okay, until = till, toward = towards, among = amongst, while = whilst,
    gray = grey, percent = %, versus = vs, cafe = café, cafes = cafés, naive = naïve,
    facade = façade, cliche = cliché, decor = décor, fiance = fiancé, fiancee = fiancée,
    entree = entrée, creme = crème, puree = purée, souffle = soufflé, crepe = crêpe,
    jalapeno = jalapeño, jalapenos = jalapeños, pinata = piñata, deja = déjà, debut = début,
    matinee = matinée, premiere = première, protege = protégé, resume = résumé, role = rôle,
    elite = élite, eclair = éclair, chateau = château, cooperate = coöperate"""
)

# Words that can stand for each other in nearly every sentence.
SYNONYMS = _table(
    """buy = purchase, buys = purchases, bought = purchased, buying = purchasing,
    start = begin = commence, starts = begins, started = began = begun, starting = beginning,
    help = assist = assistance, helped = assisted, helping = assisting, need = require,
    needs = requires, needed = required, choose = select, chose = selected, get = obtain,
    fix = repair, fixed = repaired, allow = permit, allowed = permitted, try = attempt,
    tried = attempted, trying = attempting, reply = respond, replied = responded, close = shut,
    big = large, bigger = larger, biggest = largest, quick = rapid, quickly = rapidly,
    wrong = incorrect, sick = ill, maybe = perhaps, almost = nearly, often = frequently,
    rarely = seldom, enough = sufficient, whole = entire, although = though, extra = additional,
    someone = somebody, anyone = anybody, everyone = everybody, car = automobile,
    cars = automobiles, sofa = couch, child = kid, children = kids, movie = film, movies = films,
    photo = photograph, photos = photographs, doctor = physician, doctors = physicians,
    parcel = package, parcels = packages, phone = telephone, tv = television, bike = bicycle,
    plane = airplane = aeroplane, taxi = cab, shop = store, mom = mum, trash = rubbish = garbage,
    information = info, approximately = approx"""
)

# Read after the words above have been replaced.
PHRASES = _table(
    """how do i = how can i = how could i, how do we = how can we, where do i = where can i,
    can you = could you, i want = i would like, we want = we would like, percent = per cent,
    can not = am unable to = am not able to, nobody = no 1, login = log in, logout = log out,
    website = web site, email = e mail, wifi = wi fi"""
)

# Fillers that mean nothing wherever they stand, and those that must be a clause by themselves.
FILLERS = frozenset("please pls plz kindly actually basically um umm uh erm hmm".split())
GREETINGS = frozenset("hi hello hey".split())
COURTESIES = GREETINGS | {
    *("hi there", "hello there", "good morning", "good afternoon", "good evening", "excuse me"),
    *("thanks", "thank you", "many thanks", "thanks in advance", "thank you very much"),
    *("thanks a lot", "sorry", "well", "so", "oh", "you know", "by the way", "honestly"),
}
# "Just" and "really" are fillers before these verbs, but not in "just one" or "not really".
SOFTENED_VERBS = frozenset("want wanted need wondering wondered".split())

# A pause before one of these words only marks where a clause begins.
CLAUSE_OPENERS = FUNCTION_WORDS | AUXILIARIES

# Common in English, and hardly seen in other languages.
TELLTALE_WORDS = frozenset(
    "the and you your my with this that what why how where have dont didnt".split()
) | frozenset(word for word in CONTRACTIONS if "'" in word)

# A full stop after one of these does not end a sentence.
ABBREVIATIONS = frozenset(
    """mr mrs ms dr prof st mt jr sr vs approx dept fig vol
    jan feb mar apr jun jul aug sep sept oct nov dec""".split()
)

# These hold only beside a number.
UNITS = _table(
    """kg = kilogram = kilograms, g = gram = grams, mg = milligram = milligrams,
    km = kilometer = kilometers, cm = centimeter = centimeters, mm = millimeter = millimeters,
    ml = milliliter = milliliters, minutes = mins, hours = hrs, seconds = secs, lb = lbs,
    am = a.m, pm = p.m, january = jan, february = feb, march = mar, april = apr, june = jun,
    july = jul, august = aug, september = sep = sept, october = oct, november = nov,
    december = dec"""
)
CURRENCIES = _table("$ = dollar = dollars, € = euro = euros")
ORDINALS = _table(
    """1st = first, 2nd = second, 3rd = third, 4th = fourth, 5th = fifth, 6th = sixth,
    7th = seventh, 8th = eighth, 9th = ninth, 10th = tenth"""
)
