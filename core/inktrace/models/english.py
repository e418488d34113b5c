"""English function words: they carry style and not topic, and their absence marks another language."""

import re

FUNCTION_WORDS = frozenset(
    re.findall(
        r"\S+",
        """a about above across after again against all almost along already also although always among an and another
        any are around as at back be because been before being below between both but by can cannot could did do does
        doing done down during each either else enough even ever every few first for from further had has have having he
        her here him his how however i if in instead into is it its itself just least less like many may maybe me might
        more most much must my neither never no nor not now of off often on once one only onto or other otherwise our
        out over own per perhaps quite rather really same several shall she should since so some still such than that
        the their them then there therefore these they this those though through thus to too toward under unless until
        up upon us very via was we well were what when where whether which while who whose why will with within without
        would yet you your""",
    )
)
# Spanish, Portuguese, German, Dutch and others have these too.
_SHARED = frozenset({"a", "an", "also", "as", "do", "i", "in", "is", "me", "no", "on", "per", "so", "was", "we", "her"})
_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH_SHARE = 0.08
_LATIN_SHARE = 0.8


def is_english(text: str) -> bool:
    words = _WORD.findall(text.lower())
    letters = "".join(words)
    if len(letters.encode("ascii", "ignore")) < _LATIN_SHARE * len(letters):
        return False
    return sum(word in FUNCTION_WORDS and word not in _SHARED for word in words) >= _ENGLISH_SHARE * max(len(words), 1)
