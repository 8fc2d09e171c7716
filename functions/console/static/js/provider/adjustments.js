// What a provider says that it changed.

import { path } from "../api.js";
import { h } from "../dom.js";
import { day, words } from "../format.js";
import { card } from "../ui/blocks.js";
import { paged } from "../ui/paging.js";
import { region } from "../ui/states.js";
import { table } from "../ui/table.js";

const COLUMNS = [
  { title: "Change", kind: "lead", cell: (it) => h("span.prose", it.description) },
  { title: "Skill", cell: (it) => h("bdi", it.skill_id) },
  { title: "In answer to", cell: (it) => words(it.signal) },
  { title: "Date", kind: "number", cell: (it) => day(it.received_at) },
];

export const adjustmentsCard = (id) =>
  region(async () => {
    const listed = await paged({
      route: path`/api/agents/${id}/adjustments`,
      query: { limit: 10 },
      name: "adjustments",
      list: table("Adjustments", COLUMNS),
    });
    return (
      listed && card({ title: "Adjustments", hint: "What it says that it changed, newest first." }, listed)
    );
  });
