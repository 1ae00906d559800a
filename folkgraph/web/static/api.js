// Requests to the server, and the token that they carry.

const TOKEN = "folkgraph-token";

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const keepToken = (token) => sessionStorage.setItem(TOKEN, token.trim());

/** `serve` prints a link that ends in #token=. It leaves the address at once, so that it is never shared. */
export function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  keepToken(token);
  history.replaceState(null, "", location.pathname + location.search);
}

export function queryOf(fields) {
  const pairs = Object.entries(fields).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""));
}

const failed = (message, status) => Object.assign(new Error(message), { status });

async function request(path, options) {
  const token = sessionStorage.getItem(TOKEN) ?? "";
  if (!/^[!-~]+$/.test(token)) throw failed("The token is missing or wrong.", 401);
  let response;
  try {
    response = await fetch(`api/${path}`, { ...options, headers: { Authorization: `Bearer ${token}` } });
  } catch {
    throw failed("The server does not answer. Check that folkgraph serve is running.", 0);
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw failed(answer?.detail ?? `The server answered with status ${response.status}.`, response.status);
}

export const get = (path, fields = {}) => request(`${path}?${queryOf(fields)}`);
export const send = (method, path, body) => request(path, { method, body: JSON.stringify(body) });

/** Runs tasks of which only the newest counts, so that a slow answer never replaces a later one. */
export function newestOnly() {
  let newest = 0;
  return async (task, done, fail) => {
    const mine = ++newest;
    try {
      const result = await task();
      if (mine === newest) done(result);
    } catch (error) {
      if (mine === newest) fail(error);
    }
  };
}
