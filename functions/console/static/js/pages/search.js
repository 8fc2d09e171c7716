// Agents and providers, by part of an id.

import { h } from "../dom.js";
import { words } from "../format.js";
import { href } from "../router.js";
import { badge, pageHeader } from "../ui/blocks.js";
import { paged } from "../ui/paging.js";
import { empty, region } from "../ui/states.js";
import { table } from "../ui/table.js";

const COLUMNS = [
  {
    title: "Id",
    kind: "lead",
    cell: ({ agent_id: id, role, is_provider: isProvider }) =>
      h("a.name", { href: href(role && !isProvider ? "agent" : "provider", { id }) }, h("bdi", id)),
  },
  {
    title: "Is",
    kind: "bare",
    cell: (it) =>
      h(
        "span.chips",
        it.is_provider && badge("Provider", "accent"),
        badge(words(it.role ?? "not registered")),
        it.retired && badge("Retired", "warn"),
      ),
  },
  {
    title: "Settings",
    kind: "number bare",
    cell: ({ agent_id: id, role }) => role && h("a", { href: href("agent", { id }) }, "Settings and keys"),
  },
];

export const matchesOf = (text, whenEmpty) =>
  paged({
    route: "/api/search",
    query: { q: text },
    name: "matches",
    list: table("Matches", COLUMNS),
    whenEmpty,
  });

export const searchPage = ({ q }) => [
  pageHeader("Search", ["Agents and providers whose id holds ", h("bdi.name", q), "."]),
  h(
    "div.card.flush",
    region(() => matchesOf(q, empty("Not found", "No id holds this text. Try a shorter part of it."))),
  ),
];
