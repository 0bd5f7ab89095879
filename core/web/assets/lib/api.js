// Requests to the public API, which is all that the dashboard uses.

import { withQuery } from './location.js';

/** @import { Query } from './location.js' */

export class ApiError extends Error {
  /**
   * @param {number} status 0 if there was no reply
   * @param {string} message
   * @param {string} field the one at fault, as in "auth.oauth2.tokenUrl"
   */
  constructor(status, message, field = '') {
    super(message);
    this.status = status;
    this.field = field;
  }
}

/** A gateway that says nothing for this long is taken to be away. */
const LONGEST_WAIT = 30_000; // ms

let bearer = '';

/** @param {string} token */
export function useToken(token) {
  bearer = token;
}

/**
 * @param {number} status
 * @param {string} text may be a proxy's page
 */
function errorOf(status, text) {
  const detail = text.startsWith('{') ? JSON.parse(text).detail : undefined;

  return Array.isArray(detail)
    ? new ApiError(status, detail[0].msg, detail[0].loc.slice(1).join('.'))
    : new ApiError(status, detail ?? `HTTP ${status}`);
}

/**
 * Both the body and the reply are JSON as text.
 * @param {string} method
 * @param {string} route
 * @param {string} [body]
 */
export async function exchange(method, route, body) {
  const token = bearer;
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const signal = AbortSignal.timeout(LONGEST_WAIT);
  const { status, text } = await fetch(`api/v1${route}`, { method, headers, body, signal })
    .then(async (reply) => ({ status: reply.status, text: await reply.text() }))
    .catch(() => ({ status: 0, text: '' }));

  // A late reply to an earlier token must neither end this session nor show in it.
  if (token !== bearer) throw new ApiError(0, '');
  if (status === 401) dispatchEvent(new Event('unauthorized'));
  if (status < 200 || status > 299) throw errorOf(status, text);
  return text;
}

/** @type {(method: string, route: string, body?: object) => Promise<any>} */
export const send = async (method, route, body) =>
  JSON.parse((await exchange(method, route, JSON.stringify(body))) || 'null');

/** @type {(route: string, query?: Query) => Promise<any>} */
export const get = (route, query = {}) => send('GET', withQuery(route, query));

/**
 * The items of every page.
 * @param {string} route
 * @param {Query} query
 * @returns {Promise<any[]>}
 */
export async function getAll(route, query = {}) {
  /** @type {any[]} */
  const items = [];

  for (let page = { data: [], iterator: null, done: false }; !page.done; ) {
    page = await get(route, { ...query, limit: 250, iterator: page.iterator });
    items.push(...page.data);
  }
  return items;
}

/**
 * For a promise's catch(): null in place of a 404.
 * @param {unknown} error
 */
export function unlessMissing(error) {
  if (error instanceof ApiError && error.status === 404) return null;
  throw error;
}
