"""Finds the sign, the strength and the cut among the columns of other tools' edges, in any format."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from q2_micronet.errors import InputError, name_some
from q2_micronet.types.graphs import EDGE_NUMBERS

# Headings are compared by their `key`.
_OWN = {name.replace("_", ""): name for name in (*EDGE_NUMBERS, "shape", "selected", "directed")}
_STRENGTH = re.compile(
    r"ls|asso(ciation)?|(pearson|spearman|kendall|sparcc|fastspar|partial)s?(r|rho|tau|cor|corr|correlation)?"
    r"|(r|rho|tau|p?cor|corr|correlation)(val|value|coef|coeff|coefficient)?|coef|coefficient|estimate"
)
_P_VALUE = re.compile(r"(adj|adjusted)?[pq](val|vals|value|values)?(adj|adjust|adjusted|fdr|bh)?|fdr")
_Q_VALUE = re.compile(r"q|qval|fdr|padj|padjust|padjusted")
_NO_STRENGTH = re.compile(
    r"|x|selected|directed|id|suid|key|index|n|edge|edgeid|lag|delay|via|label|name|timeset|unnamed0"
)
_MAY_BE_SIGN = re.compile(
    r"sign(?!if)|direction|interaction|relation|association|effect|polarity|posneg|type$|colou?r|^(cor|pn|np)$"
)
_SIGNS = dict.fromkeys(("+", "p", "pp", "pos", "positive", "plus", "copresence", "cooccurrence"), 1)
_SIGNS |= dict.fromkeys(("-", "n", "np", "neg", "negative", "minus", "mutualexclusion", "coexclusion"), -1)
_YES_OR_NO = dict.fromkeys(("true", "t", "yes", "1", "1.0"), True)
_YES_OR_NO |= dict.fromkeys(("false", "f", "no", "0", "0.0"), False)
_MISSING = ("", "na", "n/a", "nan", "#n/a", "null", "none")
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_MINUS = str.maketrans({"−": "-", "–": "-", ",": "."})


def key(heading: str) -> str:
    """Return a heading without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", heading.lower())


def number(value: Any) -> float | None:
    """Return a cell as a number: None if it is missing, and NaN if it is no number."""
    try:
        found = float(value)
    except (TypeError, ValueError, OverflowError):
        try:
            found = float(str(value).translate(_MINUS))
        except ValueError:
            found = math.nan
    return None if found != found and str(value).strip().lower() in _MISSING else found


def _sign(value: Any) -> int | None:
    text = str(value).translate(_MINUS).strip()
    return int(float(text)) if number(text) in (1, -1) else _SIGNS.get(key(text) or text)


