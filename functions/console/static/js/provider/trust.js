// The trust assigned to a provider, and assigning or removing it.

import { collect, path, request, send } from "../api.js";
import { fill, h } from "../dom.js";
import { words } from "../format.js";
import { levelSelect } from "../inbox/trust.js";
import { session } from "../session.js";
import { card, chips } from "../ui/blocks.js";
import { confirmDialog, formDialog } from "../ui/dialogs.js";
import { button, field, idInput, select } from "../ui/forms.js";
import { notice, region } from "../ui/states.js";
import { table } from "../ui/table.js";

const ANOTHER = ""; // no domain has this name

export function baselineCard(provider, { domains, assumed_without_evidence: assumed }, reload) {
  const remove = (domain) =>
    confirmDialog({
      title: "Remove this trust?",
      text: [h("bdi.name", provider.id), " will have no level in ", h("bdi.name", domain), "."],
      action: "Remove",
      submit: () => request("DELETE", path`/api/agents/${provider.id}/trust`, { query: { domain } }),
      success: "Trust removed",
      done: reload,
    });
  const columns = [
    { title: "Domain", kind: "lead", cell: (it) => h("bdi.name", it.domain) },
    { title: "Assigned", cell: (it) => words(it.assigned ?? "not assigned") },
    { title: "Shown", cell: (it) => words(it.shown ?? "unknown") },
    session.isOperator && {
      title: "Action",
      kind: "number bare",
      cell: ({ domain, assigned }) =>
        assigned && button("Remove", () => remove(domain), ".small", `Remove trust in ${domain}`),
    },
  ];
  const action =
    session.isOperator && button("Assign trust", () => assignTrust(provider, domains, reload), ".small");
  return card(
    { title: "Baseline", hint: "The highest risk that it may be given.", action },
    assumed.length > 0 && notice("warn", "Assumed without evidence: ", chips(assumed)),
    domains.length
      ? table("Baseline", columns.filter(Boolean), domains)
      : h("p.muted", "No trust is assigned."),
  );
}

export function assignTrust({ id, domain: wanted, isNew }, baseline, done) {
  const fields = region(async () => {
    const { items } = await collect("/api/domains", "domains");
    return trustFields([...new Set([...baseline, ...items].map((it) => it.domain))], wanted, baseline);
  });
  formDialog({
    title: "Assign trust",
    fields: [
      isNew && notice("warn", h("bdi.name", id), " is a new name. This changes no known provider's trust."),
      fields,
    ],
    action: "Assign",
    submit: ({ known, domain, level }) =>
      send("PUT", path`/api/agents/${id}/trust`, { domain: known || domain?.trim(), level }),
    success: "Trust assigned",
    done,
  });
}

function trustFields(names, wanted, baseline) {
  const level = levelSelect("level");
  const warning = h("div.problem");
  const typed = idInput("domain", { oninput: () => follow() });
  const another = field("Name of the domain", typed);
  const options = [...names.map((it) => [it, it]), [ANOTHER, "Another domain…"]];
  const known = select({ name: "known", onchange: () => follow() }, options, wanted);
  const follow = () => {
    const name = known.value || typed.value.trim();
    another.hidden = typed.disabled = known.value !== ANOTHER;
    level.value = baseline.find((it) => it.domain === name)?.assigned ?? "low";
    fill(warning, name !== "" && !names.includes(name) && newDomainWarning(name, names));
  };
  follow();
  return h(
    "div.form",
    field("Domain", known),
    another,
    warning,
    field("Level", level, "The highest risk that the agent may be given."),
  );
}

function newDomainWarning(name, names) {
  const similar = names.find((it) => it.toLowerCase() === name.toLowerCase());
  return notice(
    "warn",
    [h("bdi.name", name), " is a new domain. Trust there changes no level in any other."],
    similar && [" Did you mean ", h("bdi.name", similar), "?"],
  );
}
