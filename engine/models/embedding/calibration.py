"""What a model's cosines are worth, found by trying it on a few sentences in each script.

Models differ: unrelated texts score about 0 with one and 0.7 with another. And an English model gives
all Chinese texts much the same vector, which would bury the keyword matches under noise.
"""

import re
from collections.abc import Callable
from itertools import combinations
from statistics import fmean

from engine.errors import ModelUnavailable
from engine.index.quantize import Vector, cosine

_LEAST_CONTRAST = 0.25

# Pairs that mean the same in different words. Russian stands for the other alphabets.
_PROBES = {
    "Latin": [
        ("The physician is on holiday.", "My doctor went away for a vacation."),
        ("Compiling the program failed.", "This code does not build."),
        ("Dinner was delicious.", "We had a tasty evening meal."),
    ],
    "Chinese, Japanese or Korean": [
        ("大夫正在休息", "我的医生去度假了"),
        ("程序编译失败", "这段代码构建不起来"),
        ("晚餐很美味", "我们吃了顿好饭"),
    ],
    "this alphabet": [
        ("Врач сейчас в отпуске.", "Мой доктор уехал отдыхать."),
        ("Сборка программы не удалась.", "Этот код не компилируется."),
        ("Ужин был вкусным.", "Вечером мы отлично поели."),
    ],
}
_LATIN = re.compile(r"[a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")
_CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_LETTERS_PER_CHARACTER = 3  # a Han character says about as much


class Calibration:
    def __init__(self, embed: Callable[[str], Vector]) -> None:
        self._embed = embed
        self._cosines: dict[str, tuple[float, float]] = {}

    def unrelated_cosine(self, query: str) -> float:
        """Raises if the model cannot read the script that the query is mostly in."""
        script = _script_of(query)
        if script not in self._cosines:
            self._cosines[script] = self._probe(_PROBES[script])
        related, unrelated = self._cosines[script]
        if related - unrelated <= _LEAST_CONTRAST * (1 - unrelated):
            raise ModelUnavailable(f"the model does not read {script}; a multilingual one would")
        return unrelated

    def _probe(self, pairs: list[tuple[str, str]]) -> tuple[float, float]:
        vectors = [(self._embed(one).values, self._embed(other).values) for one, other in pairs]
        strangers = [
            cosine(a, b) for first, second in combinations(vectors, 2) for a in first for b in second
        ]
        return fmean(cosine(*pair) for pair in vectors), fmean(strangers)


def _script_of(text: str) -> str:
    if text.isascii():
        return "Latin"
    latin, cjk = len(_LATIN.findall(text)), len(_CJK.findall(text))
    shares = [latin, cjk * _LETTERS_PER_CHARACTER, sum(map(str.isalpha, text)) - latin - cjk]
    return list(_PROBES)[shares.index(max(shares))]