@dataclass
class Columns:
    """The attributes of all edges, by heading. A value is None where an edge has none."""

    values: dict[str, list]
    place: Callable[[int], str]  # names a row at the start of a message

    def understand(self, from_cytoscape: bool) -> None:
        """Give the columns that a `Network` knows their names and types, and `weight` its sign."""
        names = [_OWN.get(key(name), name) for name in self.values]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"There is more than one column for {name_some(repeated)}.")
        values = self.values = dict(zip(names, self.values.values(), strict=True))
        if from_cytoscape:
            values.pop("selected", None)  # by the mouse
            for name in ("interaction", "shared interaction"):
                if set(values.get(name, ())) <= {"-", None}:  # what it calls an interaction of no type
                    values.pop(name, None)
        for name in self._named(re.compile("edge")):
            if "selected" not in values and all(str(value).lower() in _YES_OR_NO for value in values[name]):
                values["selected"] = values.pop(name)
        for name in values.keys() & {"selected", "directed"}:
            values[name] = self._convert(name, lambda v: _YES_OR_NO.get(str(v).lower()), "true or false")
        for name in values.keys() & EDGE_NUMBERS:
            values[name] = self.numbers(name, share=name in ("probability", "q_value"))
        for name in [*self._named(re.compile("lag")), *self._named(_Q_VALUE)]:
            found = [number(value) for value in values[name]]
            if all(value is None or 0 <= value <= (1e300 if key(name) == "lag" else 1) for value in found):
                values |= {"lag": found} if key(name) == "lag" else {"q_value": values.get("q_value", found)}
        self._weigh()

    def numbers(self, name: str, share: bool = False) -> list:
        """Return a column as finite numbers, which must lie from 0 to 1 if they are a `share`."""
        cells = self.values[name]
        commas = [row for row, cell in enumerate(cells) if isinstance(cell, str) and "," in cell]
        if commas and all(_COULD_BE_THOUSANDS.fullmatch(cells[row]) for row in commas):
            raise InputError(
                f"{self.place(commas[0])} has {cells[commas[0]]!r}, where the comma could mark decimals or "
                "thousands. Write numbers with a decimal point and no other mark."
            )
        found = [number(cell) for cell in cells]
        for row, value in enumerate(found):
            if value is not None and not (0 <= value <= 1 if share else math.isfinite(value)):
                raise self._error(row, name, "a number from 0 to 1" if share else "a finite number")
        return found

    def _weigh(self) -> None:
        values = self.values
        for name in self._named(_P_VALUE):  # CoNet, given several measures, repeats its q-value as `weight`
            if name != "q_value" and values.get("weight") == [number(value) for value in values[name]]:
                del values["weight"]
        signs = {name: found for name in values if (found := self._signs(name))}
        strength = self._strength(set(signs))
        weights = self.numbers(strength) if strength else None
        if weights and None in weights:
            raise InputError(f"{self.place(weights.index(None))} has no {strength}.")
        signed = bool(weights and min(weights) < 0)
        for name, found in signs.items():
            if signed and len(set(found)) == 1 and key(name) != "sign":
                continue  # one type for every edge, such as Cytoscape's default of "pp"
            weights = weights or [1.0] * len(found)
            for row, (weight, sign) in enumerate(zip(weights, found, strict=True)):
                if signed and weight * sign < 0 and (weight < 0 or key(name) != "sign"):
                    raise InputError(f"{self.place(row)} has a weight of {weight}, against its {name}.")
                weights[row] = sign * abs(weight) if sign else weight
            signed = signed or min(weights) < 0
            if key(name) == "sign":
                del values[name]
        if not signed and not signs.keys() - {"interaction", "shared interaction"}:
            self._refuse_doubtful(strength, set(signs))
        if weights:
            values.pop(strength or "weight", None)
            self.values = {"weight": weights} | {name: values[name] for name in values if name != "weight"}

    def _signs(self, name: str) -> list[int] | None:
        """Return a column as signs, if its heading and every value say that it holds them."""
        if name == "shape":  # a U-shaped edge leaves the sign to its weight
            found = [0 if value == "non-monotonic" else _sign(value) for value in self.values[name]]
        elif key(name) == "sign":
            return self._convert(name, _sign, "positive or negative", required=True)
        elif _MAY_BE_SIGN.search(key(name)) or key(name) == "label":
            meaning = {value: _sign(value) for value in set(self.values[name])}
            found = [meaning[value] for value in self.values[name]]
        else:
            return None
        return None if None in found else found  # type: ignore[return-value]

    def _strength(self, signs: set[str]) -> str | None:
        """Return `weight`, unless that is missing or unsigned and another column is known to be signed."""
        weights = set(self.values.get("weight", ())) - {None}
        if weights and min(weights) < 0:
            return "weight"
        known = [name for name in self._named(_STRENGTH) if name not in signs]
        known = known or [name for name in self._named(re.compile("value")) if self._has_negative(name)]
        known = [name for name in known if len(weights) < 2 or self._has_negative(name)]
        if any(self.values[name] != self.values[known[0]] for name in known):
            raise InputError(f"Each of {name_some(known)} may be the strength. Rename one of them to weight.")
        return known[0] if known else "weight" if "weight" in self.values else None

    def _refuse_doubtful(self, strength: str | None, signs: set[str]) -> None:
        """No edge is negative so far, which is not to be believed while another column may say otherwise."""
        for name in [name for name in self.values if name != strength and name not in signs]:
            distinct = set(self.values[name]) - {None}
            numbers = [found for value in distinct if (found := number(value)) is not None]
            if numbers and not all(map(math.isnan, numbers)):
                harmless = _P_VALUE.fullmatch(key(name)) or _NO_STRENGTH.fullmatch(key(name))
                negative = strength in ("weight", None) and self._has_negative(name)
                doubtful = not harmless and (negative or not (strength or name in EDGE_NUMBERS))
            else:
                doubtful = any(_SIGNS.get(key(str(value))) for value in distinct if len(str(value)) > 1)
                doubtful = doubtful or len({_sign(value) for value in distinct} - {None}) == 2
            coded = len(distinct) in (2, 3) and all(value != value or value % 1 == 0 for value in numbers)
            if doubtful or (coded and _MAY_BE_SIGN.search(key(name))):
                raise InputError(
                    f"The column {name!r}, with {name_some(sorted(map(str, distinct))[:4])}, may hold the "
                    "edges' sign or strength, but is not understood. Rename it to weight if it is the "
                    "strength, or to sign with the values positive and negative. Otherwise remove it."
                )

    def _has_negative(self, name: str) -> bool:
        return any((number(value) or 0) < 0 for value in set(self.values[name]))

    def _named(self, pattern: re.Pattern) -> list[str]:
        return [name for name in self.values if pattern.fullmatch(key(name))]

    def _convert(self, name: str, meaning: Callable, expected: str, required: bool = False) -> list:
        cells = self.values[name]
        found = {cell: meaning(cell) for cell in set(cells)}
        for row, cell in enumerate(cells):
            if found[cell] is None and (required or cell is not None):
                raise self._error(row, name, expected)
        return [found[cell] for cell in cells]

    def _error(self, row: int, name: str, expected: str) -> InputError:
        cell = "" if self.values[name][row] is None else self.values[name][row]
        return InputError(f"{self.place(row)} has {str(cell)!r} for {name}, which must be {expected}.")
