// A provider's versions in one domain, side by side.

import { intervalAxis, intervalBar, range } from "../charts/interval.js";
import { h } from "../dom.js";
import { count, day, dollars, duration, percent, score } from "../format.js";
import { availability, card } from "../ui/blocks.js";
import { table } from "../ui/table.js";

const COLUMNS = [
  {
    title: "Version",
    kind: "lead",
    cell: (it) => [
      h("bdi.name", it.version),
      h("small", `${count(it.jobs, "job")} since ${day(it.first_seen)}`),
    ],
  },
  {
    title: "Interval",
    kind: "wide bare",
    heading: () => intervalAxis("Quality"),
    cell: ({ quality, interval }) => quality !== null && intervalBar({ score: quality, interval }, "Quality"),
  },
  {
    title: "Quality",
    kind: "number",
    cell: (it) => [h("strong", score(it.quality)), it.quality !== null && h("small", range(it.interval))],
  },
  { title: "Chance better", kind: "number", cell: (it) => percent(it.chance_better_than_previous) },
  { title: "Availability", kind: "number", cell: (it) => availability(it.availability_rate) },
  {
    title: "Cost, latency",
    kind: "number",
    cell: (it) => [dollars(it.mean_cost_usd), h("small", duration(it.mean_latency_ms))],
  },
];

export const versionsCard = (versions) =>
  card(
    { title: "Versions", hint: "Newest first, each with the chance that it is better than the one before." },
    table("Versions", COLUMNS, versions, "ranking"),
  );
