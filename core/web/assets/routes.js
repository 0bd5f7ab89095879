// The table of pages. Each is fetched when it is first wanted.

import { ApiError } from './lib/api.js';
import { isOperator } from './lib/session.js';

/**
 * @import { Content } from './lib/dom.js'
 * @import { Visit } from './lib/types.js'
 *
 * @typedef {object} Route
 * @property {string} path a {name} matches one segment
 * @property {() => Promise<{ default: (visit: Visit) => Promise<Content> }>} page
 * @property {boolean} [portal] an application's own token may see it
 */

const APP = '#/app/{app}';
const ENDPOINT = `${APP}/endpoint/{id}`;

/** @type {Route[]} */
const ROUTES = [
  { path: '#/', page: () => import('./pages/overview.js') },
  { path: '#/app', page: () => import('./pages/applications.js') },
  { path: `${APP}/settings`, page: () => import('./pages/application-settings.js') },
  { path: `${APP}/endpoints`, page: () => import('./pages/endpoints.js'), portal: true },
  { path: `${APP}/new-endpoint`, page: () => import('./pages/new-endpoint.js'), portal: true },
  { path: `${APP}/deliveries`, page: () => import('./pages/deliveries.js'), portal: true },
  { path: `${APP}/messages`, page: () => import('./pages/messages.js'), portal: true },
  { path: `${APP}/msg/{id}`, page: () => import('./pages/message.js'), portal: true },
  { path: `${ENDPOINT}/deliveries`, page: () => import('./pages/endpoint.js'), portal: true },
  { path: `${ENDPOINT}/signing`, page: () => import('./pages/endpoint-signing.js'), portal: true },
  {
    path: `${ENDPOINT}/settings`,
    page: () => import('./pages/endpoint-settings.js'),
    portal: true,
  },
  { path: '#/event-type', page: () => import('./pages/event-types.js'), portal: true },
  { path: '#/event-type/{id}', page: () => import('./pages/event-type.js'), portal: true },
  { path: '#/search', page: () => import('./pages/search.js'), portal: true },
  { path: '#/rejected', page: () => import('./pages/rejected-events.js') },
  { path: '#/rejected/{id}', page: () => import('./pages/rejected-event.js') },
  { path: '#/profiles', page: () => import('./pages/profiles.js') },
  { path: '#/plugins', page: () => import('./pages/plugins.js') },
];

/** @param {string} address without its query */
export function findRoute(address) {
  for (const route of ROUTES) {
    const found = new RegExp(`^${route.path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`).exec(address);

    if (found && (route.portal || isOperator())) {
      const { app = '', id = '' } = found.groups ?? {};
      return { route, names: { app: decodeURIComponent(app), id: decodeURIComponent(id) } };
    }
  }
  throw new ApiError(404, 'no such page');
}
