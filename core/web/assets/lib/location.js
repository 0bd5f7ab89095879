// Every view has an address in the fragment, as in #/app/x/deliveries?status=2. So the dashboard
// works under any path, and no server or proxy ever logs what is being looked at.

/** @typedef {Record<string, string | number | null | undefined>} Query */

/**
 * A tag for templates that makes each value one segment of a path. A browser would take "." and
 * ".." for steps, however they were encoded, so those get a space and name nothing.
 * @type {(parts: TemplateStringsArray, ...values: string[]) => string}
 */
export const path = (parts, ...values) =>
  String.raw(
    { raw: parts },
    ...values.map((value) => encodeURIComponent(value.replace(/^\.\.?$/, '$& '))),
  );

/**
 * Leaves out parameters that have no value.
 * @param {string} base
 * @param {Query} query
 */
export function withQuery(base, query) {
  const pairs = Object.entries(query)
    .filter(([, value]) => value || value === 0)
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`);

  return pairs.length > 0 ? `${base}?${pairs.join('&')}` : base;
}

export function here() {
  const [route, search] = location.hash.split(/\?(.*)/s);

  return {
    route: route.length > 1 ? route : '#/',
    query: Object.fromEntries(new URLSearchParams(search)),
  };
}

/** @type {(changes: Query) => string} */
export const hereWith = (changes) => withQuery(here().route, { ...here().query, ...changes });

/** Shows the present address afresh, as after a change. */
export function redraw() {
  dispatchEvent(new Event('redraw'));
}

/** @param {string} address */
export function go(address) {
  if (address === location.hash) redraw();
  else location.hash = address;
}

export const addresses = {
  /** @type {(app: string, tab?: string) => string} */
  app: (app, tab = 'endpoints') => path`#/app/${app}/${tab}`,

  /** @type {(app: string, endpoint: string, tab?: string) => string} */
  endpoint: (app, endpoint, tab = 'deliveries') => path`#/app/${app}/endpoint/${endpoint}/${tab}`,

  /** @type {(app: string, message: string) => string} */
  message: (app, message) => path`#/app/${app}/msg/${message}`,
};
