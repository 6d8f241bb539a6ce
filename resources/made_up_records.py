"""Tables of things that are each written in several ways, made from the training text.

A family is a function that returns some things, and a function that writes a thing as a row. Each
call draws its own rates of error, so that no two tables have the same habits.
"""

import random
import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from resources.training_text import read_records

Row = list[str]
Things = tuple[list[Any], Callable[[Any, bool], Row]]

ALIASES = "organisation-names brand-names product-titles disease-names job-titles phrase-synonyms"
_STREETS = {"Street": "St", "Road": "Rd", "Avenue": "Ave.", "Lane": "Ln", "Boulevard": "Blvd"}
_SIDES = {"North": "N", "South": "S.", "East": "E", "West": "W."}
_COMPANY_FORMS = "Inc Inc. Ltd Limited LLC Corp. Corporation Co Company GmbH Group PLC".split()
_MOST_OTHER_THINGS = 10_000
_NUMERALS = "I II III IV V VI VII VIII IX X".split()


class Sources(NamedTuple):
    """Real text to make records of. Lists of words repeat the common ones."""

    aliases: dict[str, list[list[str]]]  # For each file, the names of each thing.
    organisations: list[str]
    titles: list[str]
    nicknames: dict[str, list[str]]
    given: list[str]
    surnames: list[str]
    towns: list[str]
    phrases: list[str]  # The names of all sorts of things.
    nouns: list[str]

    @classmethod
    def read(cls, folder: Path, banned: Callable[[list[str]], set[str]]) -> "Sources":
        def rows(name: str) -> list[tuple[str, ...]]:
            return read_records(next(folder.glob(f"{name}.*gz")))

        nicknames = defaultdict(list)
        for name, short in rows("paraphrases/nicknames"):
            nicknames[name].append(short)
        prose = " ".join(passage for _, passage in rows("passages/wikipedia"))
        people = re.findall(r"\b([A-Z][a-z]+) ([A-Z][a-z]{2,})\b(?! [A-Z])", prose)
        people = sorted({person for person in people if person[0] in nicknames})
        pairs = {name: rows(f"paraphrases/{name}") for name in ALIASES.split()}
        lists = [
            [text for (text,) in rows("texts/organisation-names")],
            [text for (text,) in rows("texts/arxiv-titles")],
            sorted(
                set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+(?: (?:of |the )*[A-Z][a-z]+){1,3}", prose))
            )[::3],
        ]
        texts = [text for some in pairs.values() for pair in some for text in pair]
        left_out = banned(sorted({*texts, *lists[0], *lists[1], *lists[2]}))
        organisations, titles, phrases = ([t for t in some if t not in left_out] for some in lists)
        aliases = {}
        for name, some in pairs.items():
            things = defaultdict(list)
            for pair in filter(left_out.isdisjoint, some):
                main, other = pair[::-1] if name == "product-titles" else pair
                things[main].append(other)
            aliases[name] = [[main, *others] for main, others in things.items()]
        towns = re.findall(r"\b(?:born in|near|city of|town of|in) ([A-Z][a-z]{3,}), [A-Z]", prose)
        nouns = Counter(re.findall(r"\b(?:is|was) an? ([a-z]{4,}) (?:in|of|that)", prose))
        return cls(
            aliases, organisations, titles, dict(nicknames), *map(list, zip(*people, strict=True)),
            towns, phrases, [noun for noun, _ in nouns.most_common(300)],
        )  # fmt: skip


