"""Folds number words, units, ranges and bounds into single amounts, so that "a fortnight" equals "14 days"."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from memory.statements.grammar import words
from memory.statements.tokens import Amount, Bound, Token, measured, word

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBERS = {name: value for value, name in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_CURRENCY_SIGNS = {"£": "gbp", "$": "usd", "€": "eur", "¥": "jpy", "₹": "inr"}

# Dimension, system, and each unit's size in the dimension's base unit.
_UNIT_TABLE = [
    ("duration", "", {"second sec": "1/3600", "minute min": "1/60", "hour hr hrs h": "1", "day": "24"}),
    ("duration", "", {"week wk": "168", "fortnight": "336"}),
    ("duration", "calendar", {"month": "730", "year yr yrs": "8760"}),
    ("duration", "working", {"workday": "24"}),
    ("length", "", {"mm millimetre millimeter": "1/1000", "cm centimetre centimeter": "1/100"}),
    ("length", "", {"m metre meter": "1", "km kilometre kilometer": "1000"}),
    ("length", "imperial", {"inch": "0.0254", "ft foot feet": "0.3048", "mile": "1609.344"}),
    ("mass", "", {"mg": "1/1000", "g gram": "1", "kg kilo kilogram": "1000", "tonne": "1000000"}),
    ("mass", "imperial", {"oz ounce": "28.349523125", "lb lbs": "453.59237"}),
    ("volume", "", {"ml millilitre milliliter": "1", "cl": "10", "l litre liter": "1000"}),
    ("share", "", {"% percent": "1"}),
    ("money gbp", "", {"£ gbp pound quid": "1", "p pence": "1/100"}),
    ("money usd", "", {"$ usd dollar": "1"}),
    ("money eur", "", {"€ eur euro": "1"}),
    ("clock", "", {"o'clock": "1"}),
]
_UNITS = {
    name: (dimension, system, Fraction(size))
    for dimension, system, sizes in _UNIT_TABLE
    for names, size in sizes.items()
    for name in words(names)
}
_BOUNDS = {
    name: bound
    for bound, names in {
        Bound.EXACT: "exactly precisely",
        Bound.ROUGHLY: "about around roughly approximately approx nearly almost ~",
        Bound.AT_MOST: "within at_most ≤",
        Bound.AT_LEAST: "at_least ≥",
        Bound.BELOW: "under below <",
        Bound.ABOVE: "over above >",
    }.items()
    for name in words(names)
}

Fold = Callable[[list[Token], Token], bool]  # Merges the token into the end of the list, if it can.


def is_money(amount: Amount) -> bool:
    return amount.dimension.startswith("money")


def fold_numbers(tokens: list[Token]) -> list[Token]:
    return _fold(tokens, _number_word)


def fold_amounts(tokens: list[Token]) -> list[Token]:
    for step in (_unit, _range, _bound):
        tokens = _fold(tokens, step)
    return tokens


def _fold(tokens: list[Token], step: Fold) -> list[Token]:
    done: list[Token] = []
    for token in tokens:
        if not step(done, token):
            done.append(token)
    return done


def _plain(value: Fraction | int, text: str = "") -> Token:
    return measured(Amount(Fraction(value), Fraction(value)), text)


def _bare_value(done: list[Token], back: int = 1) -> Fraction | None:
    amount = done[-back].amount if len(done) >= back else None
    return amount.low if amount and not amount.dimension else None


def _number_word(done: list[Token], token: Token) -> bool:
    before = _bare_value(done)
    if token.text in _SCALES and before is not None and before < 10**6:
        done[-1] = _plain(before * _SCALES[token.text], token.text)
    elif token.text in _SCALES and done and done[-1].key == "a":
        done[-1] = _plain(_SCALES[token.text], token.text)
    elif value := _NUMBERS.get(token.text) or _TENS.get(token.text) or token.text == "zero":
        value = 0 if token.text == "zero" else value
        if len(done) > 1 and (done[-2].text, done[-1].text) == ("hundred", "and"):
            done.pop()
        if done and (done[-1].text in _SCALES or (done[-1].text in _TENS and value < 10)):
            value += int(_bare_value(done) or 0)
            done.pop()
        done.append(_plain(value, token.text))
    elif before is not None and token.amount and "/" in token.text and 0 < token.amount.low < 1:
        done[-1] = _plain(before + token.amount.low)
    elif token.amount and not token.amount.dimension and done and done[-1].key == "minus":
        done[-1] = _plain(-token.amount.low)
    else:
        return False
    return True


def _unit(done: list[Token], token: Token) -> bool:
    if not done:
        return False
    if token.amount and not token.amount.dimension and done[-1].key in _CURRENCY_SIGNS:
        done[-1] = measured(replace(token.amount, dimension=f"money {_CURRENCY_SIGNS[done[-1].key]}"))
        return True
    if token.key not in _UNITS:
        return False
    dimension, system, size = _UNITS[token.key]
    value = _bare_value(done)
    # "Takes a week" is an amount; "£5 a week" and "twice a week" are rates.
    is_rate = any(one.amount or one.key in ("once", "twice", "time") for one in done[-3:-1])
    if done[-1].key in ("a", "an") and dimension == "duration" and not is_rate and token.key != "second":
        value = Fraction(1)
        if len(done) > 1 and done[-2].key == "half":
            value = Fraction(1, 2)
            done.pop()
    elif done[-1].key in ("a", "an") and dimension == "duration" and is_rate:
        done[-1] = word("per")
    if value is None:
        return False
    done[-1] = measured(Amount(value * size, value * size, dimension, system), token.key)
    return True


def _range(done: list[Token], token: Token) -> bool:
    if len(done) < 2 or not token.amount or not (start := done[-2].amount) or start.low != start.high:
        return False
    opener = done[-3].key if len(done) > 2 else ""
    joined = done[-1].key in ("-", "to", "until") or (done[-1].key, opener) == ("and", "between")
    is_change = opener == "from" and any(one.text.endswith(("ed", "rose", "fell")) for one in done[-5:-3])
    if not joined or is_change or start.dimension not in ("", token.amount.dimension):
        return False
    low = start.low * _UNITS[token.text][2] if token.text in _UNITS and not start.dimension else start.low
    del done[-3 if opener in ("from", "between") else -2 :]
    done.append(measured(replace(token.amount, low=low)))
    return True


def _bound(done: list[Token], token: Token) -> bool:
    if not (token.amount and done and done[-1].text in _BOUNDS):
        return False
    done[-1] = measured(replace(token.amount, bound=_BOUNDS[done[-1].text]))
    return True
