// A setting before and after a proposal. Once that is decided, "after" is what was really applied.

import { h } from "../dom.js";
import { icon } from "../ui/icons.js";

export const isOpen = ({ status }) => status === "needs_review";
export const wasApplied = ({ status }) => status === "accepted" || status === "modified";

/** Two [label, value] pairs. `current` and `proposed` have the shape of the API's `applied`. */
export function sides(proposal, noun, current, proposed) {
  const { applied, status, undone } = proposal;
  if (applied || status === "accepted") {
    return [
      [`Previous ${noun}`, applied ? applied.before : current],
      [undone ? "Applied, then undone" : "Applied", applied ? applied.after : proposed],
    ];
  }
  return [
    [`${isOpen(proposal) ? "Current" : "Previous"} ${noun}`, current],
    ["Proposed", proposed],
  ];
}

export const change = ([[oldLabel, before], [newLabel, after]], write, aside) =>
  h(
    "div.change",
    h("div", h("small", oldLabel), h("strong.before", write(before))),
    icon("arrow"),
    h("div", h("small", newLabel), h("strong", write(after))),
    aside,
  );
