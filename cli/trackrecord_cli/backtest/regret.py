"""What each way of picking loses against always picking each domain's best agent."""

import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from trackrecord.domain.fields import Model
from trackrecord.services.progress import Tracker, untracked
from trackrecord_cli.backtest.outcome_table import OutcomeTable, Task
from trackrecord_cli.backtest.policies import POLICIES
from trackrecord_cli.files.quoting import counted
from trackrecord_cli.output import print_table, say


class Performance(Model):
    regret: float  # points of success lost a job
    standard_error: float | None  # of the regret, over the seeds
    success: float  # the picked agents' mean chance
    mean_cost_usd: float | None


class RegretResults(Model):
    agents: int
    tasks: int
    domains: int
    jobs: int
    seeds: int
    shuffled: bool
    switches: dict[str, tuple[str, str]]
    methods: dict[str, Performance]


class _Run(NamedTuple):
    regret: float
    success: float
    costs: Sequence[float]


def measure_regret(
    table: OutcomeTable, jobs: int, seeds: range, shuffle: bool = False, track: Tracker = untracked
) -> RegretResults:
    by_domain = defaultdict(list)
    for task in table.tasks:
        by_domain[task.domain].append(task)
    means = {domain: _means(tasks) for domain, tasks in by_domain.items()}
    runs = defaultdict(list)
    for seed in track(seeds, "Choosing", len(seeds)):
        for method in POLICIES:
            runs[method].append(_run(table, means, method, jobs, seed, shuffle))
    return RegretResults(
        agents=len(table.agents),
        tasks=len(table.tasks),
        domains=len(means),
        jobs=jobs,
        seeds=len(seeds),
        shuffled=shuffle,
        switches=dict(table.switches),
        methods={method: _performance(each) for method, each in runs.items()},
    )


def _means(tasks: Sequence[Task]) -> list[list[float]]:
    """Each agent's, in the first half of the jobs and in the second."""
    halves = [it.early for it in tasks], [it.late for it in tasks]
    return [[fmean([it.chance for it in agent]) for agent in zip(*half, strict=True)] for half in halves]


def _run(
    table: OutcomeTable,
    means: Mapping[str, Sequence[Sequence[float]]],
    method: str,
    jobs: int,
    seed: int,
    shuffle: bool,
) -> _Run:
    # Every method meets the same tasks and the same luck.
    world, agents = random.Random(f"world {seed}"), range(len(table.agents))
    plays = {domain: world.sample(agents, len(agents)) if shuffle else agents for domain in means}
    policy = POLICIES[method](len(agents), random.Random(f"policy {seed}"))
    regret, success, costs = 0.0, 0.0, []
    for job in range(jobs):
        task, is_late = world.choice(table.tasks), job >= jobs // 2
        picked = policy.pick(task.domain)
        agent, rates = plays[task.domain][picked], means[task.domain][is_late]
        cell = (task.late if is_late else task.early)[agent]
        policy.learn(task.domain, picked, world.random() < cell.chance)
        regret += max(rates) - rates[agent]
        success += cell.chance
        if cell.cost_usd is not None:
            costs.append(cell.cost_usd)
    return _Run(100 * regret / jobs, success / jobs, costs)


def _performance(runs: Sequence[_Run]) -> Performance:
    regrets, costs = [it.regret for it in runs], [cost for it in runs for cost in it.costs]
    return Performance(
        regret=fmean(regrets),
        standard_error=stdev(regrets) / math.sqrt(len(runs)) if len(runs) > 1 else None,
        success=fmean(it.success for it in runs),
        mean_cost_usd=fmean(costs) if costs else None,
    )


def show(results: RegretResults) -> None:
    has_costs = any(it.mean_cost_usd is not None for it in results.methods.values())
    rows = [
        (
            method,
            f"{it.regret:.2f}",
            None if it.standard_error is None else f"{it.standard_error:.2f}",
            f"{it.success:.1%}",
            *([None if it.mean_cost_usd is None else f"${it.mean_cost_usd:.6f}"] if has_costs else []),
        )
        for method, it in results.methods.items()
    ]
    print_table(
        f"{counted(results.jobs, 'job')} and {counted(results.seeds, 'seed')}, "
        f"from {counted(results.agents, 'agent')} on {counted(results.tasks, 'task')} "
        f"in {counted(results.domains, 'domain')}",
        ("Method", "Regret", "Standard error", "Success", *(["Cost a job"] if has_costs else [])),
        rows,
    )
    say("Regret is the points of success lost against each domain's best agent.")
    if results.shuffled:
        say("The agents were shuffled in each domain, so one domain says nothing of another.")
    for agent, (earlier, later) in results.switches.items():
        say(f"Half-way, {agent} switched unannounced from {earlier} to {later}.")
