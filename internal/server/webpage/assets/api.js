// Calls the server. The token is kept in memory alone, so a reload forgets it.

let token = "";

export function setToken(value) {
  token = value;
}

// Tells "unauthorized" to its listeners when the server wants another token.
export const events = new EventTarget();

// Posts the body, or gets the route if there is none. It throws an Error with the server's message.
export async function call(route, body, signal) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const request = body ? { method: "POST", body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } } : { headers };
  const response = await fetch(`v1/${route}`, { ...request, signal }).catch(() => {
    throw new Error("the server cannot be reached");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const error = new Error(answer?.error || `the server's answer, of status ${response.status}, is unreadable`);
  error.status = response.status;
  if (error.status === 401) events.dispatchEvent(new CustomEvent("unauthorized", { detail: token ? error : "" }));
  throw error;
}
