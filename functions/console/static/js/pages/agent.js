// One agent's settings and keys.

import { get, path, send } from "../api.js";
import { fill, h } from "../dom.js";
import { ago, words } from "../format.js";
import { retiredNotice, retireButton } from "../provider/retire.js";
import { href } from "../router.js";
import { session } from "../session.js";
import { badge, card, pageHeader } from "../ui/blocks.js";
import { confirmDialog, dialog, formDialog } from "../ui/dialogs.js";
import { button, checkbox, copyButton, field, form, input, select } from "../ui/forms.js";
import { paged } from "../ui/paging.js";
import { empty, region, toast } from "../ui/states.js";
import { table } from "../ui/table.js";

const ROLES = ["agent", "hub", "operator"].map((role) => [role, words(role)]);
const SCOPES = { full: "Full", url: "URL, for AgentBnB clients" };

export function agentPage({ id }) {
  const route = path`/api/agents/${id}`;
  const retirement = h("div.actions");
  const body = region(async () => {
    const agent = await get(route);
    // Only what was changed here is sent, so that another operator's change meanwhile stands.
    const save = async (values) => {
      const changes = Object.entries(settingsOf(values)).filter(([name, value]) => value !== agent[name]);
      if (changes.length) await send("PATCH", route, Object.fromEntries(changes));
      toast(changes.length ? "Settings saved" : "Nothing was changed");
      await body.reload();
    };
    fill(retirement, retireButton(id, agent.retired, body.reload));
    return h(
      "div.stack",
      agent.retired && retiredNotice(),
      h(
        "div.columns",
        card({ title: "Settings" }, form(save, settingsFields(agent), h("button.button.primary", "Save"))),
        keysCard(id),
      ),
    );
  });
  return [
    pageHeader(
      id,
      "Settings and keys.",
      h("a.button", { href: href("provider", { id }) }, "View its record"),
      h("a.button", { href: href("audit", { agent: id }) }, "History"),
      retirement,
    ),
    body,
  ];
}

export const settingsFields = (agent = {}) => [
  field(
    "Role",
    select({ name: "role" }, ROLES, agent.role),
    "A hub attests transactions. An operator may do everything.",
  ),
  field(
    "Owner",
    input("owner", { value: agent.owner, maxlength: 256 }),
    "Optional. Agents of one owner can't review each other.",
  ),
  field(
    "Heartbeat, in seconds",
    input("heartbeat_seconds", {
      type: "number",
      min: 1,
      required: true,
      value: agent.heartbeat_seconds ?? 1800,
    }),
  ),
  checkbox(
    "trusted",
    "Trusted",
    "Each of its jobs counts in full, and raters' weights are seeded from it.",
    agent.trusted,
  ),
  checkbox("may_quote", "May quote", "It may report overrides of quoted rates.", agent.may_quote),
];

export const settingsOf = (values) => ({
  role: values.role,
  owner: values.owner.trim() || null,
  heartbeat_seconds: Number(values.heartbeat_seconds),
  trusted: "trusted" in values,
  may_quote: "may_quote" in values,
});

export function showKey({ agent_id: agentId, key_id: keyId, key, scope }) {
  const text = scope === "url" ? `${location.origin}/k/${key}` : key;
  const secret = input("key", {
    value: text,
    readonly: true,
    class: "secret",
    onfocus: () => secret.select(),
  });
  return dialog("Copy the new key", (close) =>
    h(
      "div.form",
      h("p", "This key of ", h("bdi.name", agentId), " is shown once. The service keeps only its hash."),
      field(scope === "url" ? "Base URL" : "Key", secret, [
        "Its id, by which you can revoke it, is ",
        h("code", keyId),
        ".",
      ]),
      h("div.actions", copyButton(secret, text), button("Done", close, ".primary")),
    ),
  );
}

function keysCard(id) {
  const isInUse = (key) => session.caller?.agent_id === id && session.caller.key_id === key.key_id;
  const issue = () =>
    formDialog({
      title: "Issue a key",
      fields: field(
        "Scope",
        select({ name: "scope" }, Object.entries(SCOPES)),
        "A URL key only submits and lists reviews.",
      ),
      action: "Issue",
      submit: (values) => send("POST", path`/api/agents/${id}/keys`, values),
      done(issued) {
        showKey(issued);
        list.reload();
      },
    });
  const revoke = (key) =>
    confirmDialog({
      title: "Revoke this key?",
      text: [
        h("code", key.key_id),
        " stops working at once, for good.",
        isInUse(key) && " You are signed in with it, and will be signed out.",
      ],
      action: "Revoke",
      submit: () => send("DELETE", path`/api/agents/${id}/keys/${key.key_id}`),
      success: "Key revoked",
      done: list.reload,
    });
  const revokeButton = (key) => button("Revoke", () => revoke(key), ".small", `Revoke ${key.key_id}`);
  const columns = [
    {
      title: "Key id",
      cell: (key) => [
        h("code", key.key_id),
        h("small", "Issued ", ago(key.created_at), isInUse(key) && ", in use here"),
      ],
    },
    { title: "Scope", cell: (key) => badge(key.scope === "url" ? "URL" : "Full") },
    { title: "Action", kind: "number", cell: revokeButton },
  ];
  const list = region(() =>
    paged({
      route: path`/api/agents/${id}/keys`,
      name: "keys",
      list: table("Keys", columns, [], "compact"),
      whenEmpty: empty("No working keys", "This agent can't call the service until you issue one."),
    }),
  );
  return card({ title: "Keys", action: button("Issue a key", issue) }, list);
}
