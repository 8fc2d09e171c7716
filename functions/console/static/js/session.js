// The key lasts as long as the tab: it is never put in a URL, a cookie or localStorage.

const NAME = "trackrecord.key";
const DRAFTS = "trackrecord.drafts";

export const session = {
  key: storage((store) => store.getItem(NAME)) ?? null,
  caller: null,
  drafts: storage((store) => JSON.parse(store.getItem(DRAFTS))) ?? {},

  get isOperator() {
    return this.caller?.role === "operator";
  },

  speaksFor(agentId) {
    return this.isOperator || this.caller?.agent_id === agentId;
  },

  begin(key, caller) {
    Object.assign(this, { key, caller });
    storage((store) => store.setItem(NAME, key));
  },

  /** What was typed about a proposal and not yet sent. It lasts as long as the key. */
  keepDraft(id, values) {
    this.drafts[id] = values;
    storage((store) => store.setItem(DRAFTS, JSON.stringify(this.drafts)));
  },

  end(reason) {
    Object.assign(this, { key: null, caller: null, drafts: {} });
    storage((store) => [NAME, DRAFTS].forEach((it) => store.removeItem(it)));
    dispatchEvent(new CustomEvent("signedout", { detail: reason }));
  },
};

function storage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // Storage is blocked, so the key lasts until a reload.
  }
}
