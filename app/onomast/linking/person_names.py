"""Takes the name of a person apart: titles, forenames, particles, surname and marks such as "II." or "jun."."""

import re
from functools import lru_cache
from typing import NamedTuple

from onomast.linking import lexicon
from onomast.linking.spelling import WORD, fold, spelling_key, without_possessive

_TOKEN = re.compile(rf"({WORD.pattern})([.'’ʼ]?)")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_RUN_TOGETHER = re.compile(r"(?:(?<=[a-z])|\b)(?:v[ao]n|v)(?=[A-Z][a-z])|(?<=[A-Za-z])(?<!Mc)(?<!Mac)(?=[A-Z][a-z])")
_INITIALS = re.compile(r"^(?![IVX]+ )[A-Z]{2,3}(?= [A-Z][a-z])")
_PREFIX = re.compile(r"\b(?:(Ma?c) (?=[A-Z])|(O)['’ʼ](?=[A-Z]))")
_SHORT_GENERATION = re.compile(r"\bd\. ?([JÄ])\.")
_CONTRACTION = re.compile(r"[A-Z][b-df-hj-np-tv-xz]{1,2}")
_ORDINAL = re.compile(r"(?=.)X{0,3}(?:IX|IV|V?I{0,3})")
_ADDRESS = re.compile(
    r"(?:\b(?:(?P<female>Frau|Fräulein|Frl[.:]?|Mrs\.?|Ms\.?|Miss|Lady|Madame|Mme\.?|Mademoiselle|Mlle\.?|Mevrouw|Gräfin"
    r"|Baronin|(?:(?m:^)Liebe|[Mm]eine liebe))|Herrn?|Hrn?\.|Mr\.?|Sir|Lord|Monsieur|Graf|Baron|Lieber|[Mm]ein lieber)"
    r"(?:\s(?:Dr\.?|Prof\.?|Professor|von|v\.|van|de))*)\s\Z"
)


class Word(NamedTuple):
    """`kind` is "name", "initial", "short" ("Alex.", "Wm"), "title", "particle" or "mark"."""

    written: str
    small: str
    key: str
    kind: str


class PersonName(NamedTuple):
    words: tuple[Word, ...]
    marks: frozenset[str]
    sex: str | None
    titled: bool


@lru_cache(maxsize=1 << 16)
def _word(written: str, after: str) -> Word:
    plain = lexicon.plain(written)
    if len(written) == 1 and written.isalpha() and written.lower() != written.upper():
        is_particle = (written.islower() and plain in "vdlty") or after not in ("", ".")
        kind = "particle" if is_particle else "initial"
    elif plain in lexicon.PARTICLES:
        kind = "particle"
    elif plain in lexicon.GENERATIONS:
        return Word(written + after, written.casefold(), lexicon.GENERATIONS[plain], "mark")
    elif _ORDINAL.fullmatch(written):
        return Word(written + after, written.casefold(), written, "mark")
    elif _title(plain):
        kind = "title"
    else:
        kind = "short" if after == "." or _CONTRACTION.fullmatch(written) else "name"
    return Word(written + after, written.casefold(), spelling_key(written), kind)


def _title(plain: str) -> str:
    """ "male", "female" or "neutral" for a title, also in the genitive; else the empty string."""
    stem = plain.removesuffix("s") if len(plain) > 4 else plain
    is_compound = len(stem) > 7 and stem.endswith(lexicon.TITLE_ENDINGS)
    return lexicon.TITLES.get(plain) or lexicon.TITLES.get(stem) or ("neutral" if is_compound else "")


def words_of(text: str) -> list[Word]:
    """Without what stands in brackets, unless that is a mark or all there is."""
    if not text.replace(" ", "").isalpha() or not text.istitle() or "Mc " in text or "Mac " in text:
        text = _SHORT_GENERATION.sub(lambda match: "jun." if match[1] == "J" else "sen.", without_possessive(text))
        text = _PREFIX.sub(r"\1\2", _RUN_TOGETHER.sub(r" \g<0> ", text))
        text = _INITIALS.sub(lambda match: " ".join(match[0]), _BRACKETS.sub(_unbracketed, text))
    words = [_word(written, after) for written, after in _TOKEN.findall(text)]
    for index, word in enumerate(words[1:], 1):
        # "Karl V." and "Friedrich I. von Preußen", but not "Karl V. Meier".
        if word.written[0] in "IVX" and word.kind == "initial" and words[index - 1].kind == "name":
            following = words[index + 1].kind if index + 1 < len(words) else "particle"
            if following in ("particle", "title"):
                words[index] = word._replace(key=word.written[0], kind="mark")
    return words


def _unbracketed(match: re.Match[str]) -> str:
    """Square brackets inside a word hold letters that an editor supplied: "W[alden]"."""
    inner, text = match[0][1:-1], match.string
    in_word = text[match.start() - 1 : match.start()].isalpha() or text[match.end() : match.end() + 1].isalpha()
    is_kept = in_word or match[0] == text or lexicon.plain(inner.rstrip(".")) in lexicon.GENERATIONS
    return inner if is_kept else " "


