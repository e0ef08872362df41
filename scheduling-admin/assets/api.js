// Calls the JSON API. The token is in no cookie, so no other page can have it sent.

const root = new URL("..", import.meta.url);
const tokenKey = `scheduling token ${root.pathname}`;
const READ_TIMEOUT_MS = 15_000;

export const token = {
  get: () => sessionStorage.getItem(tokenKey),
  set: (value) => sessionStorage.setItem(tokenKey, value),
  forget: () => sessionStorage.removeItem(tokenKey),
};

async function call(path, query, request) {
  const url = new URL(`api/${path}`, root);
  for (const [key, value] of Object.entries(query)) {
    if (value != null) url.searchParams.set(key, value);
  }
  const headers = token.get() ? { authorization: `Bearer ${token.get()}` } : {};
  const response = await fetch(url, { ...request, headers }).catch(() => {
    throw new Error("the server does not answer");
  });
  // A proxy or the application's middleware may answer with a page of its own.
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  const cause = body?.error ?? `the server answered ${response.status}, with no JSON`;
  throw Object.assign(new Error(cause), { code: body?.code });
}

export const get = (path, query = {}) =>
  call(path, query, { signal: AbortSignal.timeout(READ_TIMEOUT_MS) });

export const post = (path, query = {}) => call(path, query, { method: "POST" });
