// Requesters whose many jobs count as few, and the offer to trust them.

import { get, nullIfMissing, path, send } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { showKey } from "../pages/agent.js";
import { session } from "../session.js";
import { card } from "../ui/blocks.js";
import { confirmDialog } from "../ui/dialogs.js";
import { button } from "../ui/forms.js";
import { region } from "../ui/states.js";
import { table } from "../ui/table.js";

export function cappedRequesters(id) {
  const columns = [
    { title: "Requester", kind: "lead", cell: (it) => h("bdi.name", it.requester_agent) },
    { title: "Sent", cell: (it) => [`${count(it.jobs, "job")} in `, h("bdi", it.domain)] },
    {
      title: "Action",
      kind: "number bare",
      cell: ({ requester_agent: requester }) =>
        session.isOperator && button("Mark as trusted", () => trust(requester, body.reload), ".small"),
    },
  ];
  const body = region(async () => {
    const { capped_requesters: capped } = await get(path`/api/reputation/${id}/report`);
    const hint =
      "A stranger's jobs count as a few at most. If a requester is your own, an operator can mark it as trusted.";
    return (
      capped.length > 0 && card({ title: "Many jobs count as few", hint }, table("Capped", columns, capped))
    );
  });
  return body;
}

function trust(id, reload) {
  confirmDialog({
    title: "Mark it as trusted?",
    text: [
      ["From the next daily run, each job of ", h("bdi.name", id), " counts in full, for every provider. "],
      "Do this only for an agent of your own. If it isn't registered, this registers it.",
    ],
    action: "Mark as trusted",
    tone: "primary",
    submit: async () =>
      (await send("PATCH", path`/api/agents/${id}`, { trusted: true }).catch(nullIfMissing)) ??
      send("POST", "/api/agents", { agent_id: id, trusted: true }),
    success: "Marked as trusted",
    done(reply) {
      if (reply.key) showKey(reply);
      reload();
    },
  });
}
