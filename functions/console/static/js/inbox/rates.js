// Proposals that come from overrides of quoted rates.

import { h } from "../dom.js";
import { count, day, money, number, percent, words } from "../format.js";
import { badge, figures, part } from "../ui/blocks.js";
import { field, idInput, input } from "../ui/forms.js";
import { table } from "../ui/table.js";
import { change, sides } from "./change.js";

// An amount is sent as the digits that were typed, so that no float rounds it.
const amountInput = (name, value, required) => input(name, { value, required, inputmode: "decimal" });

export const rateTemplate = {
  label: "Rate change",
  effect: "Accepting sets the template's base rate.",
  undoing: "The template goes back to its previous rate, or is removed if this created it.",
  draw(proposal) {
    const { proposed, evidence } = proposal;
    const both = sides(proposal, "rate", evidence, { ...evidence, base_rate: proposed });
    const [before, after] = both.map(([, terms]) => terms?.base_rate);
    const move = before
      ? badge(`${after < before ? "−" : "+"}${percent(Math.abs(after / before - 1))}`, "accent")
      : null;
    return [change(both, rateOf, move), overrides(evidence)];
  },
  modify: {
    title: "Apply another rate",
    fields: ({ proposed, evidence }) =>
      field("Rate", amountInput("value", proposed, true), evidence.currency && `In ${evidence.currency}.`),
    value: ({ value }) => value.trim(),
  },
};

function rateOf(terms) {
  const { base_rate: rate = null, currency, unit } = terms ?? {};
  return rate === null
    ? "No template"
    : [money(rate, currency), unit && h("span.unit", " per ", h("bdi", unit))];
}

export const commonMiss = {
  label: "Common miss",
  effect: "Accepting adds it to the checklist that quoting agents read.",
  undoing: "It leaves the checklist, and an entry that it replaced comes back.",
  draw(proposal) {
    const [, [label, miss]] = sides(proposal, "item", null, proposal.proposed);
    const rate = miss.typical_rate === null ? "None" : money(miss.typical_rate, miss.currency);
    return [
      h(
        "div.change",
        h("div", h("small", label), h("strong", h("bdi", miss.item))),
        h("div", h("small", "Typical rate"), h("strong", rate)),
      ),
      overrides(proposal.evidence),
    ];
  },
  modify: {
    title: "Add it in another form",
    fields: ({ proposed }) => [
      field("Item", idInput("item", { value: proposed.item })),
      field("Typical rate", amountInput("typical_rate", proposed.typical_rate), "Leave it empty for none."),
      field("Currency", input("currency", { value: proposed.currency })),
    ],
    value: ({ item, typical_rate: rate, currency }) => ({
      item,
      typical_rate: rate.trim() || null,
      currency: currency.trim() || null,
    }),
  },
};

const criterion = (name) => words(name.replace(/^min_/, ""));

export const tightenCriteria = {
  label: "Stricter criteria",
  effect: "Accepting asks more of this kind's future proposals.",
  undoing: "The criteria go back to what they were.",
  draw(proposal) {
    const { proposed, evidence } = proposal;
    const columns = sides(proposal, "value", evidence.criteria, proposed).map(([title, criteria]) => ({
      title,
      kind: "number",
      cell: (name) => number(criteria[name]),
    }));
    return [
      figures([
        ["Recent decisions", number(evidence.decisions)],
        ["Rejected", number(evidence.rejections)],
      ]),
      part(
        "The least that a proposal needs",
        table(
          "Criteria",
          [{ title: "Criterion", kind: "lead", cell: criterion }, ...columns],
          Object.keys(proposed),
        ),
      ),
    ];
  },
  modify: {
    title: "Apply other criteria",
    fields: ({ proposed }) =>
      Object.entries(proposed).map(([name, value]) =>
        field(criterion(name), input(name, { type: "number", min: 0, value, required: true })),
      ),
    value: (values) =>
      Object.fromEntries(Object.entries(values).map(([name, value]) => [name, Number(value)])),
  },
};

function overrides(evidence) {
  const impact = Object.entries(evidence.impact_by_currency).map(([currency, total]) =>
    h("div", money(total, currency === "unstated" ? null : currency)),
  );
  return [
    figures([
      ["Overrides", number(evidence.overrides), `in ${count(evidence.jobs, "job")}`],
      ["Spread", count(evidence.days, "day"), count(evidence.reason_domains, "reason domain")],
      ["Median change", percent(evidence.median_delta)],
      ["Impact", impact],
    ]),
    part(
      "Latest overrides",
      table(
        "Latest overrides",
        [
          { title: "Job", cell: (it) => [h("bdi", it.job_id), h("small", day(it.created_at))] },
          {
            title: "Reason",
            cell: (it) => [h("bdi", it.reason_code), h("small", h("bdi", it.reason_domain))],
          },
          {
            title: "Quoted",
            kind: "number",
            cell: (it) => (it.original_rate ? money(it.original_rate, it.currency) : "Left out"),
          },
          { title: "Changed to", kind: "number", cell: (it) => h("strong", money(it.new_rate, it.currency)) },
        ],
        evidence.latest,
      ),
    ),
  ];
}
