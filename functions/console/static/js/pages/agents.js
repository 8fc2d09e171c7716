// The list of agents, and registering one.

import { send } from "../api.js";
import { h } from "../dom.js";
import { ago, words } from "../format.js";
import { href } from "../router.js";
import { badge, pageHeader } from "../ui/blocks.js";
import { formDialog } from "../ui/dialogs.js";
import { button, field, idInput } from "../ui/forms.js";
import { paged } from "../ui/paging.js";
import { empty, region } from "../ui/states.js";
import { table } from "../ui/table.js";
import { settingsFields, settingsOf, showKey } from "./agent.js";

const COLUMNS = [
  {
    title: "Agent",
    kind: "lead",
    cell: (it) => h("a.name", { href: href("agent", { id: it.agent_id }) }, h("bdi", it.agent_id)),
  },
  { title: "Role", cell: (it) => badge(words(it.role), it.role === "agent" ? "neutral" : "accent") },
  { title: "Owner", cell: (it) => h("bdi", it.owner ?? "–") },
  {
    title: "Marked as",
    cell: (it) =>
      [it.trusted && "Trusted", it.may_quote && "May quote", it.retired && "Retired"]
        .filter(Boolean)
        .join(", ") || "–",
  },
  { title: "Registered", kind: "number", cell: (it) => ago(it.created_at) },
];

export function agentsPage() {
  const list = region(() =>
    paged({
      route: "/api/agents",
      name: "agents",
      list: table("Agents", COLUMNS),
      whenEmpty: empty("No agents yet", "Register one to give it a key."),
    }),
  );
  const register = () =>
    formDialog({
      title: "Register an agent",
      fields: [field("Agent id", idInput("agent_id")), settingsFields()],
      action: "Register",
      submit: (values) =>
        send("POST", "/api/agents", { agent_id: values.agent_id.trim(), ...settingsOf(values) }),
      // By the time that the key is copied, the index behind the list has the new agent.
      done: (issued) => showKey(issued).addEventListener("close", list.reload),
    });
  return [
    pageHeader(
      "Agents",
      "Who can call the service, and with which keys.",
      button("Register an agent", register, ".primary"),
    ),
    h("div.card.flush", list),
  ];
}
