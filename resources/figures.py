"""Pairs that agree or differ in one figure: a value, a sign, a unit, a date or a frequency.

The teacher barely tells these apart, so they are labelled by construction.
"""

import calendar
import random
import re

from resources.published_pairs import Row

# Words to put before a figure; the units that it may have, each as its size and its spellings.
MEASURES = [
    (
        ["of", "with", "by"],
        {1: ["mg", "milligrams"], 1000: ["g", "grams"], 10**6: ["kg", "kilograms"]},
    ),
    (["of", "with"], {1: ["ml", "millilitres"], 1000: ["litres", "liters"]}),
    (
        ["for", "by", "within"],
        {1: ["mm"], 10: ["cm", "centimetres"], 1000: ["metres"], 10**6: ["km", "kilometers"]},
    ),
    (
        ["in", "for", "after", "every", "within"],
        {1: ["seconds"], 60: ["minutes", "min"], 3600: ["hours", "hrs"]},
    ),
    (["in", "for", "after", "within"], {1: ["hours"], 24: ["days"], 168: ["weeks"]}),
    (["in", "for", "after"], {1: ["months"], 12: ["years"]}),
]
# Units that do not convert, and whose figures may be negative.
SIGNED_UNITS = [
    ["dollars", "USD"],
    ["euros"],
    ["pounds"],
    ["percent", "%"],
    ["degrees"],
    ["points"],
    [""],
]
UNLIKE_UNITS = [
    "kB MB GB TB",
    "watts kilowatts volts amps",
    "inches feet yards miles km m cm",
    "ounces pounds kg g mg mcg tons",
    "ml l gallons teaspoons tablespoons cups",
    "dollars cents euros",
    "°C °F",
]
SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
TIMES = [
    ["once", "one time"],
    ["twice", "two times"],
    ["three times", "3 times"],
    ["four times", "4 times"],
]

# A figure, the same in another form, and one that differs.
Figures = tuple[str, str, str]


def _value(rng: random.Random) -> int:
    return rng.choice(
        [rng.randint(2, 12), rng.randint(2, 99), rng.randint(1, 99) * 10 ** rng.randint(1, 3)]
    )


def _written(value: int, rng: random.Random) -> str:
    return rng.choice([str(value), f"{value:,}", *SMALL_NUMBERS[value : value + 1]])


def _other_value(value: int, rng: random.Random) -> int:
    return rng.choice([value * 10, value * 2, value + rng.randint(1, 9), value // 2])


def _measure(rng: random.Random) -> Figures:
    (openings, units), value = rng.choice(MEASURES), _value(rng)
    opening, (small, large) = rng.choice(openings), sorted(rng.sample(sorted(units), 2))
    same = rng.choice([(value, large), (value * large // small, small)])
    other = rng.choice([(value, small), (value, small), (_other_value(value, rng), large)])
    return tuple(
        f"{opening} {_written(number, rng)} {rng.choice(units[size])}"
        for number, size in [(value, large), same, other]
    )


def _signed(rng: random.Random) -> Figures:
    (unit, other_unit), value = rng.sample(SIGNED_UNITS, 2), _value(rng)
    (sign, other_sign), opening = (
        rng.sample([["-", "minus ", "negative "], ["", "", "+"]], 2),
        rng.choice(["at", "to", "by", "of"]),
    )
    changes = [(other_sign, value, unit), (sign, _other_value(value, rng), unit)]
    other = rng.choice(changes + [(sign, value, other_unit)] * (unit != [""] != other_unit))
    return tuple(
        f"{opening} {rng.choice(signs)}{number} {rng.choice(names)}".strip()
        for signs, number, names in [(sign, value, unit), (sign, value, unit), other]
    )


def _date(rng: random.Random) -> Figures:
    year, (month, day) = rng.randint(1990, 2030), rng.sample(range(1, 13), 2)
    other = rng.choice(
        [
            (year, day, month),
            (year, month, day + rng.randint(1, 15)),
            (year + 1, month, day),
            (year, month % 12 + 1, day),
        ]
    )
    forms = rng.choice(
        [["{y}-{m:02}-{d:02}", "{name} {d}, {y}", "{d} {name} {y}"], ["{name} {d}", "{d} {name}"]]
    )
    if other[0] != year and "{y}" not in forms[0]:
        other = year, month, day + 14
    opening = rng.choice(["on", "by", "from", "until"])
    return tuple(
        f"{opening} {rng.choice(forms)}".format(y=y, m=m, d=d, name=calendar.month_name[m])
        for y, m, d in [(year, month, day), (year, month, day), other]
    )


def _hour(rng: random.Random) -> Figures:
    hour, other = rng.sample(range(1, 12), 2)
    same = rng.choice([f"{hour + 12}:00", f"{hour}pm", f"{hour}:00 p.m."])
    return (
        f"at {hour} pm",
        f"at {same}",
        "at " + rng.choice([f"{hour} am", f"{other} pm", f"{hour}:30 pm"]),
    )


def _frequency(rng: random.Random) -> Figures:
    (times, other), period = (
        rng.sample(TIMES, 2),
        rng.choice(["", " a day", " daily", " a week", " a year"]),
    )
    return tuple(rng.choice(forms) + period for forms in (times, times, other))


def _with_figure(text: str, figure: str, rng: random.Random) -> str:
    if rng.random() < 0.2:
        return f"{figure}, {text}"
    return re.sub(r"([.?!]*)$", rf" {figure}\1", text, count=1)


def figure_pairs(paraphrases: list[Row]) -> list[Row]:
    """Add an equal figure to both texts of each paraphrase, and then one that differs."""
    rng, rows = random.Random(0), []
    for first, second, relation, _ in paraphrases:
        figure, same, other = rng.choice(
            [_measure, _measure, _signed, _signed, _date, _hour, _frequency]
        )(rng)
        first = _with_figure(first, figure, rng)
        rows.append((first, _with_figure(second, same, rng), relation, "figure"))
        rows.append((first, _with_figure(second, other, rng), "conflict", "figure"))
    return rows


def _unit(rng: random.Random) -> Figures:
    value, (unit, other) = _value(rng), rng.sample(rng.choice(UNLIKE_UNITS).split(), 2)
    return f"of {value} {unit}", f"of {_written(value, rng)} {unit}", f"of {value} {other}"


def inner_figure_pairs(texts: list[str]) -> list[Row]:
    """Put an equal figure, and then one that differs, anywhere in a text or in its place."""
    rng, rows = random.Random(1), []
    for text in texts:
        words = text.split()[: rng.choice([0, 2, 4, 30, 30, 30])]
        at, figures = (
            rng.randint(0, len(words)),
            rng.choice([_measure, _measure, _unit, _signed])(rng),
        )
        first, same, other = (
            " ".join([*words[:at], *figure.split()[1:], *words[at:]]) for figure in figures
        )
        rows += [(first, same, "same", "figure"), (first, other, "conflict", "figure")]
    return rows
