"""Made-up passages in which only the profile's context tells what kind of name a word is."""

import random

from onomast.document import Document, Result
from onomast.replies import tags

_SYLLABLES = """
    al ber cor dal el fen gar hol is jor kel lan mar nor or pel ras sel tor ul var wen
""".split()  # noqa: SIM905
_ENDINGS = ["a", "o", "en", "in", "is", "on", "et", "ia", "ard", "ow"]
_KINDS = {
    "PER": ("a person", "the writer's cousin", "a servant", "the nickname of a friend", "a merchant", "a girl"),
    "LOC": ("a place", "a village", "a farm", "a river", "a small town", "an island"),
    "ORG": ("an organisation", "a bank", "a choral society", "a company", "a club", "a trade union"),
}
_STATEMENTS = ("{} is {}.", "In these pages, {} is the name of {}.", '"{}" means {}.', "Note that {} is {}.")
_SENTENCES = (
    "We have had no news from {} this week.",
    "I often think of {}.",
    "Everyone here speaks well of {}.",
    "The money for {} has been sent.",
    "{} has changed a great deal since the spring.",
    "You ask about {}, but I know nothing.",
    "Von {} hört man wenig Gutes.",
    "Über {} ein andermal mehr.",
    "{} hat uns sehr enttäuscht.",
    "Die Sache mit {} ist noch nicht entschieden.",
    "On parle beaucoup de {}.",
    "Je n'ai pas oublié {}.",
)


def explained_names(chance: random.Random, count: int = 6) -> tuple[str, list[Result]]:
    """A context that explains some invented names, and short passages that give no other hint about them."""
    names = {
        ("".join(chance.sample(_SYLLABLES, 2)) + chance.choice(_ENDINGS)).title(): chance.choice(list(_KINDS))
        for _ in range(count)
    }
    context = " ".join(
        chance.choice(_STATEMENTS).format(name, chance.choice(_KINDS[label])) for name, label in names.items()
    )
    passages = []
    for _ in range(count - 2):
        mentioned = chance.sample(list(names.items()), 3)
        tagged = tags.parse(" ".join(chance.choice(_SENTENCES).format(f"<<{b} {a} /{b}>>") for a, b in mentioned))
        document = Document("explained", tagged.text)
        passages.append(Result(document, document.entities(tagged.spans)))
    return context, passages
