// Dialogs. One that has sent its change stays open until the answer is in.

import { fill, h, uniqueId } from "../dom.js";
import { button, form } from "./forms.js";
import { toast } from "./states.js";

/** `draw(close)` gives the content. The browser holds the focus inside, and returns it afterwards. */
export function dialog(title, draw) {
  const id = uniqueId();
  const element = h("dialog", { "aria-labelledby": id, onclose: () => element.remove() });
  document.body.append(
    fill(
      element,
      h("h2", { id }, title),
      draw(() => element.close()),
    ),
  );
  element.showModal();
  return element;
}

/** `done` gets what `submit` returned, once the dialog has closed and given the focus back. */
export function formDialog({ title, fields, action, tone = "primary", submit, success, done }) {
  const cancel = button("Cancel", () => element.close());
  const hold = (isHeld) => {
    cancel.disabled = isHeld;
    // A browser lets a page refuse `cancel` only once in a row.
    element.setAttribute("closedby", isHeld ? "none" : "closerequest");
  };
  const finish = async (values) => {
    hold(true);
    const result = await submit(values).finally(() => hold(false));
    element.close();
    if (success) toast(success);
    done(result);
  };
  const element = dialog(title, () => form(finish, fields, cancel, h(`button.button.${tone}`, action)));
  element.addEventListener("cancel", (event) => cancel.disabled && event.preventDefault());
  return element;
}

/** Asks before something is taken away. */
export const confirmDialog = ({ text, ...rest }) =>
  formDialog({ tone: "danger", fields: h("p", text), ...rest });
