// An agent that chooses, runs and reports. Its types come from the OpenAPI file: `npm run build`.
import { randomUUID } from "node:crypto";
import createClient from "openapi-fetch";
import type { paths } from "./dist/api.js";

const api = createClient<paths>({
  baseUrl: process.env.TRACKRECORD_URL ?? "http://127.0.0.1:8080",
  headers: { Authorization: `Bearer ${process.env.TRACKRECORD_KEY}` },
});

const workers: Record<string, (numbers: number[]) => number[]> = {
  alphabetical: (numbers) => [...numbers].sort(),
  numerical: (numbers) => [...numbers].sort((a, b) => a - b),
};

function dataOf<T>({ data, error }: { data?: T; error?: { message: string } }): T {
  if (data === undefined) throw new Error(error?.message);
  return data;
}

const me = dataOf(await api.GET("/api/me"));

for (let job = 0; job < 20; job++) {
  const { provider_agent } = dataOf(
    await api.POST("/api/choose", { body: { domain: "sort", candidates: Object.keys(workers) } }),
  );
  const sorted = workers[provider_agent]([100 + job, 9, 20]);
  dataOf(
    await api.POST("/api/feedback", {
      body: {
        transaction_id: randomUUID(),
        requester_agent: me.agent_id,
        provider_agent,
        skill_id: "sort",
        success: sorted.every((it, at) => at === 0 || sorted[at - 1] <= it),
      },
    }),
  );
}

const { rankings } = dataOf(await api.GET("/api/rankings", { params: { query: { domain: "sort" } } }));
for (const { agent_id, score } of rankings) console.log(agent_id, score);