def parse_mention(text: str) -> PersonName:
    """The words that name, in their order. A title or particle in the place of the surname is a surname: Karl König."""
    main, comma, rest = text.partition(",")
    words = words_of(main)
    words = words[: next((i for i, word in enumerate(words) if i and _describes(word)), len(words))]
    surname = next((word for word in reversed(words) if word.kind != "mark"), words[0] if words else None)
    after_comma = words_of(rest) if comma else []
    if [word.kind for word in after_comma[:2]] == ["title", "particle"] and _name(after_comma).sex:
        return _name([*words, *after_comma], keep=surname)  # "Ludwig IV., König von Frankreich"
    is_inverted = len(words) == 1 and not any(map(_describes, after_comma))
    if not is_inverted and any(word.kind == "title" or word.written.islower() for word in after_comma[:1]):
        after_comma = [word for word in after_comma if word.kind == "mark"]  # "Karl Meier, Maler in Ulm"
    return _name([*after_comma, *words], keep=surname)


def parse_entry_name(text: str) -> tuple[PersonName, PersonName]:
    """Surname and forenames of "Goethe, Johann Wolfgang von" or "Johann Wolfgang von Goethe"."""
    if "(" in text or "[" in text:
        text = _BRACKETS.sub(_unbracketed, text)
    surname, comma, forenames = text.partition(",")
    words, rest = words_of(surname), words_of(forenames)
    if (
        not comma
        and len(words) > 1
        and lexicon.plain(words[0].small) in lexicon.RELATIONS
        and words[1].kind == "particle"
    ):
        words = words[:1]  # "Schwester von Karl Meier" is not called Meier
    if not comma or (len(words) > 1 and rest and rest[0].kind in ("title", "mark")):
        start = surname_start(words)
        words, rest = words[start:], words[:start] + [word for word in rest if word.kind in ("title", "mark")]
    last = next((word for word in reversed(words) if word.kind != "mark"), words[0] if words else None)
    return _name(words, keep=last), _name([word for word in rest if word.small not in ("und", "and", "in")])


def surname_start(words: list[Word]) -> int:
    """In a name in natural order, the surname follows the first particle after a forename, or is the last word."""
    names = [index for index, word in enumerate(words) if word.kind != "mark"]
    seen_name = False
    for index in names[:-1]:
        if words[index].kind == "particle" and seen_name:
            return index
        seen_name |= words[index].kind not in ("title", "particle")
    return names[-1] if names else 0


def inverted(text: str) -> str:
    """As an index files it: "Dr. Jacoba van Heemskerck" gives "Heemskerck, Jacoba van"."""
    text = _RUN_TOGETHER.sub(r" \g<0> ", without_possessive(text))
    main, _, rest = text.partition(",")
    if len(parse_mention(text).words) == len(parse_mention(main).words) or not rest.strip():
        text = main  # what follows the comma describes
    tokens = [(token, words[-1]) for token in text.split() if (words := words_of(token))]
    if "," in text or not tokens or any(word.kind == "mark" and word.key.isupper() for word in words_of(text)):
        return " ".join(text.split())
    tokens = [
        (token, word)
        for token, word in tokens[:-1]
        if word.kind == "particle" or (word.kind != "title" and not token.islower())
    ] + tokens[-1:]
    start = surname_start([word for _, word in tokens])
    if tokens[start][1].kind == "initial":
        return " ".join(token for token, _ in tokens)
    while start and tokens[start - 1][1].kind == "particle" and tokens[start - 1][0].istitle():
        start -= 1  # Le Fauconnier
    while start + 1 < len(tokens) and tokens[start][1].kind == "particle" and tokens[start][0].islower():
        start += 1
    surname, forenames = (" ".join(token for token, _ in part) for part in (tokens[start:], tokens[:start]))
    return ", ".join(filter(None, (surname.rstrip(".:;!?") if tokens[-1][1].kind != "mark" else surname, forenames)))


def sex_of_address(before: str) -> str | None:
    """What the form of address at the end of a text says of the name that follows."""
    match = _ADDRESS.search(before)
    return match and ("female" if match["female"] else "male")


def female_address(text: str) -> str:
    """The first word of a text that addresses a woman, such as "Frau", if there is one."""
    return next((word.written for word in words_of(text) if _title(lexicon.plain(word.small)) == "female"), "")


def sex_of_forename(word: Word) -> str | None:
    folded = fold(word.small)
    return lexicon.FORENAME_SEX.get(folded) or ("female" if folded.endswith(("a", "ine", "ette")) else None)


def _describes(word: Word) -> bool:
    return word.written.islower() and lexicon.plain(word.small) in lexicon.DESCRIPTIONS


def _name(words: list[Word], keep: Word | None = None) -> PersonName:
    naming: list[Word] = []
    marks: list[str] = []
    titles: list[str] = []
    for word in words:
        if word is keep or word.kind in ("name", "initial", "short"):
            naming.append(word)
        elif word.kind == "mark":
            marks.append(word.key)
        elif word.kind == "title":
            titles.append(_title(lexicon.plain(word.small)))
    sex = next((title for title in titles if title != "neutral"), None)
    return PersonName(tuple(naming), frozenset(marks), sex, bool(titles))
