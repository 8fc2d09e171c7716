// Pages live in the URL's fragment, as #/page?name=value, so that every view can be linked to.

import { withQuery } from "./api.js";

export const href = (page, query) => withQuery(`#/${page}`, query);

export function currentRoute() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { page, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function go(page, query) {
  location.hash = href(page, query);
}

/** Notes a choice in the URL without drawing the page again. With `asStep`, Back returns from it. */
export function remember(changes, { asStep } = {}) {
  const { page, query } = currentRoute();
  const url = href(page, { ...query, ...changes });
  if (url !== location.hash) history[asStep ? "pushState" : "replaceState"](null, "", url);
}
