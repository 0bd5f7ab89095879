// Who is signed in. The token is kept by this tab alone, and goes when the tab does. A tab that is
// opened with none, as by a click with Ctrl, asks the others for theirs.

import { ApiError, get, send, useToken } from './api.js';

/** @import { Caller } from './types.js' */

const ANSWER_TIME = 150; // ms

const tabs = new BroadcastChannel(`hookgate ${location.pathname}`);

let isNewTab = true;

/** @type {Caller | null} */
export let caller = null;

export const isOperator = () => caller?.role === 'operator';

/** @type {(capability: Caller['capabilities'][number]) => boolean} */
export const may = (capability) => Boolean(caller?.capabilities.includes(capability));

/** @param {string} token */
export async function signIn(token) {
  // No header could carry any other.
  if (!/^[!-~]+$/.test(token)) throw new ApiError(401, '');
  useToken(token);
  caller = await get('/auth/me');
  sessionStorage.setItem('token', token);
}

export function forget() {
  caller = null;
  useToken('');
  sessionStorage.removeItem('token');
}

/** The browser forgets the token even if the gateway cannot be told to end it. */
export async function signOut() {
  const token = sessionStorage.getItem('token');

  try {
    if (!isOperator()) await send('POST', '/auth/logout');
  } finally {
    tabs.postMessage({ ended: token });
    forget();
  }
}

/**
 * Takes the token out of a link such as #key=TOKEN, and so out of the address bar. It stays in the
 * tab even if the gateway is away, for the next try.
 */
export function takeKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get('key');

  if (key === null) return;
  history.replaceState(null, '', '#/');
  forget();
  sessionStorage.setItem('token', key);
}

/** @returns {Promise<string | null>} */
function askOtherTabs() {
  return new Promise((resolve) => {
    tabs.addEventListener('message', ({ data }) => data.token && resolve(data.token));
    tabs.postMessage({ wanted: location.hash });
    setTimeout(resolve, ANSWER_TIME, null);
  });
}

/** Signs in with the token that the browser already has, if it has one. */
export async function resume() {
  const token = sessionStorage.getItem('token') ?? (isNewTab ? await askOtherTabs() : null);

  isNewTab = false;
  if (token !== null) await signIn(token);
}

tabs.addEventListener('message', ({ data }) => {
  const token = sessionStorage.getItem('token');

  if (!caller) return;
  if (data.ended === token) dispatchEvent(new Event('unauthorized'));
  if ('wanted' in data && (!caller.app || data.wanted.startsWith(`#/app/${caller.app.id}/`)))
    tabs.postMessage({ token });
});
