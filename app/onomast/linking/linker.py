"""Links the names of a result to a register."""

import asyncio
import logging
from dataclasses import replace

from onomast.document import Document, Entity, Result, total_usage
from onomast.linking.asking import MAX_OPTIONS, question, read_answer
from onomast.linking.deciding import Decision, decide
from onomast.linking.finder import Finder
from onomast.linking.register import Entry, Register
from onomast.models.chat import ChatModel, Reply
from onomast.tasks import all_or_nothing

_log = logging.getLogger(__name__)


class Linker:
    """Sets `Entity.ref` to the id of a register entry, and keeps the refs that are there.

    The `model` is asked only about names that the rules leave open, in the prompt `language`.
    """

    def __init__(self, register: Register, model: ChatModel | None = None, language: str = "en") -> None:
        self._register = register
        self._model = model
        self._language = language
        self._finder = Finder(register)

    def decide(self, result: Result) -> list[Decision]:
        """What the rules make of each entity, without the model."""
        return decide(result, self._register, self._finder)

    async def link(self, result: Result) -> Result:
        decisions = await asyncio.to_thread(self.decide, result)
        entries = [decision.entry for decision in decisions]
        if self._model:
            unsettled = [
                at
                for at, (entity, decision) in enumerate(zip(result.entities, decisions, strict=True))
                if not entity.ref and 0 < len(decision.options) <= MAX_OPTIONS
            ]
            answers = await all_or_nothing(
                self._ask(self._model, result.document, result.entities[at], decisions[at]) for at in unsettled
            )
            for at, (entry, _) in zip(unsettled, answers, strict=True):
                entries[at] = entry
            if answers:
                usages = ({"calls": 1, **reply.usage} for _, reply in answers)
                usage = total_usage([result.run.get("usage") or {}, *usages])
                result = replace(result, run={**result.run, "usage": usage})
        entities = (
            replace(entity, ref=entry.id) if entry and not entity.ref else entity
            for entity, entry in zip(result.entities, entries, strict=True)
        )
        return replace(result, entities=tuple(entities))

    async def _ask(
        self, model: ChatModel, document: Document, entity: Entity, decision: Decision
    ) -> tuple[Entry | None, Reply]:
        reply = await model.complete(question(document, entity, decision.options, self._language))
        number = read_answer(reply.text, decision.options) if reply.outcome == "complete" else None
        if number is None:
            reply.discard()
            reason = reply.detail or ("it gave no number" if reply.outcome == "complete" else reply.outcome)
            _log.warning("%r: %r stays unlinked, as the model did not choose (%r).", document.id, entity.text, reason)
        return (decision.options[number - 1] if number else None), reply
