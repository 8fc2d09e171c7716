"""The words by which texts are compared: stems, or runs of characters in a script that has no spaces."""

import re
import unicodedata
from collections.abc import Callable
from functools import reduce

import regex
from Stemmer import Stemmer

from trackrecord.domain.memory.language.scripts import simplified

HAN = "\u3400-\u9fff"

_HAN = re.compile(f"[{HAN}]")
_UNSPACED = {"han": HAN, "kana": r"\p{Katakana}ー", "hiragana": r"\p{Hiragana}", "hangul": r"\p{Hangul}"}
_UNSPACED["thai"] = r"\p{Line_Break=Complex_Context}"  # and Lao, Khmer and Burmese
_WORD = regex.compile(
    "".join(f"(?P<{script}>[{letters}]+)|" for script, letters in _UNSPACED.items())
    + rf"(?V1)[\w--[_{''.join(_UNSPACED.values())}]]+(?:'[a-z]+|[+#]+)?"
)
_THAI_RUN = 4  # unrelated words often share three letters
# A stemmer leaves other scripts alone. Their caches would keep forgotten words.
_STEMMERS = [Stemmer(language, 0) for language in ("english", "hindi", "russian")]
_FILLERS = """
    a an the this that these those it its i me my mine we us our you your he him his she her they them their
    is are was were be been am do does did have has had will would should shall can could must may might
    to of in on at for with by from about as and or but so if then than not no yes never don doesn didn isn
    aren wasn won any more anymore longer now still always usually just only also too very really please
    actually one ones thing things part bit stuff memory note what which there here all user team every
    है हैं का की के को में से पर और
"""
_IGNORED = frozenset(_FILLERS.split())
_CHINESE_FILLERS = re.compile(
    "我们|咱们|你们|他们|用户|团队|已经|现在|其实|关于|记忆|一直|总是|不再"
    "|[这那][个条样么些]?|[我你他她它的了是在都也就还要会吧啊呢吗呀哦不没和与把请每]"
)
# Verbs that most memories share: they hint at a memory, but never single one out.
_ENGLISH_LIGHT = re.compile(r"use[sd]?|using|prefer(?:s|red)?|likes?|wants?|needs?")
_CHINESE_LIGHT = re.compile("使用|喜欢|偏好|用")
_NEGATION = re.compile(
    r"\b(?:not|never|no|nobody|cannot|dont|doesnt|avoids?|hates?|dislikes?|stopped)\b|n't|[不没别勿]|禁止"
)


def is_chinese(text: str) -> bool:
    return _HAN.search(text) is not None


def is_negative(text: str) -> bool:
    return _NEGATION.search(_folded(text)) is not None


def keywords(text: str) -> frozenset[str]:
    found: set[str] = set()
    for match in _WORD.finditer(_CHINESE_LIGHT.sub(" ", _CHINESE_FILLERS.sub(" ", _folded(text)))):
        word = match[0].partition("'")[0]
        if match.lastgroup == "han":
            found.update(word[at : at + 2] for at in range(max(1, len(word) - 1)))
        elif match.lastgroup != "hiragana" and word not in _IGNORED and not _ENGLISH_LIGHT.fullmatch(word):
            found.add(reduce(lambda stem, stemmer: stemmer.stemWord(stem), _STEMMERS, word))
    return frozenset(found)


def search_for(query: str) -> Callable[[str], int]:
    """Counts the query's words in a text. Where no space marks a word's end, it looks inside the text."""
    words, pieces = keywords(query), set()
    for run in _WORD.finditer(_folded(query)):
        if run.lastgroup == "hangul":
            pieces.add(run[0][:2])  # particles and endings follow the stem
        elif run.lastgroup == "thai":
            letters = regex.findall(r"\X", run[0])
            pieces.update("".join(letters[at:][:_THAI_RUN]) for at in range(len(letters) - _THAI_RUN + 1))
        if run.lastgroup and (run.lastgroup != "hiragana" or not words):  # beside words, kana are particles
            pieces.add(run[0])
    if not (words or pieces):
        return lambda _: 1
    return lambda text: len(words & keywords(text)) + sum(map(_folded(text).__contains__, pieces))


def _folded(text: str) -> str:
    return simplified(unicodedata.normalize("NFKC", text)).casefold().replace("’", "'")
