// Loading, empty and failed: what stands in for content.

import { fill, h } from "../dom.js";
import { icon } from "./icons.js";

const TOAST_MS = 5000;
const TITLES = {
  0: "No connection",
  403: "Your key can't see this",
  404: "Not found",
  429: "Too many requests",
};

export const empty = (title, ...advice) =>
  h(
    "div.state",
    icon("inbox"),
    h("strong", title),
    advice.filter(Boolean).map((part) => h("p", part)),
  );

export const failure = (error, retry) =>
  h(
    "div.state.failed",
    { role: "alert" },
    icon("alert"),
    h("strong", TITLES[error.status] ?? "This could not be loaded"),
    h("p", error.message),
    h("p", h("button.button", { type: "button", onclick: retry }, "Try again")),
  );

export const notice = (tone, ...content) =>
  h(`div.notice.${tone}`, { role: "alert" }, icon("alert"), h("div", content));

/** An element that fills itself from `draw`, and again on `reload()`. Only the latest answer is shown. */
export function region(draw) {
  const element = h("div.region", { tabindex: -1 });
  let latest = 0;
  element.reload = async () => {
    const turn = ++latest;
    if (element.contains(document.activeElement)) element.focus({ preventScroll: true });
    element.ariaBusy = "true";
    const content = await draw().catch((error) => {
      if (error.status === undefined) reportError(error); // a bug of ours, not a refusal
      return failure(error, element.reload);
    });
    if (turn === latest) fill(element, content).ariaBusy = null;
  };
  fill(element, h("div.skeleton", h("span.unseen", "Loading"))).reload();
  return element;
}

/** Good news fades. Bad news stays until it is dismissed. */
export function toast(text, tone = "good") {
  const dismiss = { type: "button", "aria-label": "Dismiss", onclick: () => element.remove() };
  const element =
    tone === "good"
      ? h("div.toast", icon("check"), h("span", text))
      : h("div.toast.bad", icon("alert"), h("span", text), h("button.icon-button", dismiss, icon("cross")));
  const toasts = document.getElementById("toasts");
  fill(toasts, [...toasts.querySelectorAll(".bad")], element);
  if (tone === "good") setTimeout(() => element.remove(), TOAST_MS);
}
