// Forms and their controls. A refusal is shown in place, and what was typed stays.

import { ApiError } from "../api.js";
import { fill, h, uniqueId } from "../dom.js";
import { notice, toast } from "./states.js";

/** `submit(values, button)` may throw. It never runs twice at once. */
export function form(submit, fields, ...buttons) {
  const problem = h("div.problem");
  const labelOf = (name) => element.elements.namedItem(name)?.labels?.[0]?.textContent;
  const onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(problem);
    try {
      const blank = [...element.elements].find((it) => it.required && !it.disabled && !it.value.trim());
      if (blank) throw new Error(`${labelOf(blank.name)}: this can't be blank.`);
      await submit(valuesOf(element), event.submitter);
    } catch (error) {
      const message = error instanceof ApiError ? error.worded(labelOf) : error.message;
      if (element.isConnected) fill(problem, notice("bad", message));
      else if (error.status !== 401) toast(message, "bad"); // Its page was left meanwhile.
    } finally {
      element.ariaBusy = null;
    }
  };
  const element = h("form.form", { onsubmit }, fields, problem, h("div.actions", buttons));
  return element;
}

export const valuesOf = (element) => Object.fromEntries(new FormData(element));

export function field(label, control, hint) {
  control.id = uniqueId();
  const help = hint && h("small", { id: uniqueId() }, hint);
  if (help) control.setAttribute("aria-describedby", help.id);
  return h("div.field", h("label", { for: control.id }, label), control, help);
}

/** Named as in the API, so that a refusal can be given the field's label. */
export const input = (name, attributes) =>
  h("input", { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });

export const idInput = (name, attributes) => input(name, { required: true, maxlength: 256, ...attributes });

export const textBox = (name, text, attributes) =>
  h("textarea", { name, rows: 1, maxlength: 4000, ...attributes }, text);

export const checkbox = (name, label, hint, checked) =>
  h(
    "label.checkbox",
    h("input", { type: "checkbox", name, checked }),
    h("span", label, hint && h("small", hint)),
  );

/** From [value, label] pairs. */
export const select = (attributes, options, chosen) =>
  h(
    "select",
    attributes,
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );

/** `look` is more classes, as in ".small.danger". `label` tells the buttons of a list apart. */
export const button = (text, onclick, look = "", label = null) =>
  h(`button.button${look}`, { type: "button", "aria-label": label, onclick }, text);

export function copyButton(source, text, look) {
  const copy = async ({ currentTarget }) => {
    try {
      await navigator.clipboard.writeText(text);
      currentTarget.textContent = "Copied";
    } catch {
      // Plain HTTP has no clipboard, so select it for Ctrl+C.
      if (source.select) source.select();
      else getSelection().selectAllChildren(source);
    }
  };
  return button("Copy", copy, look);
}
