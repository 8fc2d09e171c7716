// A provider's score in one domain, now and over time, and its versions there.

import { get, path } from "../api.js";
import { historyChart } from "../charts/history.js";
import { range } from "../charts/interval.js";
import { h } from "../dom.js";
import { count, day, number, percent, score } from "../format.js";
import { href, remember } from "../router.js";
import { session } from "../session.js";
import { card, figures, isOftenAway, standing } from "../ui/blocks.js";
import { select } from "../ui/forms.js";
import { empty, notice, region } from "../ui/states.js";
import { versionsCard } from "./versions.js";

export function scoreCards(provider) {
  const { id, scores, reliability } = provider;
  if (!scores.length)
    return card({ title: "Score" }, empty("No score yet", "The first review gives it one."));
  const onchange = async ({ target }) => {
    provider.domain = target.value;
    remember({ domain: target.value });
    await body.reload();
    body.querySelector("select")?.focus();
  };
  const body = region(async () => {
    const now = scores.find((it) => it.domain === provider.domain) ?? scores[0];
    const { domain } = now;
    const [{ points }, { versions }, adjustments] = await Promise.all([
      get(path`/api/reputation/${id}/history`, { domain }),
      get(path`/api/reputation/${id}/versions`, { domain }),
      adjustmentsIn(provider, domain),
    ]);
    const events = [
      ...versions.map((it) => ({ kind: "version", at: it.first_seen, text: it.version })),
      ...adjustments.map((it) => ({ kind: "adjustment", at: it.received_at, text: it.description })),
    ];
    const domains = scores.map((it) => [it.domain, it.domain]);
    const heading = {
      title: ["Score in ", h("bdi", domain)],
      hint: "The chance that a job is good, if it runs.",
      action: h(
        "div.actions",
        scores.length > 1 && select({ "aria-label": "Domain", onchange }, domains, domain),
        h("a.button", { href: href("domain", { id: domain }) }, "Compare with others"),
      ),
    };
    const rate = reliability?.availability_rate ?? null;
    return h(
      "div.stack",
      card(
        heading,
        h(
          "div.stack",
          isOftenAway(rate) &&
            notice(
              "warn",
              `Its availability is only ${percent(rate)}, over all its jobs and probes. The score leaves out jobs that didn't run.`,
            ),
          summary(now),
          points.length > 1
            ? historyChart(points, events)
            : h("p.muted", "A chart appears once there are two days of scores."),
        ),
      ),
      versions.length > 0 && versionsCard(versions),
    );
  });
  return body;
}

/** An adjustment names a skill and no domain, so it is left out only if that skill is another domain. */
async function adjustmentsIn({ id, scores }, domain) {
  if (!session.speaksFor(id)) return [];
  const { adjustments } = await get(path`/api/agents/${id}/adjustments`);
  return adjustments.filter(
    ({ skill_id: skill }) => skill === domain || !scores.some((it) => it.domain === skill),
  );
}

const summary = (now) =>
  figures([
    ["Score", score(now.score), range(now.interval)],
    ["Risk-weighted", score(now.risk_weighted_score), "failures weighed by cost"],
    ["Evidence", number(now.evidence, 1), `voices, from ${count(now.reviews, "review")}`],
    ["Trend", standing(now)],
    [now.expired ? "Expired" : "Expires", day(now.expires_at), "without new evidence"],
  ]);
