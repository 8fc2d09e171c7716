"""A Pydantic AI orchestrator that learns which worker triages tickets best, and survives a bad version.

The models are fakes, so it needs no model's key. Start `trackrecord serve`, then run this file.
"""

import asyncio
import random
from collections import Counter

from pydantic_ai import Agent, ModelMessage, ModelResponse, TextPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

from trackrecord import AsyncClient

TICKETS = {"I was charged twice.": "billing", "The app crashes.": "bug", "Where is my parcel?": "shipping"}
ROUNDS, TICKETS_A_ROUND = 8, 25


def worker(accuracy: float) -> Agent:
    """To use a real model, give its name in place of the `FunctionModel`."""

    async def answer(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
        ticket = next(it for it in TICKETS if it in str(messages[-1].parts))
        await asyncio.sleep(0.02)
        return ModelResponse([TextPart(TICKETS[ticket] if random.random() < accuracy else "other")])

    return Agent(FunctionModel(answer), instructions="Name the ticket's queue: billing, bug or shipping.")


async def main() -> None:
    workers = {"tiny": ("v1", worker(0.2)), "fast": ("v1", worker(0.6)), "careful": ("v1", worker(0.98))}
    async with AsyncClient() as client:
        for number in range(ROUNDS):
            if number == ROUNDS // 2:
                print("careful ships v2, which is broken.")
                workers["careful"] = ("v2", worker(0.02))
            candidates = [{"agent_id": name, "version": version} for name, (version, _) in workers.items()]
            given: Counter[str] = Counter()
            for ticket in random.choices(list(TICKETS), k=TICKETS_A_ROUND):
                async with client.delegate("triage", candidates) as job:
                    answer = await workers[job.provider_agent][1].run(ticket)
                    job.success = answer.output == TICKETS[ticket]
                given[job.provider_agent] += 1
            print(f"Round {number + 1}:", ", ".join(f"{name} {given[name]}" for name in workers))


if __name__ == "__main__":
    asyncio.run(main())