class Maker(random.Random):
    """Makes the families of tables."""

    def __init__(self, sources: Sources, seed: int) -> None:
        super().__init__(seed)
        self.sources = sources
        counts = Counter(sources.given + sources.towns + " ".join(sources.phrases).split())
        self.usual_words = [word for word, _ in counts.most_common(4000)]
        self.by_word: dict[Any, dict[str, list[list[str]]]] = {}

    def chance(self, share: float) -> bool:
        return self.random() < share

    def rate(self, highest: float) -> float:
        """Draw how often a table has some fault, which is mostly seldom."""
        return highest * self.random() ** 2

    def digits(self, n_digits: int) -> str:
        return str(self.randrange(10 ** (n_digits - 1), 10**n_digits))

    def code(self) -> str:
        return "".join(self.choices(string.ascii_uppercase, k=2)) + self.digits(self.randint(2, 5))

    def slip(self, text: str) -> str:
        if len(text) < 4:
            return text
        at = self.randrange(self.chance(0.9), len(text) - 1)
        first, second = text[at : at + 2]
        new = self.choice(string.digits if first.isdigit() else "aeioulnrsthckym")
        changes = [second, second + first, new + second, first + new + second]
        return (
            text[:at] + self.choice(changes[1:3] if first.isdigit() else changes) + text[at + 2 :]
        )

    def topical(self, things: list[list[str]], n_things: int) -> list[list[str]]:
        """Choose things whose names share words, as those of one table do."""
        if self.chance(0.25) or 2 * n_things >= len(things):
            return self.sample(things, min(n_things, len(things)))
        key = things[0][0], len(things)
        if key not in self.by_word:
            self.by_word[key] = defaultdict(list)
            for names in things:
                for word in names[0].split():
                    self.by_word[key][word].append(names)
        chosen: dict[str, list[str]] = {}
        while len(chosen) < n_things:
            word = max(self.choices(self.choice(things)[0].split(), k=2), key=len)
            chosen |= {names[0]: names for names in self.by_word[key][word]}
        return self.sample(list(chosen.values()), n_things)

    def reworded(self, name: str, kinds: list[str], common: list[str]) -> str:
        """Write a name in another way."""
        bare, words = re.sub(r" \(.*", "", name), name.split()
        at, kind = self.randrange(len(words)), self.choice(kinds)
        aside = self.choice([kind, kind, self.choice(self.sources.towns)])
        plain = [place for place, word in enumerate(words) if word in common] or [len(words)]
        place, head, tail = self.choice(plain), words[:at], words[at + 1 :]
        is_word = words[at].isalpha()
        ways = [
            (3, bare if bare != name else f"{name} ({aside})"),
            (0.7, f"{bare} ({aside})"),
            (1.5, f"{bare} {kind}"),
            (0.7, self.choice([f"{kind} {name}", f"{kind} of {name}", f"The {name}"])),
            (0.6, f"{bare}, {self.choice(self.sources.towns)}"),
            (0.7, re.sub(r"(.+) \((.+)\)", self.choice([r"\1 of \2", r"\2 \1", r"\1, \2"]), name)),
            (0.7, re.sub(r"(.+?) of (.+)", r"\2 \1", bare)),
            (0.4, " ".join(words[1:] + words[:1])),
            (1.2, " ".join(words[:place] + words[place + 1 :])),
            (1.2, " ".join([*words[:place], self.choice(common), *words[place + 1 :]])),
            (0.8, " ".join([*head, self.choice(common), *words[at:]])),
            (0.4, " ".join([*head, self.choice(self.sources.surnames), *words[at:]])),
            (
                0.8,
                " ".join(
                    self.choice([w, self.choice(common), ""]) if w in common else w for w in words
                ).strip(),
            ),
            (
                0.7,
                re.sub(
                    r"\((.+)\)",
                    self.choice([rf"(\1 {kind})", rf"({self.choice(self.sources.towns)} \1)"]),
                    name,
                ),
            ),
            (
                0.5,
                name.replace(words[at], self.slip(self.slip(words[at])))
                if is_word and len(words[at]) > 7
                else name,
            ),
            (0.3, " ".join(head + tail) if len(words) > 3 and is_word else name),
            (2, " ".join([*head, self.slip(words[at]) if is_word else words[at], *tail])),
            (0.5, " ".join([*head, words[at] + "".join(tail[:1]), *tail[1:]])),
            (0.5, " ".join([*head, self.shortened(words[at]), *tail])),
            (
                0.2,
                "".join(word[0] for word in bare.split() if word.istitle())
                if len(words) > 2
                else name,
            ),
            (
                0.4,
                re.sub(
                    r"\b[IVX]+\b",
                    lambda n: str(1 + _NUMERALS.index(n[0])) if n[0] in _NUMERALS else n[0],
                    name,
                ),
            ),
            (
                0.5,
                " ".join(self.choice(self.sources.nicknames.get(w, [w])) for w in words[:1])
                + name[len(words[0]) :],
            ),
        ]
        weights, texts = zip(*[way for way in ways if way[1] not in ("", name)], strict=True)
        return self.choices(texts, weights)[0]

    def shortened(self, word: str) -> str:
        if len(word) < 6 or not word.isalpha():
            return word
        consonants = word[0] + re.sub("[aeiou]", "", word[1:-1])[:2] + word[-1]
        return self.choice([word[: self.randint(3, 5)], consonants])

    def spelt_like(self, word: str) -> str:
        """Return another real word that looks much the same, as "Gambia" does to "Zambia"."""
        near = process.extract(word, self.usual_words, scorer=OSA.normalized_similarity, limit=3)
        return self.choice(near)[0]

    def siblings(self, name: str, words: list[str]) -> list[str]:
        """Name other things that are called much the same."""
        bare, n_more = re.sub(r" \(.*", "", name), self.choice([1, 1, 2, 2, 3, 5, 9])
        parts, year = bare.split(), self.randint(1900, 2020)
        at = self.randrange(len(parts))
        other = self.choice([self.sources.surnames, self.sources.towns, words])
        way = self.choice(
            [
                lambda n: f"{year + n} {bare}",
                lambda n: f"{year + n}–{(year + n + 1) % 100:02} {bare}",
                lambda n: " ".join([parts[0], _NUMERALS[n], *parts[1:]]),
                lambda n: f"{bare} {n + 1}",
                lambda n: f"{bare} {self.code()}",
                lambda n: f"{bare} ({self.choice(self.sources.towns)})",
                lambda n: f"{bare} ({self.choice(self.sources.towns)})",
                lambda n: f"{self.choice(other)} {bare}",
                lambda n: f"{bare} {self.choice(other)}",
                lambda n: " ".join([*parts[:at], self.choice(words), *parts[at:]]),
                lambda n: " ".join([*parts[:at], self.spelt_like(parts[at]), *parts[at + 1 :]]),
                *[lambda n: " ".join([*parts[:at], self.choice(other), *parts[at + 1 :]])] * 4,
            ]
        )
        return [way(number) for number in range(n_more + 1)]

    def names(self, n_things: int) -> Things:
        """One column, with real aliases or made-up ones, among names that are much alike."""
        sources, kinds = self.sources, self.sample(self.sources.nouns, self.randint(1, 4))
        source = self.choice(
            [
                *ALIASES.split(),
                *["organisation-names"] * 4,
                *["phrases", "people"] * 2,
                "phrases",
                "firms",
                "words",
            ]
        )
        if source == "people":
            pool = [
                [f"{self.choice(sources.given)} {self.choice(sources.surnames)}"]
                for _ in range(2 * n_things)
            ]
        elif source == "firms":
            kinds, trades = _COMPANY_FORMS, [*self.sample(sources.nouns, 20), *[""] * 10]
            pool = [
                [f"{self.choice(sources.surnames)} {self.choice(trades)}".strip().title()]
                for _ in range(2 * n_things)
            ]
        elif source == "words":
            pool = [[word] for word in sorted({*self.usual_words, *sources.surnames[:4000]})]
        else:
            pool = sources.aliases.get(source) or [[phrase] for phrase in sources.phrases]
        pool = list({names[0]: names for names in pool}.values())
        things = (
            self.sample(pool, min(n_things, len(pool)))
            if source in ("words", "people", "firms")
            else self.topical(pool, n_things)
        )
        words = [word for names in things for word in names[0].split() if word.isalpha()] or kinds
        common = [
            w
            for w, n in Counter(words).most_common(20)
            if n > 3 + len(things) / 40 and source != "people"
        ] + kinds
        crowding = self.rate(0.3)
        typed, aliased = self.rate(0.8), self.uniform(0.5, 1)
        for number, names in enumerate(list(things)):
            if len(names) == 1 and self.chance(typed):
                names = things[number] = [f"{names[0]} {self.choice(kinds)}"]
            if source == "words" and self.chance(crowding):
                things.append([self.spelt_like(names[0])])
            elif self.chance(crowding):
                things += [[name] for name in self.siblings(names[0], words)]
        things = list({names[0].lower(): names for names in things}.values())
        copied, twice = self.rate(0.6), self.rate(0.5)

        def write(names: list[str], is_main: bool) -> Row:
            if is_main or self.chance(copied):
                return [names[0] if is_main or self.chance(0.5) else names[0].lower()]
            if len(names) > 1 and self.chance(aliased):
                return [self.choice(names[1:])]
            if source == "people" and self.chance(0.7):
                return [self.person(*names[0].split()[:2]) + " ".join(["", *names[0].split()[2:]])]
            name = self.reworded(names[0], kinds, common)
            return [self.reworded(name, kinds, common) if self.chance(twice) else name]

        return self.sample(things, min(n_things, len(things))), write

    def given_name(self, name: str) -> str:
        nickname = self.choice(self.sources.nicknames.get(name, [name]))
        middle = self.choice(self.sources.given)
        return self.choice(
            [
                nickname,
                nickname,
                f"{name[0]}.",
                self.slip(name),
                f"{name} {middle[0]}",
                f"{name} {middle}",
            ]
        )

    def person(self, given: str, surname: str = "") -> str:
        return self.choice(
            [f"{self.given_name(given)} {surname}"] * 2
            + [f"{given} {self.slip(surname)}", f"{surname}, {given}"]
        )

    def records(
        self, things: list[Row], changes: list[Callable[[Row], str] | None], kept: list[int]
    ) -> Things:
        """Write records with gaps, slips, cells of other things, and each column's own change."""
        level = self.uniform(0.1, 1)
        rates = [
            [
                self.rate(0.7) * self.chance(0.4) * (column != kept[0]) + self.rate(0.06),
                level * self.rate(0.4),
                level
                * self.rate(0.2)
                * min(1, (len(kept) - 1) / 8)
                * (1 if column != kept[0] else (len(kept) > 5) / 2),
                self.random() ** 1.5,
            ]
            for column in range(len(changes))
        ]
        swaps, has_id = self.rate(0.1), self.chance(0.05)

        def write(thing: Row, is_main: bool) -> Row:
            row = []
            for column in kept:
                cell, (gaps, slips, others, changed) = thing[column], rates[column]
                if not is_main and changes[column] and self.chance(changed):
                    cell = changes[column](thing)
                if not is_main and self.chance(others):
                    cell = self.choice(things)[column]
                if not is_main and self.chance(slips) and (len(kept) > 2 or column == kept[0]):
                    cell = self.slip(cell)
                row.append("" if self.chance(gaps) else cell)
            if not is_main and self.chance(swaps) and all(cell.isalpha() for cell in row[:2]):
                row[:2] = row[1::-1]
            return row + [self.digits(5)] * has_id

        return things, write

    def places(self, n_things: int) -> Callable[[], Row]:
        """Return a function that makes an address, a town, a postcode, a region and a phone."""
        towns = self.sample(self.sources.towns, self.choice([1, 5, 30, 300, 2000]))
        streets = self.choices(self.sources.surnames, k=20 + n_things // self.choice([1, 5, 20]))
        regions, n_codes = self.sample(self.sources.towns, 8), self.choice([1, 3, 40])
        has_sides = self.chance(0.5)

        def place() -> Row:
            number = min(self.randrange(len(towns)), self.randrange(len(towns)))
            side = [self.choice(list(_SIDES))] * has_sides
            street = [
                self.digits(self.randint(1, 2 + 2 * has_sides)),
                *side,
                self.choice(streets),
                self.choice(list(_STREETS)),
            ]
            postcode = str(10_000 + 41 * number + self.randrange(n_codes))
            phone = f"{200 + number % 700}-{self.digits(3)}-{self.digits(4)}"
            return [
                " ".join(street),
                towns[number],
                postcode,
                regions[number % 8][:2].upper(),
                phone,
            ]

        return place

    def address(self, address: str) -> str:
        words = [(_STREETS | _SIDES).get(word, word) for word in address.split()]
        more = [f"Suite {self.digits(2)}", f"at {self.choice(self.sources.surnames)} St"]
        return " ".join(self.choice([words, words, words[:-1], [*words, self.choice(more)]]))

    def some(self, columns: list[int], first: list[int]) -> list[int]:
        return first + sorted(self.sample(columns, self.randint(len(first) < 2, len(columns))))

    def people(self, n_things: int) -> Things:
        """People, among them families and namesakes."""
        sources, place, things = self.sources, self.places(n_things), []
        if self.chance(0.5):  # Names that English does not know.
            letters = ["aeiou", "bcdfghklmnprstvw"]
            cipher = str.maketrans(
                "".join(letters), "".join("".join(self.sample(some, len(some))) for some in letters)
            )
            given, surnames = (
                " ".join(names).translate(cipher).split()
                for names in (sources.given, sources.surnames)
            )
            sources = sources._replace(given=given, surnames=surnames)
        families, namesakes = self.uniform(0, 0.7), self.rate(0.3)
        for _ in range(n_things):
            given, surname, home = (
                self.choice(sources.given),
                self.choice(sources.surnames),
                place(),
            )
            if things and self.chance(families):
                relative = self.choice(things)
                surname, home = relative[1], [*relative[3:7], self.choice([relative[7], home[4]])]
            elif things and self.chance(namesakes):
                given, surname = self.choice(things)[:2]
            elif things and self.chance(0.3):
                home[1:4] = self.choice(things)[4:7]
            born = f"{self.randint(1930, 2010)}-{self.randint(1, 12):02}-{self.randint(1, 28):02}"
            mail = f"{given[: self.choice([1, 20, 20])]}.{surname}{self.digits(2)}"
            mail += f"@{self.choice(['mail', 'post', 'web'])}.com"
            things.append(
                [
                    given,
                    surname,
                    f"{given} {surname}",
                    *home,
                    born,
                    mail.lower(),
                    self.digits(7),
                    self.choice("MF"),
                ]
            )
        changes = [None] * len(things[0])
        changes[0], changes[2] = (
            lambda row: self.given_name(row[0]) if self.chance(0.4) else row[0],
            lambda row: self.person(*row[:2]),
        )
        changes[3], changes[7] = (
            lambda row: self.address(row[3]),
            lambda row: row[7].replace("-", ""),
        )
        kept = self.some(
            [3, 4, 5, 6, 7, 9, 10, 11], self.choice([[0, 1, 8], [0, 1, 8], [0, 1], [2, 8], [2]])
        )
        _, write = self.records(things, changes, kept)
        # Only a person who can still be told by a date of birth or the like may move or marry.
        moves = self.rate(0.3) * bool({8, 9, 10} & set(kept))

        def later(thing: Row, is_main: bool) -> Row:
            if not is_main and self.chance(moves):
                thing = [*thing[:3], *place(), *thing[8:]]
            if not is_main and self.chance(moves / 4):
                surname = self.choice(sources.surnames)
                thing = [thing[0], surname, f"{thing[0]} {surname}", *thing[3:]]
            return write(thing, is_main)

        return things, later

    def businesses(self, n_things: int) -> Things:
        """Businesses, among them branches of one chain and neighbours in one building."""
        names, write = self.names(n_things)
        place, trades, things = self.places(n_things), self.sample(self.sources.nouns, 15), []
        chains, buildings, shared_phones = self.rate(0.4), self.rate(0.15), self.rate(0.5)
        for name in names:
            row = [name[0], *place(), self.choice(trades), name]
            other = self.choice(things or [row])
            if self.chance(chains):
                branch = [f"{other[0]} {self.choice(self.sources.surnames)}"]
                row[0], row[7] = self.choice([(other[0], other[7]), (branch[0], branch)])
                row[5], row[6] = (other if self.chance(shared_phones) else row)[5], other[6]
            elif self.chance(buildings):
                row[1:5] = other[1:5]
            things.append(row)
        changes = [lambda row: write(row[7], False)[0], lambda row: self.address(row[1])]
        changes += [
            lambda row: self.choice([row[2], f"{row[2]} City", self.choice(self.sources.towns)]),
            None,
            None,
        ]
        changes += [
            lambda row: self.choice([row[5].replace("-", "/", 1), row[5][4:]]),
            lambda row: self.choice([*trades, f"{row[6]} (new)"]),
        ]
        return self.records(things, changes, self.some(list(range(1, 7)), [0]))

    def papers(self, n_things: int) -> Things:
        """Papers, some of which came out twice or have a regular title."""
        sources, things, again = self.sources, [], self.rate(0.2)
        venues = {
            name: self.choice(
                [
                    self.shortened(name.split()[0]),
                    "".join(w[0] for w in name.split()),
                    f"Proc. {name}",
                ]
            )
            for name in self.sample(sources.organisations, self.choice([4, 20]))
        }
        authors = [
            (self.choice(sources.given), self.choice(sources.surnames)) for _ in range(n_things + 4)
        ]
        for (title,) in self.topical([[title] for title in sources.titles], n_things):
            team = self.sample(authors, self.randint(1, 4))
            if things and self.chance(again):
                other = self.choice(things)
                title, team = self.choice(
                    [
                        (other[0], other[4]),
                        (other[0], team),
                        (other[0].split(":")[0] + " Revisited", other[4]),
                    ]
                )
            things.append(
                [
                    title,
                    ", ".join(map(" ".join, team)),
                    self.choice(list(venues)),
                    str(self.randint(2010, 2022)),
                    team,
                ]
            )
        changes = [
            lambda row: self.choice(
                [row[0].lower()] * 6 + [row[0].split(":")[0], f"{row[0]} (abstract)"]
            )
        ]
        changes += [
            lambda row: ", ".join(
                f"{self.choice([given, self.given_name(given)])} {surname}"
                for given, surname in self.sample(row[4], len(row[4]))
            )
        ]
        return self.records(
            things, [*changes, lambda row: venues[row[2]], None], self.some([1, 2, 3], [0])
        )

    def products(self, n_things: int) -> Things:
        """Products under shops' own titles, with a maker and a price that varies."""
        spread, things = self.choice([0, 0.02, 0.1, 0.2, 0.3]), []
        for names in self.topical(self.sources.aliases["product-titles"], n_things):
            price = round(self.lognormvariate(4, 1.2)) + 0.99
            things.append([names[0], names[0].split()[0], str(price), names])
        _, write = self.records(
            things,
            [None, lambda row: f"{row[1]} {self.choice(_COMPANY_FORMS)}", None],
            self.some([1, 2], [0]),
        )

        def sold(thing: Row, is_main: bool) -> Row:
            price = f"{float(thing[2]) * self.lognormvariate(0, spread):.2f}"
            return write(
                thing if is_main else [self.choice(thing[3][1:]), thing[1], price], is_main
            )

        return things, sold

    def table(self, n_things: int) -> Things:
        families = {
            self.names: 9,
            self.people: 4,
            self.businesses: 3,
            self.papers: 1,
            self.products: 1,
        }
        family = self.choices(list(families), list(families.values()))[0]
        if n_things > _MOST_OTHER_THINGS:  # There are too few real names for the other families.
            family = self.people
        if n_things > self.uniform(20, 100):
            return family(n_things)
        # A few rows that people bring together are often much alike, with no others to show it.
        things, write = family(200 + 2 * n_things)
        texts, chosen = [" ".join(write(thing, True)) for thing in things], {}
        for text in self.sample(texts, min(n_things, len(texts))):
            near = process.extract(text, texts, scorer=fuzz.token_sort_ratio, limit=4)
            for _, _, at in near[:1] + self.sample(near[1:], self.choice([0, 1, 1, 1, 1, 2])):
                chosen[at] = things[at]
        return list(chosen.values())[:n_things], write

    def join(self, n_things: int, n_left: int) -> tuple[list[Row], list[int], list[Row], list[int]]:
        """Return the rows of each side with the thing that each one is."""
        things, write = self.table(n_things)
        numbers = self.sample(range(len(things)), len(things))
        left = numbers[: self.randint(min(n_left, len(things)) // 2, min(n_left, len(things))) or 1]
        absent = self.choice([self.uniform(0.2, 0.5), self.uniform(0.05, 0.9)])
        right = [n for n in left if not self.chance(absent)] + numbers[len(left) :] or numbers[-1:]
        left += self.choices(left, k=int(len(left) * self.choice([0, 0, 0.05, 0.1, 1])))
        again = self.choices(right, k=int(len(right) * self.choice([0, 0, 0, 0.02, 0.15])))
        is_flipped = self.chance(0.35)
        left_rows = [
            write(things[n], is_flipped and n not in left[:at]) for at, n in enumerate(left)
        ]
        right_rows = [write(things[n], not is_flipped) for n in right] + [
            write(things[n], False) for n in again
        ]
        return left_rows, left, right_rows, right + again

    def group(self, n_things: int) -> tuple[list[Row], list[int]]:
        """Return some rows, and the thing that each one is."""
        things, write = self.table(n_things)
        more = self.choice([0.02, 0.1, 0.3, 0.5, 0.7])
        numbers = list(range(len(things)))
        rows = [write(thing, True) for thing in things]
        for number, thing in enumerate(things):
            while self.chance(more):
                rows.append(write(thing, False))
                numbers.append(number)
        return rows, numbers
