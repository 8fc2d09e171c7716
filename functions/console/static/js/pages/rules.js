// What accepted proposals have told agents to watch for, and removing it.

import { collect, path, send } from "../api.js";
import { h } from "../dom.js";
import { ago, money } from "../format.js";
import { href } from "../router.js";
import { card, pageHeader } from "../ui/blocks.js";
import { confirmDialog } from "../ui/dialogs.js";
import { button, select } from "../ui/forms.js";
import { paged } from "../ui/paging.js";
import { empty, region } from "../ui/states.js";
import { table } from "../ui/table.js";

const ACCEPTED = {
  title: "Accepted",
  cell: (it) => [
    h("a", { href: href("inbox", { id: it.proposal_id }) }, ago(it.accepted_at)),
    h("small", "by ", h("bdi", it.accepted_by)),
  ],
};

export const rulesPage = () => [
  pageHeader("Rules", "What agents read before they quote or start work. Each came from a proposal."),
  commonMisses(),
  region(preventionRules),
];

function commonMisses() {
  const columns = [
    { title: "Item", kind: "lead", cell: (it) => [h("bdi.name", it.item), h("small.prose", it.note)] },
    { title: "Typical rate", cell: (it) => money(it.typical_rate, it.currency) },
    ACCEPTED,
    removal(
      (it) => [it.item, path`/api/common-misses/${it.item}`],
      () => list.reload(),
    ),
  ];
  const list = region(() =>
    paged({
      route: "/api/common-misses",
      name: "common_misses",
      list: table("Common misses", columns),
      whenEmpty: empty("No common misses", "They are proposed when quotes keep leaving an item out."),
    }),
  );
  return card({ title: "Common misses", hint: "The checklist of agents that quote." }, list);
}

async function preventionRules() {
  const heading = { title: "Prevention rules", hint: "What a project's checks keep catching." };
  const none = empty("No prevention rules", "They are proposed when the same check keeps failing.");
  // The API lists no projects, but every rule began as a proposal that names its own.
  const { items } = await collect("/api/proposals", "proposals", { kind: "prevention_rule" });
  const projects = [...new Set(items.map((it) => it.topic[0]))].sort();
  if (!projects.length) return card(heading, none);

  const project = select(
    { "aria-label": "Project", onchange: () => list.reload() },
    projects.map((it) => [it, it]),
  );
  const list = region(() => {
    const route = path`/api/projects/${project.value}/rules`;
    const columns = [
      {
        title: "Rule",
        kind: "lead",
        cell: (it) => [h("span.prose", it.rule), h("small", h("bdi", it.layer), " · ", h("bdi", it.code))],
      },
      ACCEPTED,
      removal(
        (it) => [it.code, route + path`/${it.layer}/${it.code}`],
        () => list.reload(),
      ),
    ];
    return paged({ route, name: "rules", list: table("Prevention rules", columns), whenEmpty: none });
  });
  return card({ ...heading, action: h("div.actions", project) }, list);
}

/** A column of buttons. `describe(item)` gives its name and its route. */
const removal = (describe, done) => ({
  title: "Action",
  kind: "number bare",
  cell(item) {
    const [name, route] = describe(item);
    const remove = () =>
      confirmDialog({
        title: "Remove this?",
        text: ["Agents will no longer be told about ", h("bdi.name", name), "."],
        action: "Remove",
        submit: () => send("DELETE", route),
        success: "Removed",
        done,
      });
    return button("Remove", remove, ".small", `Remove ${name}`);
  },
});
