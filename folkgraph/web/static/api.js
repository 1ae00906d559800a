// Requests to the server.
import { token, tokenWasRefused } from "./token.js";

export function queryOf(fields) {
  const pairs = Object.entries(fields).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""));
}

const failed = (message, fields) => Object.assign(new Error(message), fields);

async function request(path, options) {
  const sent = token();
  // A header cannot hold other characters, and no token has them.
  const headers = { Authorization: `Bearer ${/^[!-~]+$/.test(sent) ? sent : ""}` };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw failed("The server does not answer. Check that folkgraph serve is running.");
  });
  const { ok, status } = response;
  const answer = await response.json().catch(() => null);
  if (ok && answer) return answer;
  if (status !== 401) throw failed(answer?.detail ?? `The server answered with status ${status}.`, { status, nearest: answer?.nearest });
  tokenWasRefused(sent);
  throw failed("The token was refused.", { status });
}

export const get = (path, fields = {}) => request(`${path}?${queryOf(fields)}`);
export const send = (method, path, body) => request(path, { method, body: JSON.stringify(body) });

const kept = new Map();

/** `get`, but the last answer of each route serves again while the question and the server's data stay the same. */
export async function getKept({ assignments, freshness }, path, fields) {
  const key = `${freshness.version} ${assignments} ${queryOf(fields)}`;
  if (kept.get(path)?.key === key) return kept.get(path).answer;
  const answer = await get(path, fields);
  kept.set(path, { key, answer });
  return answer;
}

/** Runs tasks of which only the newest counts, so that a slow answer never replaces a later one. `busy` shows the wait. */
export function newestOnly(busy) {
  let newest = 0;
  return async (task, done, fail) => {
    const mine = ++newest;
    busy.setAttribute("aria-busy", "true");
    try {
      const result = await task();
      if (mine === newest) done(result);
    } catch (error) {
      if (mine === newest) fail(error);
    }
    if (mine === newest) busy.setAttribute("aria-busy", "false");
  };
}
