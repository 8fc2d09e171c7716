// Accepting, modifying or rejecting. What is typed is kept until a decision has used it.

import { get, path, send } from "../api.js";
import { h } from "../dom.js";
import { session } from "../session.js";
import { formDialog } from "../ui/dialogs.js";
import { button, field, form, textBox } from "../ui/forms.js";

export function decisionForm(proposal, kind, done) {
  const id = proposal.proposal_id;
  const draft = () => session.drafts[id] ?? {};
  const keep = (values) => session.keepDraft(id, { ...draft(), ...values });
  const keepNote = ({ target }) => keep({ note: (note.value = target.value) });
  const note = textBox("note", draft().note, { oninput: keepNote });

  const modify = () => {
    const { title, action = "Apply", fields, value, noteField } = kind.modify;
    const box = textBox("note", "", {
      oninput: keepNote,
      required: Boolean(noteField),
      rows: noteField && 4,
    });
    const submit = (values) => {
      keep(values);
      const { note: text, ...rest } = values;
      return decide(proposal, "modify", text, value?.(rest));
    };
    const all = [fields?.(proposal), noteField?.(box) ?? field("Note (optional)", box)];
    const { elements } = formDialog({ title, fields: all, action, submit, done }).querySelector("form");
    for (const [name, typed] of Object.entries(draft())) elements.namedItem(name).value = typed;
  };

  const acceptOrReject = async (values, { value: decision }) => {
    const submit = () => decide(proposal, decision, values.note);
    const caution = kind.cautions?.[decision](proposal);
    if (caution) formDialog({ ...caution, submit, done });
    else done(await submit());
  };

  return h(
    "footer.decision",
    form(
      acceptOrReject,
      field("Note (optional)", note),
      h("button.button.primary", { value: "accept" }, "Accept"),
      kind.modify && button(kind.modify.action ?? "Modify", modify),
      h("button.button.reject", { value: "reject" }, "Reject"),
      h("small", kind.effect),
    ),
  );
}

/** On a conflict nothing was decided, so the person reads the proposal as it now is. */
async function decide({ proposal_id: id, version }, decision, note, value) {
  const route = path`/api/proposals/${id}`;
  try {
    const body = { decision, value, note: note.trim() || null, version };
    const proposal = await send("POST", `${route}/decision`, body);
    session.keepDraft(id, undefined);
    return { proposal };
  } catch (error) {
    if (error.status !== 409) throw error;
    const warning =
      error.code === "stale_version"
        ? "This proposal changed while you were reading it. Nothing was decided: read it again below."
        : error.message;
    return { proposal: await get(route), warning };
  }
}
