// A provider's score in one domain, now and over time.

import { collect, get, path } from "../api.js";
import { historyChart } from "../charts/history.js";
import { range } from "../charts/interval.js";
import { h } from "../dom.js";
import { count, day, number, score } from "../format.js";
import { remember } from "../router.js";
import { badge, card, figures, trend } from "../ui/blocks.js";
import { select } from "../ui/forms.js";
import { empty, region } from "../ui/states.js";

export const scoreCard = (id, wanted) =>
  region(async () => {
    const { items: domains } = await collect(path`/api/reputation/${id}`, "domains");
    if (!domains.length)
      return card({ title: "Score" }, empty("No score yet", "The first review gives it one."));
    let chosen = domains.find((it) => it.domain === wanted) ?? domains[0];
    const body = region(() => standing(id, chosen));
    body.classList.add("score");
    const onchange = ({ target }) => {
      chosen = domains[target.selectedIndex];
      remember({ domain: chosen.domain });
      body.reload();
    };
    const several = domains.length > 1;
    return card(
      {
        title: several ? "Score" : ["Score in ", h("bdi", chosen.domain)],
        hint: "The chance that its next job is rated 3 or better.",
        action:
          several &&
          h(
            "div.actions",
            select(
              { "aria-label": "Domain", onchange },
              domains.map((it) => [it.domain, it.domain]),
              chosen.domain,
            ),
          ),
      },
      body,
    );
  });

async function standing(id, now) {
  const { points } = await get(path`/api/reputation/${id}/history`, { domain: now.domain });
  return [
    figures([
      ["Score", score(now.score), range(now.interval)],
      ["Risk-weighted", score(now.risk_weighted_score), "failures weighed by cost"],
      ["Evidence", number(now.evidence, 1), `voices, from ${count(now.reviews, "review")}`],
      ["Trend", now.expired ? badge("Expired", "warn") : trend(now.trend)],
      [now.expired ? "Expired" : "Expires", day(now.expires_at), "without new evidence"],
    ]),
    points.length > 1
      ? historyChart(points)
      : h("p.muted", "A chart appears once there are two days of scores."),
  ];
}
