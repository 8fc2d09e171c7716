// Whom to hire: each domain's providers, with their intervals drawn.

import { collect } from "../api.js";
import { intervalAxis, intervalBar, range } from "../charts/interval.js";
import { fill, h } from "../dom.js";
import { count, number, score } from "../format.js";
import { remember } from "../router.js";
import { badge, card, pageHeader, providerLink, trend } from "../ui/blocks.js";
import { select } from "../ui/forms.js";
import { inPortions, paged } from "../ui/paging.js";
import { empty, region } from "../ui/states.js";
import { table } from "../ui/table.js";

const DOMAINS_AT_ONCE = 5;

const COLUMNS = [
  {
    title: "Provider",
    kind: "lead",
    cell: (it, index) =>
      h("div.rank", h("span", index + 1), providerLink(it.agent_id, { domain: it.domain })),
  },
  { title: "Interval", kind: "wide bare", heading: intervalAxis, cell: intervalBar },
  {
    title: "Score",
    kind: "number",
    cell: (it) => [h("strong", score(it.score)), h("small", range(it.interval))],
  },
  { title: "Reviews", kind: "number", cell: (it) => number(it.reviews) },
  {
    title: "Trend",
    kind: "trend bare",
    cell: (it) => (it.expired ? badge("Expired", "warn") : trend(it.trend)),
  },
];

export function rankingsPage(query) {
  const picker = h("div.actions");
  const body = region(async () => {
    const { items: domains } = await collect("/api/domains", "domains");
    if (!domains.length) {
      return h(
        "div.card",
        empty("No rankings yet", "They appear with the first review.", [
          "To look around first, run ",
          h("code", "trackrecord serve --demo"),
          ".",
        ]),
      );
    }
    domains.sort((a, b) => b.providers - a.providers);
    const boards = h("div.stack");
    const show = (name) => {
      const list = h("div.stack");
      list.add = (some) => list.append(...some.map((domain) => board(domain, name ? 50 : 10)));
      const chosen = name
        ? [domains.find((it) => it.domain === name) ?? { domain: name, providers: 0 }]
        : domains;
      return fill(boards, inPortions(chosen, list, DOMAINS_AT_ONCE));
    };
    const onchange = ({ target }) => {
      remember({ domain: target.value });
      show(target.value);
    };
    const options = [["", "Every domain"], ...domains.map((it) => [it.domain, it.domain])];
    fill(picker, select({ "aria-label": "Domain", onchange }, options, query.domain));
    return show(query.domain);
  });
  const how =
    "The chance that the next job goes well. Ranked by the low end of the 90% interval.";
  return [pageHeader("Rankings", how, picker), body];
}

function board({ domain, providers }, limit) {
  return card(
    { title: h("bdi", domain), action: h("span.muted", count(providers, "provider")) },
    region(() => {
      const list = table(`Rankings in ${domain}`, COLUMNS, [], "ranking");
      return paged({
        route: "/api/rankings",
        query: { domain, limit, include_expired: true },
        name: "rankings",
        list,
        whenEmpty: empty(
          "Nobody is ranked here",
          "A provider is ranked from its first review in this domain.",
        ),
      });
    }),
  );
}
