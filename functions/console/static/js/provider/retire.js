// Retiring an agent or a provider, and bringing it back.

import { path, send } from "../api.js";
import { h } from "../dom.js";
import { session } from "../session.js";
import { confirmDialog } from "../ui/dialogs.js";
import { button } from "../ui/forms.js";
import { notice } from "../ui/states.js";

const RETIRE = {
  title: "Retire this agent?",
  effect:
    " leaves the rankings, is no longer chosen for jobs, and its keys stop working. Its history stays, and it can return.",
  action: "Retire",
  success: "Retired",
};
const RETURN = {
  title: "Bring this agent back?",
  effect: " is ranked and chosen again, and its keys work again.",
  action: "Bring back",
  success: "Brought back",
  tone: "primary",
};

export function retireButton(id, isRetired, reload) {
  const { effect, ...wording } = isRetired ? RETURN : RETIRE;
  const submit = () => send("PATCH", path`/api/agents/${id}`, { retired: !isRetired });
  const done = async () => {
    await reload();
    document.querySelector("main h1").focus(); // The button that had the focus is gone.
  };
  const ask = () => confirmDialog({ ...wording, text: [h("bdi.name", id), effect], submit, done });
  return id !== session.caller.agent_id && button(wording.action, ask);
}

export const retiredNotice = () =>
  notice("warn", "Retired. It is not ranked or chosen for jobs, and its keys don't work.");
