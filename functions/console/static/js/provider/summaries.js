// A provider's weekly summaries.

import { path } from "../api.js";
import { h } from "../dom.js";
import { day, number, percent, score } from "../format.js";
import { card } from "../ui/blocks.js";
import { paged } from "../ui/paging.js";
import { empty } from "../ui/states.js";
import { table } from "../ui/table.js";

export async function summariesTab({ id }) {
  const rows = table("Weekly summaries", [
    { title: "Week of", kind: "lead tight", cell: (it) => h("span.name", day(it.week)) },
    { title: "Skill", cell: (it) => h("bdi", it.skill_id) },
    { title: "Reviews", kind: "number", cell: (it) => number(it.total_reviews) },
    { title: "Mean rating", kind: "number", cell: (it) => score(it.avg_rating) },
    { title: "Would reuse", kind: "number", cell: (it) => percent(it.would_reuse_rate) },
    {
      title: "Adjustments",
      kind: "wide",
      cell: (it) =>
        it.adjustments_made.length ? it.adjustments_made.map((text) => h("p.prose", text)) : "–",
    },
  ]);
  const list = h("div", rows);
  list.add = (summaries) =>
    rows.add(summaries.flatMap((it) => it.skills.map((skill) => ({ ...skill, week: it.week_start }))));
  return card(
    { title: "Weekly summaries", hint: "Monday to Monday, in UTC." },
    await paged({
      route: path`/api/agents/${id}/summaries`,
      name: "summaries",
      list,
      whenEmpty: empty(
        "No summaries yet",
        "One is written each Monday, for a week with reviews or adjustments.",
      ),
    }),
  );
}
