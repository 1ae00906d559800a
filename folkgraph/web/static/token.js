// The token. It is kept for one tab and never on disk; a tab that lacks it asks the other open ones.

const KEY = "folkgraph-token";
const tabs = new BroadcastChannel(KEY);
const refused = new Set([""]);
const tokenIn = (text) => new URLSearchParams(text.split("#")[1]).get("token");

export const token = () => sessionStorage.getItem(KEY) ?? "";

/** Takes the token alone, or the whole link that `serve` printed. */
export function keepToken(text) {
  sessionStorage.setItem(KEY, (tokenIn(text) ?? text).trim());
  refused.delete(token() || null);
  tabs.postMessage(token());
}

/** The printed link ends in #token=. That leaves the address at once, so that it is never shared. */
export function takeTokenFromLink() {
  if (tokenIn(location.hash) === null) return;
  keepToken(location.hash);
  history.replaceState(null, "", location.pathname + location.search);
}

export function tokenWasRefused(sent) {
  refused.add(sent);
  if (sent !== token()) return;
  tabs.postMessage(null);
  dispatchEvent(new Event("refused"));
}

// A message is a token on offer, or null to ask for one.
tabs.onmessage = ({ data: offered }) => {
  if (!refused.has(token())) return offered === null && tabs.postMessage(token());
  if (offered === null || refused.has(offered)) return;
  sessionStorage.setItem(KEY, offered);
  dispatchEvent(new Event("moved"));
};
