"""Whether `local:default` uses a profile's context: PYTHONPATH=recipes python benchmarks/embedded_context.py

The passages are made up, and only the context tells whether an invented name is a person, a place or an organisation.
They have the same form as some of the training passages, with other names.
"""

import random

from context_lessons import explained_names

from onomast import Annotator
from onomast_eval import score

CONTEXTS = 8


def main() -> None:
    chance = random.Random("held out")
    trials = [explained_names(chance) for _ in range(CONTEXTS)]
    with Annotator("local:default", no_cache=True) as annotator:
        for title, is_told in (("without the context", False), ("with the context", True)):
            right = names = 0
            for context, gold in trials:
                reader = annotator.using(context=context if is_told else "")
                counts = score(gold, reader.annotate_many(result.document for result in gold)).micro["ent_type"]
                right, names = right + counts.correct, names + counts.possible
            print(f"{title}: {right} of {names} names found with the right type")


if __name__ == "__main__":
    main()
